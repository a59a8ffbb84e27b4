# Each example is a project that also builds by itself, against an installed clptx. Its sources are installed too.
file(GLOB projects CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(project IN LISTS projects)
  cmake_path(GET project PARENT_PATH example)
  file(GLOB sources LIST_DIRECTORIES false CONFIGURE_DEPENDS ${example}/*)
  clptx_share(examples/${example} ${sources})
  if(NOT example STREQUAL tutorial)
    add_subdirectory(${example})
    install(TARGETS clptx-example-${example} RUNTIME DESTINATION bin)
  endif()
endforeach()

# A link to the launcher's picture codecs, which is installed as a copy.
file(GLOB sources CONFIGURE_DEPENDS convolution/picture/*)
clptx_share(examples/convolution/picture ${sources})
