#pragma once

#include <stdexcept>
#include <string>

#define CLPTX_API __attribute__((visibility("default")))

namespace clptx {

class CLPTX_API Error : public std::runtime_error {
public:
  enum class Code {
    NoDevice,        ///< No driver, no GPU, or no such device.
    InvalidProgram,  ///< A manifest or module is missing, damaged, mismatched or too new.
    BuildFailed,     ///< The message holds the compiler's diagnostics.
    UnknownKernel,   ///< The message lists the known ones.
    InvalidArgument, ///< Of a kernel, or of a function of this library.
    InvalidRange,    ///< The kernel cannot be launched with these sizes.
    OutOfMemory,     ///< The device stays usable.
    Unsupported,     ///< The device lacks a feature.
    KernelFault,     ///< The device is lost until the process restarts.
    Driver,          ///< Any other failure of the driver or the system.
  };

  Error(Code code, const std::string &message, int driverCode = 0)
      : std::runtime_error(message), code_(code), driverCode_(driverCode) {}

  Code code() const noexcept { return code_; }
  /// The CUresult behind the error, or zero.
  int driverCode() const noexcept { return driverCode_; }

private:
  Code code_;
  int driverCode_;
};

} // namespace clptx
