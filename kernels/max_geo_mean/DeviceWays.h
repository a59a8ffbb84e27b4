// One way for each kind of memory. Each run() hands the points to the device, launches, and fetches the
// means.
#pragma once

#include "Lists.h"
#include "max_geo_mean.clptx.hpp"

#include <clptx/clptx.hpp>

#include <optional>

namespace max_geo_mean {

/// What all ways share: the kernels, and a buffer for their results.
struct Solver {
  Solver(const clptx::Device &device, const Problem &problem)
      : device(device), problem(problem), kernels(device), range{.global = {problem.cellCount()}},
        means(device.allocate<double>(problem.cellCount(), {.access = clptx::Access::WriteOnly})) {}

  clptx::Device device;
  const Problem &problem;
  max_geo_mean_kernels::Module kernels;
  clptx::Range range;
  clptx::Buffer<double> means;
};

enum class BufferKind { Plain, UseHost, CopyHost, Mapped };

class FlatWay {
public:
  FlatWay(const Solver &solver, FlatLists &lists, BufferKind kind)
      : solver_(solver), lists_(lists), kind_(kind) {}

  void run(std::span<double> means) const {
    const auto starts = bufferOf(lists_.starts);
    const auto points = bufferOf(lists_.points);
    solver_.kernels.flat_means(solver_.range, starts, points, solver_.problem.m, solver_.means);
    solver_.means.download(means);
  }

private:
  template <class T> clptx::Buffer<T> bufferOf(std::vector<T> &host) const {
    constexpr clptx::Access access = clptx::Access::ReadOnly;
    const clptx::Device &device = solver_.device;
    if (kind_ == BufferKind::UseHost)
      return device.useHost(std::span(host), access);
    if (kind_ == BufferKind::CopyHost)
      return device.upload(host, {.access = access});
    auto buffer = device.allocate<T>(
        host.size(), {kind_ == BufferKind::Mapped ? clptx::Memory::Pinned : clptx::Memory::Device, access});
    if (kind_ == BufferKind::Mapped)
      std::ranges::copy(host, buffer.map(clptx::Access::WriteOnly).begin());
    else
      buffer.upload(host);
    return buffer;
  }

  const Solver &solver_;
  FlatLists &lists_;
  BufferKind kind_;
};

/// The lists are built in a mapped buffer, and the kernel corrects their pointers.
class MappedPoolWay {
public:
  explicit MappedPoolWay(const Solver &solver)
      : solver_(solver),
        pool_(solver.device.allocate<std::byte>(solver.problem.poolBytes(), {clptx::Memory::Pinned})),
        mapping_(pool_.map(clptx::Access::WriteOnly)) {
    std::pmr::monotonic_buffer_resource memory(mapping_->data(), mapping_->size(),
                                               std::pmr::null_memory_resource());
    hostCells_ = reinterpret_cast<std::uint64_t>(buildLists(solver.problem, memory).data());
  }

  /// The host has its lists back afterwards.
  void run(std::span<double> means) {
    mapping_->unmap();
    solver_.kernels.relocated_means(solver_.range, pool_, hostCells_, solver_.problem.m, solver_.means);
    solver_.means.download(means);
    mapping_.emplace(pool_.map());
  }

private:
  const Solver &solver_;
  clptx::Buffer<std::byte> pool_;
  std::optional<clptx::Mapping<std::byte>> mapping_;
  std::uint64_t hostCells_ = 0;
};

/// The lists are built in shared virtual memory, and the kernel follows them as they are.
class SvmWay {
public:
  SvmWay(const Solver &solver, clptx::Sharing sharing)
      : solver_(solver), pool_(solver.device, sharing, solver.problem.poolBytes()),
        cells_(buildLists(solver.problem, pool_)) {}

  /// The host has its lists back afterwards. Fine memory would work without the two calls, but page by page.
  void run(std::span<double> means) {
    pool_.unmap();
    solver_.kernels.linked_means(solver_.range, cells_.data(), solver_.problem.m, solver_.means);
    solver_.means.download(means);
    pool_.map();
  }

private:
  const Solver &solver_;
  clptx::SvmPool pool_;
  std::span<Cell> cells_;
};

} // namespace max_geo_mean
