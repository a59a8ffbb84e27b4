add_subdirectory(manifest)
add_subdirectory(core)
add_subdirectory(api)
add_subdirectory(sim)
