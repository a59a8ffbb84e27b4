cmake_minimum_required(VERSION 3.21)
project(convolution CXX)

if(NOT TARGET clptx::runtime)
  find_package(clptx REQUIRED)
endif()
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

add_executable(clptx-example-convolution main.cpp Picture.cpp)
target_include_directories(clptx-example-convolution SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(clptx-example-convolution PRIVATE clptx::runtime)
