# Lets a build without the compiler, such as one for a sanitizer, use the one at CLPTX_PREBUILT_COMPILER.
configure_file(${CLPTX_PREBUILT_COMPILER} ${PROJECT_BINARY_DIR}/bin/clptx COPYONLY)
add_executable(clptx IMPORTED GLOBAL)
set_target_properties(clptx PROPERTIES IMPORTED_LOCATION ${PROJECT_BINARY_DIR}/bin/clptx)
add_executable(clptx::clptx ALIAS clptx)
