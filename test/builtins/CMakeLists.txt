# Static where possible, so that the test can be carried to a GPU host.
find_library(CLPTX_MPFR NAMES libmpfr.a mpfr REQUIRED)
find_library(CLPTX_GMP NAMES libgmp.a gmp REQUIRED)
clptx_add_device_test(builtins-test
  SOURCES CasesTest.cpp Comparison.cpp Expression.cpp FloatSweep.cpp GroupTest.cpp ImageTest.cpp InstructionsTest.cpp
          MathTest.cpp Numbers.cpp StatementsTest.cpp ValuesTest.cpp
  LIBRARIES ${CLPTX_MPFR} ${CLPTX_GMP})
# They handle millions of samples.
clptx_optimize_test_sources(Comparison.cpp Expression.cpp Numbers.cpp)
clptx_add_test_data(builtins atomics.clcpp memory.clcpp programs.cl)
file(GLOB cases CONFIGURE_DEPENDS ../cases/*.cl*)
clptx_add_test_data(cases ${cases})

if(NOT TARGET clptx_llvm)
  return()
endif()

add_executable(clptx-write-overload-calls WriteOverloadCalls.cpp)
target_link_libraries(clptx-write-overload-calls PRIVATE clptx_opencl_target clptx_llvm)
target_compile_definitions(clptx-write-overload-calls PRIVATE NDEBUG)
set_target_properties(clptx-write-overload-calls PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

cmake_path(GET CLPTX_LIBDEVICE PARENT_PATH libdevice_folder)
find_program(CLPTX_PTXAS ptxas HINTS ${libdevice_folder}/../../bin)
clptx_add_device_test(overloads-test SIM_ONLY SOURCES OverloadsTest.cpp)
add_dependencies(overloads-test clptx-write-overload-calls)
target_compile_definitions(overloads-test PRIVATE CLANG_HEADERS="${CLPTX_CLANG_HEADERS}" PTXAS="${CLPTX_PTXAS}"
                                                  WRITE_OVERLOAD_CALLS="$<TARGET_FILE:clptx-write-overload-calls>")
