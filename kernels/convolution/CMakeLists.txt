cmake_minimum_required(VERSION 3.21)
project(convolution C CXX)

if(NOT TARGET clptx::runtime)
  find_package(clptx REQUIRED)
endif()
if(NOT TARGET clptx_picture)
  add_subdirectory(picture)
endif()

add_executable(clptx-example-convolution main.cpp Picture.cpp)
target_link_libraries(clptx-example-convolution PRIVATE clptx::runtime clptx_picture)
