#pragma once

#include <clptx/argument.hpp>
#include <clptx/range.hpp>

#include <array>
#include <string>
#include <string_view>

namespace clptx {

/// A reference to a kernel of a Program, which it keeps alive. Copying it is cheap.
class CLPTX_API Kernel {
public:
  const std::string &name() const;
  /// The largest work-group that it can run in.
  std::size_t maxWorkGroupSize() const;

  /// Checks the arguments against the manifest and starts the kernel in the device's default queue.
  void launch(const Range &range, std::span<const Argument> arguments) const;
  template <class... Args>
    requires detail::SeparateArguments<Args...>
  void launch(const Range &range, const Args &...arguments) const {
    launch(range, std::array<Argument, sizeof...(Args)>{arguments...});
  }

  /// The PTX entries that can run it, best first.
  std::vector<std::string> entries() const;
  /// The one of them that this launch would run.
  const std::string &entryFor(const Range &range, std::span<const Argument> arguments) const;
  template <class... Args>
    requires detail::SeparateArguments<Args...>
  const std::string &entryFor(const Range &range, const Args &...arguments) const {
    return entryFor(range, std::array<Argument, sizeof...(Args)>{arguments...});
  }
  /// The same kernel, but running `entry` whenever that entry's conditions hold, in the groups asked for.
  Kernel preferring(std::string_view entry) const;

private:
  friend struct detail::Internals;
  Kernel() = default;

  std::shared_ptr<const core::Kernel> kernel_;
  std::shared_ptr<core::Queue> queue_;
  int preferred_ = -1;
};

} // namespace clptx
