cmake_minimum_required(VERSION 3.21)
project(max_geo_mean CXX)

if(NOT TARGET clptx::runtime)
  find_package(clptx REQUIRED)
endif()

add_executable(clptx-example-max_geo_mean main.cpp)
clptx_add_kernels(clptx-example-max_geo_mean SOURCES max_geo_mean.cl)

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_sources(clptx-example-max_geo_mean PRIVATE Parallel.cpp)
  target_link_libraries(clptx-example-max_geo_mean PRIVATE OpenMP::OpenMP_CXX)
else()
  # Clang's OpenMP runtime is a package of its own, but GCC's comes with the compiler.
  find_program(MAX_GEO_MEAN_GXX g++ REQUIRED)
  add_custom_command(OUTPUT Parallel.o DEPENDS Parallel.cpp Lists.h VERBATIM COMMAND ${MAX_GEO_MEAN_GXX}
                     -std=c++20 -O2 -fPIC -fopenmp -c ${CMAKE_CURRENT_SOURCE_DIR}/Parallel.cpp -o Parallel.o)
  target_sources(clptx-example-max_geo_mean PRIVATE Parallel.o)
  target_link_libraries(clptx-example-max_geo_mean PRIVATE gomp)
endif()
