// A kernel's PTX entries, for the launcher, the benchmarks and the tests. Not installed: how kernels are
// split into entries, and what those are called, may change in any release.
#pragma once

#include <clptx/kernel.hpp>

namespace clptx::detail {

/// The entries that can run the kernel, best first.
CLPTX_API std::vector<std::string> entriesOf(const Kernel &kernel);

/// The one of them that this launch would run.
CLPTX_API const std::string &entryFor(const Kernel &kernel, const Range &range,
                                      std::span<const Argument> arguments);
template <class... Args>
  requires SeparateArguments<Args...>
const std::string &entryFor(const Kernel &kernel, const Range &range, const Args &...arguments) {
  return entryFor(kernel, range, std::array<Argument, sizeof...(Args)>{arguments...});
}

/// The same kernel, but running `entry` whenever that entry's conditions hold, in the groups asked for.
CLPTX_API Kernel preferring(const Kernel &kernel, std::string_view entry);

} // namespace clptx::detail
