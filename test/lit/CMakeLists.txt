find_program(CLPTX_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
find_program(CLPTX_FILECHECK FileCheck HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
cmake_path(GET CLPTX_FILECHECK PARENT_PATH llvm_tools)

add_test(NAME lit COMMAND ${CLPTX_LIT} ${CMAKE_CURRENT_SOURCE_DIR} --succinct --verbose --no-progress-bar --workers=1
                          --show-unsupported -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${llvm_tools}
                          -Dcuda=${CLPTX_CUDA_TOOLS} "-Dcxx=${CMAKE_CXX_COMPILER} ${CMAKE_CXX_FLAGS}")
set_tests_properties(lit PROPERTIES LABELS sim)
