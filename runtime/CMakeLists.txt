add_subdirectory(manifest)
