cmake_minimum_required(VERSION 3.21)
project(tutorial CXX)

find_package(clptx REQUIRED)

add_executable(blur main.cpp)
target_link_libraries(blur PRIVATE clptx::runtime)
clptx_add_kernels(blur SOURCES blur.clcpp OPTIONS "--instantiate=blur5=blur<float, 5>")
