// The assembler of NVIDIA's driver, called without the driver. That needs no context, so it can work while a
// program's driver starts, and in this process it can be interrupted.
#pragma once

#include <optional>
#include <string>

namespace clptx {

/// Gives a cubin. Empty after any trouble, or unless the library is that of this driver, given as 13000 for
/// CUDA 13.0. The driver itself then assembles the module, and reports what is wrong with it.
std::optional<std::string> assembleForDriver(const std::string &ptx, unsigned computeCapability,
                                             unsigned driverVersion);

} // namespace clptx
