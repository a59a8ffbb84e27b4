#include "runtime/core/memory/TransferKernels.h"

#include "abi/Overlap.h"
#include "runtime/core/device/FaultReporter.h"

#include <algorithm>
#include <cstring>

namespace clptx::core {
namespace {

using Signal = std::atomic<std::uint32_t>;

constexpr unsigned threadsPerBlock = 256;

// Each thread moves one unit, of 1 or 4 bytes.
constexpr const char *source = R"(.version 6.0
.target sm_70
.address_size 64

.visible .entry put(.param .u64 to, .param .u32 count, .param .u32 unit, .param .u32 period,
                    .param .align 4 .b8 pattern[128]) {
  .reg .pred %done, %wide;
  .reg .b32 %i, %a, %b, %value;
  .reg .b64 %to, %from, %offset;
  mov.u32 %i, %ctaid.x; mov.u32 %a, %tid.x; mad.lo.u32 %i, %i, 256, %a;
  ld.param.u32 %a, [count]; setp.ge.u32 %done, %i, %a; @%done ret;
  ld.param.u32 %a, [unit]; setp.eq.u32 %wide, %a, 4; mul.lo.u32 %i, %i, %a;
  ld.param.u64 %to, [to]; cvt.u64.u32 %offset, %i; add.u64 %to, %to, %offset;
  ld.param.u32 %b, [period]; rem.u32 %b, %i, %b;
  mov.u64 %from, pattern; cvt.u64.u32 %offset, %b; add.u64 %from, %from, %offset;
  @%wide ld.param.u32 %value, [%from];
  @%wide st.global.u32 [%to], %value;
  @!%wide ld.param.u8 %value, [%from];
  @!%wide st.global.u8 [%to], %value;
  ret;
}

// With a signal there is one block, which sets it after all its stores.
.visible .entry copy(.param .u64 to, .param .u32 count, .param .u32 unit, .param .u64 from, .param .u64 signal) {
  .reg .pred %inside, %wide, %narrow, %done;
  .reg .b32 %i, %a, %value;
  .reg .b64 %to, %from, %offset;
  mov.u32 %i, %ctaid.x; mov.u32 %a, %tid.x; mad.lo.u32 %i, %i, 256, %a;
  ld.param.u32 %a, [count]; setp.lt.u32 %inside, %i, %a;
  ld.param.u32 %a, [unit]; mul.wide.u32 %offset, %i, %a;
  setp.eq.and.u32 %wide, %a, 4, %inside; setp.ne.and.u32 %narrow, %a, 4, %inside;
  ld.param.u64 %to, [to]; add.u64 %to, %to, %offset;
  ld.param.u64 %from, [from]; add.u64 %from, %from, %offset;
  @%wide ld.global.u32 %value, [%from];
  @%wide st.global.u32 [%to], %value;
  @%narrow ld.global.u8 %value, [%from];
  @%narrow st.global.u8 [%to], %value;
  ld.param.u64 %to, [signal]; setp.eq.u64 %done, %to, 0; @%done ret;
  bar.sync 0;
  setp.ne.u32 %done, %i, 0; @%done ret;
  mov.u32 %value, 1; st.release.sys.global.u32 [%to], %value;
  ret;
}
)";

/// `numbers` is the addresses and sizes, joined by bitwise or.
std::uint32_t unitFor(std::uint64_t numbers) { return numbers % 4 == 0 ? 4 : 1; }

} // namespace

TransferKernels::~TransferKernels() {
  if (mailbox_)
    device_.driver().cuMemFreeHost(mailbox_);
  if (origin_.module)
    device_.driver().cuModuleUnload(origin_.module);
}

// Without them the driver does all transfers, so a failure here is nobody's concern.
void TransferKernels::load() noexcept {
  ignoringErrors([&] {
    std::call_once(loading_, [&] {
      if (batchingFromEnvironment() == Batching::Off)
        return;
      const Device::Scope scope(device_);
      const Driver &driver = device_.driver();
      origin_.name = &device_.faults().intern("a small transfer");
      const auto [ptx, waiting] = device_.properties().overlapsLaunches
                                      ? withOverlap(source, device_.properties().maxOverlappingBlocks)
                                      : OverlappingModule{source, {}};
      origin_.waitsItself = waiting.size() == 2;
      isLoaded_ = works(driver.cuModuleLoadDataEx(&origin_.module, ptx.c_str(), 0, nullptr, nullptr)) &&
                  works(driver.cuModuleGetFunction(&put_, origin_.module, "put")) &&
                  works(driver.cuModuleGetFunction(&copy_, origin_.module, "copy"));
      hasMailbox();
    });
  });
}

bool TransferKernels::hasMailbox() {
  std::call_once(pinning_, [&] {
    const Driver &driver = device_.driver();
    hasMailbox_ =
        works(driver.cuMemHostAlloc(&mailbox_, maxReadBytes + sizeof(Signal), cuda::hostMemoryDeviceMap)) &&
        works(driver.cuMemHostGetDevicePointer(&mailboxAddress_, mailbox_, 0));
  });
  return hasMailbox_;
}

void TransferKernels::launch(Stream &stream, cuda::Function function, std::uint32_t count,
                             std::span<const void *const> parameters, std::span<const std::uint32_t> sizes,
                             std::optional<std::span<const MemoryUse>> uses) const {
  const auto blocks = static_cast<unsigned>(divideRoundingUp(count, threadsPerBlock));
  stream.launch({.shape = {function, {blocks, 1, 1}, {threadsPerBlock, 1, 1}},
                 .origin = origin_,
                 .parameters = parameters,
                 .parameterSizes = sizes,
                 .uses = uses,
                 .mayBeGathered = true,
                 .isTransfer = true});
}

void TransferKernels::put(Stream &stream, cuda::DevicePtr to, std::span<const std::byte> pattern,
                          std::size_t bytes) const {
  const std::uint32_t unit = unitFor(to | bytes | pattern.size()), count = bytes / unit,
                      period = pattern.size();
  std::array<std::byte, maxPatternBytes> padded{};
  std::ranges::copy(pattern, padded.begin());
  const void *parameters[] = {&to, &count, &unit, &period, &padded};
  constexpr std::uint32_t sizes[] = {8, 4, 4, 4, maxPatternBytes};
  const MemoryUse uses[] = {{to, to + bytes, true}};
  launch(stream, put_, count, parameters, sizes, std::span<const MemoryUse>(uses));
}

void TransferKernels::copy(Stream &stream, cuda::DevicePtr to, cuda::DevicePtr from, std::size_t bytes,
                           cuda::DevicePtr signal) const {
  const std::uint32_t unit = unitFor(to | from | bytes), count = bytes / unit;
  const void *parameters[] = {&to, &count, &unit, &from, &signal};
  constexpr std::uint32_t sizes[] = {8, 4, 4, 8, 8};
  const MemoryUse uses[] = {{to, to + bytes, true}, {from, from + bytes, false}};
  // The signal must also mean that all earlier work is done.
  launch(stream, copy_, count, parameters, sizes,
         signal ? std::nullopt : std::optional(std::span<const MemoryUse>(uses)));
}

bool TransferKernels::read(Stream &stream, std::byte *to, cuda::DevicePtr from, std::size_t bytes) {
  const std::unique_lock lock(mailboxMutex_, std::try_to_lock);
  if (!lock || !hasMailbox())
    return false;
  const bool usesKernel = suit(stream),
             signals = usesKernel && bytes / unitFor(from | bytes) <= threadsPerBlock;
  const Signal *signal =
      signals ? new (static_cast<std::byte *>(mailbox_) + maxReadBytes) Signal(0) : nullptr;
  if (usesKernel)
    copy(stream, mailboxAddress_, from, bytes, signals ? mailboxAddress_ + maxReadBytes : 0);
  else
    device_.check(device_.driver().cuMemcpyDtoHAsync(mailbox_, from, bytes, stream.handle()),
                  "copy from the device");
  try {
    stream.wait(signal);
  } catch (const Error &) {
    // The copy must not land in the next reader's bytes.
    stream.settle();
    throw;
  }
  std::memcpy(to, mailbox_, bytes);
  return true;
}

} // namespace clptx::core
