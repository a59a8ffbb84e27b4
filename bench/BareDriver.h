// The CUDA driver without the runtime, as a baseline.
#pragma once

#include <dlfcn.h>
#include <stdexcept>
#include <string>

namespace clptx::bench {

template <class Function> Function *driverCall(const char *name) {
  void *address = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  if (!address)
    throw std::runtime_error(std::string("the driver lacks ") + name);
  return reinterpret_cast<Function *>(address);
}

inline void check(int result) {
  if (result != 0)
    throw std::runtime_error("a bare driver call gave error " + std::to_string(result));
}

} // namespace clptx::bench
