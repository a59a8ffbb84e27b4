// Host memory straight from the operating system.
#pragma once

#include "core/Support.h"

#include <cerrno>
#include <cstring>
#include <sys/mman.h>

namespace clptx::core {

/// On the host and on a GPU, where it is the least that can be mapped at a chosen address.
inline constexpr std::size_t largePageBytes = std::size_t{2} << 20;

[[noreturn]] inline void failOnHost(std::size_t size) {
  throw Error(Code::OutOfMemory,
              "cannot allocate " + describeBytes(size) + " on the host: " + std::strerror(errno));
}

inline std::byte *mapPages(void *where, std::size_t size, int flags, int file) {
  void *pages = mmap(where, size, PROT_READ | PROT_WRITE, flags, file, 0);
  if (pages == MAP_FAILED)
    failOnHost(size);
  return static_cast<std::byte *>(pages);
}

} // namespace clptx::core
