// Loads libcuda or the simulator. Neither is ever unloaded, since their threads outlive our objects.
#pragma once

#include "runtime/cuda/DriverTable.h"
#include "runtime/cuda/SimulatorApi.h"

#include <memory>
#include <string>

namespace clptx::core {

inline bool works(cuda::Result result) { return result == cuda::Result::Success; }

struct Driver : cuda::DriverTable, sim::SimulatorTable {
  /// Such as 12040 for CUDA 12.4.
  int version = 0;
  int deviceCount = 0;

  bool isSimulator() const { return clptxSimGetFault != nullptr; }
  /// Zero unless NVIDIA's assembler makes its machine code.
  int assemblerVersion() const { return isSimulator() ? 0 : version; }
  /// Whether it checks every access against the allocation that it is meant for. Memory is then neither
  /// pooled nor shared between allocations, which would hide mistakes.
  bool checksAccesses() const { return clptxSimGetFault != nullptr; }
  /// These tell such a checker of accesses that are no mistakes. A GPU needs no telling.
  void allowSystemMemory() const;
  void allowWholeWordLoads(cuda::Function function) const;
  void watch(cuda::Function function, sim::Watcher watcher, void *data) const;
  /// Null unless the driver knows exactly where a kernel faulted.
  std::unique_ptr<sim::Fault> exactFault() const;

  std::string describe(cuda::Result result) const;
  std::string versionText() const;

  /// These throw NoDevice, with the reason, unless the driver starts and has a device.
  static Driver start(cuda::GetProcAddress getProcAddress);
  static const Driver &gpu();
  static const Driver &simulator();
};

} // namespace clptx::core
