// Faulting the heap in page by page is a tenth of a small compile, so it starts in huge pages where the
// system has them.
#include <cstdint>
#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace {

// This runs before LLVM's own constructors.
__attribute__((constructor(101))) void useHugePages() {
  constexpr std::uintptr_t hugePage = 2 << 20;
  constexpr int reserve = 64 << 20;
  sbrk(static_cast<std::intptr_t>(-reinterpret_cast<std::uintptr_t>(sbrk(0)) % hugePage));
  void *start = sbrk(0);
  mallopt(M_TOP_PAD, reserve);
  mallopt(M_MMAP_THRESHOLD, reserve / 2);
  void *volatile growsHeap = std::malloc(reserve / 4);
  std::free(growsHeap);
  madvise(start, reserve, MADV_HUGEPAGE);
}

} // namespace
