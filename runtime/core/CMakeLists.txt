# What libclptx and the OpenCL driver both wrap. Each holds its own copy, and exports none of it.
find_package(Threads REQUIRED)

add_library(clptx_core STATIC
  Allocation.cpp Device.cpp Event.cpp EventPool.cpp FaultReporter.cpp Image.cpp Kernel.cpp Launch.cpp
  LaunchPlan.cpp LocalSize.cpp Mapping.cpp Pages.cpp PixelFormat.cpp Place.cpp Program.cpp Queue.cpp
  SimulatorFault.cpp SpareMemory.cpp Staging.cpp Stream.cpp Support.cpp SvmAllocation.cpp Threads.cpp Transfer.cpp
  ../driver/Driver.cpp ../driver/Prefix.cpp
  ../online/Archive.cpp ../online/CompileCache.cpp ../online/Compiler.cpp ../online/Dependencies.cpp
  ../online/Process.cpp)
target_include_directories(clptx_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/../include)
target_link_libraries(clptx_core PUBLIC clptx_manifest Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(clptx_core PRIVATE
  <algorithm> <atomic> <chrono> <condition_variable> <deque> <functional> <map> <memory> <memory_resource> <mutex>
  <optional> <span> <string> <unordered_map> <vector>)
