add_subdirectory(manifest)
add_subdirectory(core)
add_subdirectory(api)
add_subdirectory(sim)

# The library alone needs only nlohmann_json.
option(CLPTX_BUILD_LAUNCHER "Build clptx-run, which needs CLI11 and stb" ${PROJECT_IS_TOP_LEVEL})
option(CLPTX_BUILD_OPENCL "Build the OpenCL driver, which needs Khronos's headers" ${PROJECT_IS_TOP_LEVEL})
if(CLPTX_BUILD_OPENCL)
  add_subdirectory(opencl)
endif()
if(CLPTX_BUILD_LAUNCHER)
  add_subdirectory(cli)
endif()
