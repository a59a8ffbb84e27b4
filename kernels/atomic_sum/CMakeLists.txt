cmake_minimum_required(VERSION 3.21)
project(atomic_sum CXX)

if(NOT TARGET clptx::runtime)
  find_package(clptx REQUIRED)
endif()

add_executable(clptx-example-atomic_sum main.cpp)
clptx_add_kernels(clptx-example-atomic_sum SOURCES swap_loop.cl two_stage.cl)
