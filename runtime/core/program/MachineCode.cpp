#include "runtime/core/program/MachineCode.h"

#include "abi/PtxTokens.h"

namespace clptx::core {

JitOptions::JitOptions(const Driver &driver, std::string_view module) {
  if (const std::size_t threads = assemblerThreadsFor(module, driver.version, usableProcessors());
      threads > 1)
    add(cuda::JitOption::SplitCompile, reinterpret_cast<void *>(threads));
}

std::string assemble(Device &device, const std::string &ptx) {
  const Driver &driver = device.driver();
  const Device::Scope scope(device);
  const char *action = "assemble a variant";
  JitOptions options(driver, ptx);
  cuda::LinkState state = nullptr;
  device.check(driver.cuLinkCreate(options.names.size(), options.names.data(), options.values.data(), &state),
               action);
  const std::unique_ptr<cuda::LinkStateTag, decltype(driver.cuLinkDestroy)> owner(state,
                                                                                  driver.cuLinkDestroy);
  device.check(driver.cuLinkAddData(state, cuda::JitInput::Ptx, ptx.c_str(), ptx.size() + 1, "variants",
                                    options.names.size(), options.names.data(), options.values.data()),
               action);
  void *cubin = nullptr;
  std::size_t bytes = 0;
  device.check(driver.cuLinkComplete(state, &cubin, &bytes), action);
  return {static_cast<const char *>(cubin), bytes};
}

} // namespace clptx::core
