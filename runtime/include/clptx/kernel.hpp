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

private:
  friend struct detail::Internals;
  Kernel() = default;

  std::shared_ptr<const core::Kernel> kernel_;
  std::shared_ptr<core::Queue> queue_;
  int preferred_ = -1;
};

} // namespace clptx
