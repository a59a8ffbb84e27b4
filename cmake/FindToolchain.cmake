# Finds what only the compiler needs: Clang and LLVM 22, and NVIDIA's libdevice.

find_package(LLVM 22.1 CONFIG QUIET PATHS /usr/lib/llvm-22)
if(NOT LLVM_FOUND)
  message(FATAL_ERROR "LLVM 22 was not found. Run scripts/build, which installs it on Debian, or add its prefix to "
                      "CMAKE_PREFIX_PATH. -DCLPTX_BUILD_COMPILER=OFF builds the runtime alone.")
endif()
find_path(CLPTX_CLANG_HEADERS opencl-c-base.h PATHS ${LLVM_LIBRARY_DIR}/clang/22/include NO_DEFAULT_PATH REQUIRED)

add_library(clptx_llvm_headers INTERFACE)
target_include_directories(clptx_llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

# Linked statically, clptx starts in half the time and runs where LLVM is not installed. The packages' own CMake
# targets would bring in the shared libraries, so the archives are named here.
add_library(clptx_llvm INTERFACE)
set(archives "")
foreach(name CodeGen Frontend Driver Options Parse Serialization Sema Analysis AnalysisLifetimeSafety APINotes
             ASTMatchers AST Edit Support Lex Basic)
  list(APPEND archives ${LLVM_LIBRARY_DIR}/libclang${name}.a)
endforeach()
execute_process(
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles nvptx passes lto coverage option
          frontenddriver frontendhlsl frontendopenmp windowsdriver
  OUTPUT_VARIABLE llvm_archives RESULT_VARIABLE no_archives ERROR_QUIET)
separate_arguments(llvm_archives UNIX_COMMAND "${llvm_archives}")
if(no_archives OR NOT EXISTS ${LLVM_LIBRARY_DIR}/libclangCodeGen.a)
  find_library(CLPTX_CLANG_LIBRARY NAMES clang-cpp libclang-cpp.so.22.1 PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
  target_link_libraries(clptx_llvm INTERFACE ${CLPTX_CLANG_LIBRARY} LLVM)
else()
  file(GLOB polly ${LLVM_LIBRARY_DIR}/libPolly*.a)
  find_library(CLPTX_ZSTD NAMES libzstd.a zstd REQUIRED)
  find_library(CLPTX_ZLIB NAMES libz.a z REQUIRED)
  target_link_libraries(clptx_llvm INTERFACE -Wl,--start-group ${archives} ${llvm_archives} ${polly} -Wl,--end-group
                                             ${CLPTX_ZSTD} ${CLPTX_ZLIB} ${CMAKE_DL_LIBS})
  target_link_options(clptx_llvm INTERFACE -no-pie -static-libstdc++ -static-libgcc -Wl,--gc-sections)
endif()

set(cuda_roots $ENV{CUDA_HOME} $ENV{CUDA_PATH} ${CUDAToolkit_ROOT} /usr/local/cuda /opt/cuda /usr/lib/cuda
               $ENV{CONDA_PREFIX} $ENV{XDG_CACHE_HOME}/clptx-build/cuda $ENV{HOME}/.cache/clptx-build/cuda)
find_file(CLPTX_LIBDEVICE libdevice.10.bc PATHS ${cuda_roots} PATH_SUFFIXES nvvm/libdevice
          DOC "NVIDIA's libdevice.10.bc")
if(NOT CLPTX_LIBDEVICE)
  message(FATAL_ERROR "libdevice.10.bc was not found. Install a CUDA toolkit or conda-forge's cuda-nvcc-impl "
                      "(scripts/build does that), and pass -DCLPTX_LIBDEVICE=<the file>.")
endif()
# The tests look for ptxas and nvcc here too.
cmake_path(APPEND CLPTX_LIBDEVICE ../../../bin OUTPUT_VARIABLE CLPTX_CUDA_TOOLS)
cmake_path(NORMAL_PATH CLPTX_CUDA_TOOLS)
