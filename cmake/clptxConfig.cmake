# Gives clptx::runtime, the compiler as clptx::clptx, and clptx_add_kernels().
if(CMAKE_VERSION VERSION_LESS 3.21)
  set(clptx_FOUND FALSE)
  set(clptx_NOT_FOUND_MESSAGE "clptx needs CMake 3.21 or later.")
  return()
endif()

cmake_policy(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/clptxTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddKernels.cmake)
