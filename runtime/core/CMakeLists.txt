# What libclptx and the OpenCL driver both wrap. Each holds its own copy, and exports none of it.
find_package(Threads REQUIRED)

add_library(clptx_core STATIC
  Support.cpp Threads.cpp
  ../build/Archive.cpp ../build/Building.cpp ../build/CompileCache.cpp ../build/Compiler.cpp ../build/OptionText.cpp
  ../build/learning/Backlog.cpp
  ../build/learning/Contest.cpp ../build/learning/Habits.cpp ../build/learning/Learner.cpp ../build/learning/Notes.cpp
  ../build/learning/Profile.cpp ../build/learning/School.cpp ../build/learning/Workshop.cpp
  ../cuda/Driver.cpp ../cuda/Prefix.cpp
  batch/Batch.cpp batch/Batcher.cpp batch/GraphCache.cpp batch/TimedGraphs.cpp
  device/Device.cpp device/FaultReporter.cpp device/PrintfMonitor.cpp device/Releases.cpp device/Selectors.cpp
  device/SimulatorFault.cpp
  launch/BoundArg.cpp launch/Conditions.cpp launch/Launch.cpp launch/LaunchPlan.cpp launch/LocalSize.cpp
  memory/Allocation.cpp memory/Image.cpp memory/MappedRegions.cpp memory/Mapping.cpp memory/Pages.cpp memory/PixelFormat.cpp memory/Place.cpp
  memory/SpareMemory.cpp memory/Staging.cpp memory/SvmAllocation.cpp memory/Transfer.cpp memory/TransferKernels.cpp
  program/Kernel.cpp program/MachineCode.cpp program/ParameterType.cpp program/Program.cpp
  queue/Event.cpp queue/EventOrder.cpp queue/EventPool.cpp queue/Queue.cpp queue/Stream.cpp queue/Waiting.cpp)
target_include_directories(clptx_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/../include)
target_link_libraries(clptx_core PUBLIC clptx_abi Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(clptx_core PRIVATE
  <algorithm> <atomic> <chrono> <condition_variable> <deque> <functional> <map> <memory> <memory_resource> <mutex>
  <optional> <span> <string> <unordered_map> <vector>)
