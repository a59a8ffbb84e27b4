# Finds what only the compiler needs: Clang and LLVM 22, and NVIDIA's libdevice.

find_package(LLVM 22.1 CONFIG QUIET PATHS /usr/lib/llvm-22)
if(NOT LLVM_FOUND)
  message(FATAL_ERROR "LLVM 22 was not found. Run scripts/build, which installs it on Debian, or add its prefix to "
                      "CMAKE_PREFIX_PATH. -DCLPTX_BUILD_COMPILER=OFF builds the runtime alone.")
endif()
find_package(Clang CONFIG REQUIRED HINTS ${LLVM_INSTALL_PREFIX}/lib/cmake/clang)
find_program(CLPTX_CLANG clang PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(CLPTX_LLVM_NM llvm-nm PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

set(cuda_roots $ENV{CUDA_HOME} $ENV{CUDA_PATH} ${CUDAToolkit_ROOT} /usr/local/cuda /opt/cuda /usr/lib/cuda
               $ENV{CONDA_PREFIX})
find_file(CLPTX_LIBDEVICE libdevice.10.bc PATHS ${cuda_roots} PATH_SUFFIXES nvvm/libdevice
          DOC "NVIDIA's libdevice.10.bc")
if(NOT CLPTX_LIBDEVICE)
  message(FATAL_ERROR "libdevice.10.bc was not found. Install a CUDA toolkit or conda-forge's cuda-nvvm-tools "
                      "(scripts/build does that), and pass -DCLPTX_LIBDEVICE=<the file>.")
endif()
