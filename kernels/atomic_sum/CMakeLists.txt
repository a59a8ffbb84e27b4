cmake_minimum_required(VERSION 3.21)
project(atomic_sum CXX)

if(NOT TARGET clptx::runtime)
  find_package(clptx REQUIRED)
endif()

add_executable(clptx-example-atomic_sum main.cpp)
clptx_add_kernels(clptx-example-atomic_sum SOURCES swap_loop.cl two_stage.cl)
clptx_add_kernels(clptx-example-atomic_sum SOURCES fetch_add.cl OPTIONS -cl-std=CL3.0)
clptx_add_kernels(clptx-example-atomic_sum SOURCES atomic_ref.clcpp
                  OPTIONS "--instantiate=atomic_ref_float=add_all<float>" "--instantiate=atomic_ref_double=add_all<double>")
