#include "runtime/core/program/MachineCode.h"

#include "runtime/core/program/Overlap.h"

namespace clptx::core {

JitOptions::JitOptions(const Driver &driver, std::string_view module) {
  constexpr int firstVersionThatSplits = 13000;
  constexpr std::string_view entry = ".entry ";
  const std::size_t processors = usableProcessors();
  std::size_t threads = 0;
  for (std::size_t at = 0; threads < processors && (at = module.find(entry, at)) != module.npos; ++at)
    ++threads;
  if (threads > 1 && driver.version >= firstVersionThatSplits)
    add(cuda::JitOption::SplitCompile, reinterpret_cast<void *>(threads));
}

MachineCode assemble(Device &device, std::string_view ptx, bool mayOverlap) {
  OverlappingModule module = mayOverlap && device.properties().overlapsLaunches
                                 ? withOverlap(ptx, device.properties().maxOverlappingBlocks)
                                 : OverlappingModule{std::string(ptx), {}};
  const Driver &driver = device.driver();
  const Device::Scope scope(device);
  const char *action = "assemble a variant";
  JitOptions options(driver, ptx);
  cuda::LinkState state = nullptr;
  device.check(driver.cuLinkCreate(options.names.size(), options.names.data(), options.values.data(), &state),
               action);
  const std::unique_ptr<cuda::LinkStateTag, decltype(driver.cuLinkDestroy)> owner(state,
                                                                                  driver.cuLinkDestroy);
  device.check(driver.cuLinkAddData(state, cuda::JitInput::Ptx, module.ptx.c_str(), module.ptx.size() + 1,
                                    "variants", options.names.size(), options.names.data(),
                                    options.values.data()),
               action);
  void *cubin = nullptr;
  std::size_t bytes = 0;
  device.check(driver.cuLinkComplete(state, &cubin, &bytes), action);
  return {{static_cast<const char *>(cubin), bytes}, std::move(module.entries)};
}

} // namespace clptx::core
