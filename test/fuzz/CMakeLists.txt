set(runtime ${PROJECT_SOURCE_DIR}/runtime)
set(libraries clptx_base clptx_abi clptx_launcher_input clptx_picture clptx_sim_core)
# With the parsers that belong to no library which a program can link.
set(fuzzers Fuzzers.cpp ${PROJECT_SOURCE_DIR}/compiler/lowering/PrintfFormat.cpp
            ${runtime}/opencl/programs/ProgramBinary.cpp ${runtime}/build/Archive.cpp
            ${runtime}/opencl/programs/NvidiaPtx.cpp ${runtime}/build/OptionText.cpp)

# The ordinary tests replay the seeds through the libraries as they were built.
add_executable(clptx-fuzz Replay.cpp ${fuzzers})
target_include_directories(clptx-fuzz SYSTEM PRIVATE ${CLPTX_OPENCL_INCLUDE_DIR})
target_link_libraries(clptx-fuzz PRIVATE ${libraries})
add_test(NAME fuzz-seeds COMMAND ${PROJECT_SOURCE_DIR}/scripts/fuzz --replay ${PROJECT_BINARY_DIR})

# scripts/fuzz instruments a whole build of its own, and has libFuzzer drive the same targets.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=fuzzer-no-link")
  add_executable(clptx-libfuzzer ${fuzzers})
  target_include_directories(clptx-libfuzzer SYSTEM PRIVATE ${CLPTX_OPENCL_INCLUDE_DIR})
  target_link_libraries(clptx-libfuzzer PRIVATE ${libraries} -fsanitize=fuzzer)
endif()
