find_path(CLPTX_OPENCL_INCLUDE_DIR CL/cl_icd.h REQUIRED)

add_library(clptx_opencl SHARED
  Api.cpp BufferCommands.cpp Buffers.cpp Commands.cpp Contexts.cpp Detours.cpp DeviceInfo.cpp Dispatch.cpp Events.cpp
  ImageCommands.cpp Images.cpp KernelCommands.cpp KernelInfo.cpp Kernels.cpp MemoryObjects.cpp OptionText.cpp
  PixelEncoding.cpp Platform.cpp ProgramBinary.cpp ProgramInfo.cpp Programs.cpp Queues.cpp Samplers.cpp Svm.cpp
  Unsupported.cpp)
target_include_directories(clptx_opencl SYSTEM PRIVATE ${CLPTX_OPENCL_INCLUDE_DIR})
target_compile_definitions(clptx_opencl PRIVATE CLPTX_VERSION="${PROJECT_VERSION}")
target_link_libraries(clptx_opencl PRIVATE clptx_core)
target_precompile_headers(clptx_opencl PRIVATE Commands.h)
# The loader has functions of the same names, which must not replace ours.
target_link_options(clptx_opencl PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:--gc-sections
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
