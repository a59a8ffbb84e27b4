#pragma once

#include "runtime/core/device/Device.h"

#include <set>

namespace clptx::core {

/// A module that loads without compiling.
struct MachineCode {
  std::string image;
  /// See abi/Overlap.h.
  std::set<std::string> overlappingEntries;
};

/// As the driver's calls take them.
struct JitOptions {
  /// Has the driver assemble the module's entries on several threads, where it can.
  JitOptions(const Driver &driver, std::string_view module);

  void add(cuda::JitOption name, void *value) {
    names.push_back(name);
    values.push_back(value);
  }

  std::vector<cuda::JitOption> names;
  std::vector<void *> values;
};

/// Loading PTX holds up the launches of all threads for its whole compile, and this holds up none.
std::string assemble(Device &device, const std::string &ptx);

} // namespace clptx::core
