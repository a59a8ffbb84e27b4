add_executable(clptx-write-overload-calls WriteOverloadCalls.cpp)
target_link_libraries(clptx-write-overload-calls PRIVATE clptx_opencl_target clptx_llvm)
target_compile_definitions(clptx-write-overload-calls PRIVATE NDEBUG)
set_target_properties(clptx-write-overload-calls PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
