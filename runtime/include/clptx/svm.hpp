// Shared virtual memory: one pointer, valid on the host and in kernels, also when it is stored in memory.
#pragma once

#include <clptx/device.hpp>

#include <memory_resource>

namespace clptx {

enum class Sharing {
  Coarse,          ///< The host has it while it is mapped, and kernels while it is not.
  Fine,            ///< Either side may use it at any time, and sees the other's stores after a wait.
  FineWithAtomics, ///< Like Fine, and atomics work between the host and a running kernel.
};

/// A memory resource that carves small objects out of large pieces of shared virtual memory. It starts
/// mapped. Its functions follow the work in the device's default queue, and return when they are done.
class CLPTX_API SvmPool : public std::pmr::memory_resource {
public:
  /// The pool grows as needed; `expectedBytes` sizes its first piece.
  SvmPool(const Device &device, Sharing sharing, std::size_t expectedBytes = 0);
  /// Frees whatever was allocated from it.
  ~SvmPool() override;

  /// Waits for the kernels, and gives the host their results. After a ReadOnly map, unmap() copies nothing.
  void map(Access access = Access::ReadWrite);
  /// Hands the memory to the kernels. Fine memory needs neither call, but moves faster with them.
  void unmap();

private:
  void *do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void *pointer, std::size_t bytes, std::size_t alignment) override;
  bool do_is_equal(const std::pmr::memory_resource &other) const noexcept override { return this == &other; }

  struct State;
  std::unique_ptr<State> state_;
};

/// A standard allocator over a pool. Unlike std::pmr's, it stays with a container's copies.
template <class T> class SvmAllocator {
public:
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  SvmAllocator(SvmPool &pool) noexcept : pool_(&pool) {}
  template <class U> SvmAllocator(const SvmAllocator<U> &other) noexcept : pool_(&other.pool()) {}

  T *allocate(std::size_t count) { return std::pmr::polymorphic_allocator<T>(pool_).allocate(count); }
  void deallocate(T *pointer, std::size_t count) {
    std::pmr::polymorphic_allocator<T>(pool_).deallocate(pointer, count);
  }

  SvmPool &pool() const noexcept { return *pool_; }
  template <class U> bool operator==(const SvmAllocator<U> &other) const noexcept {
    return pool_ == &other.pool();
  }

private:
  SvmPool *pool_;
};

} // namespace clptx
