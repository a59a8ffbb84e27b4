#include "runtime/core/memory/Staging.h"

#include "runtime/core/memory/Allocation.h"
#include "runtime/core/queue/EventPool.h"
#include "runtime/core/queue/Stream.h"
#include "runtime/core/queue/Waiting.h"

#include <algorithm>
#include <cstring>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace clptx::core {
namespace {

constexpr std::size_t maxLanes = 16;
constexpr std::size_t maxChunkBytes = std::size_t{2} << 20;
constexpr std::size_t minChunkBytes = std::size_t{512} << 10;
static_assert(maxLanes * 2 * maxChunkBytes <= std::size_t{64} << 20);

/// A download of this size would not stay in the processor's caches anyway.
constexpr std::size_t uncachedBytes = std::size_t{32} << 20;

/// Twice as fast as memcpy when many threads write, since the old contents are never fetched.
void copyPastCaches(std::byte *to, const std::byte *from, std::size_t bytes) {
  std::size_t done = 0;
#ifdef __SSE2__
  done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % sizeof(__m128i));
  std::memcpy(to, from, done);
  for (; bytes - done >= sizeof(__m128i); done += sizeof(__m128i))
    _mm_stream_si128(reinterpret_cast<__m128i *>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i *>(from + done)));
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

struct Chunk {
  std::size_t offset = 0, bytes = 0;
};

} // namespace

/// Hands out the parts of one copy to whichever lane is free.
class Staging::Chunks {
public:
  Chunks(std::size_t totalBytes, std::size_t chunkBytes) : totalBytes_(totalBytes), chunkBytes_(chunkBytes) {}

  std::size_t totalBytes() const { return totalBytes_; }
  /// Empty when none is left.
  Chunk take() {
    const std::size_t offset = next_.fetch_add(chunkBytes_);
    return offset < totalBytes_ ? Chunk{offset, std::min(chunkBytes_, totalBytes_ - offset)} : Chunk{};
  }

private:
  std::size_t totalBytes_, chunkBytes_;
  std::atomic<std::size_t> next_{0};
};

/// One thread's double buffer: the host fills or empties one half while the bus moves the other.
class Staging::Lane {
public:
  Lane(Device &device, Stream &stream, std::byte *pinned)
      : device_(device), stream_(stream), moved_{{device, false}, {device, false}}, pinned_(pinned) {}

  void upload(cuda::DevicePtr to, const std::byte *from, Chunks &chunks) {
    std::size_t turn = 0;
    for (Chunk chunk = chunks.take(); chunk.bytes; chunk = chunks.take(), ++turn) {
      if (turn >= 2)
        moved_[turn % 2].wait();
      std::memcpy(half(turn), from + chunk.offset, chunk.bytes);
      device_.check(
          device_.driver().cuMemcpyHtoDAsync(to + chunk.offset, half(turn), chunk.bytes, stream_.handle()),
          "copy to the device");
      moved_[turn % 2].record(stream_.handle());
    }
    if (turn != 0)
      moved_[(turn - 1) % 2].wait();
  }

  void download(std::byte *to, cuda::DevicePtr from, Chunks &chunks) {
    const auto request = [&](std::size_t turn) {
      const Chunk chunk = chunks.take();
      if (chunk.bytes) {
        device_.check(device_.driver().cuMemcpyDtoHAsync(half(turn), from + chunk.offset, chunk.bytes,
                                                         stream_.handle()),
                      "copy from the device");
        moved_[turn % 2].record(stream_.handle());
      }
      return chunk;
    };
    std::size_t turn = 0;
    for (Chunk chunk = request(turn); chunk.bytes; ++turn) {
      const Chunk next = request(turn + 1);
      moved_[turn % 2].wait();
      if (chunks.totalBytes() >= uncachedBytes)
        copyPastCaches(to + chunk.offset, half(turn), chunk.bytes);
      else
        std::memcpy(to + chunk.offset, half(turn), chunk.bytes);
      chunk = next;
    }
  }

private:
  std::byte *half(std::size_t turn) const { return pinned_ + turn % 2 * maxChunkBytes; }

  Device &device_;
  Stream &stream_;
  DriverEvent moved_[2];
  std::byte *pinned_;
};

Staging::Staging(Device &device) : device_(device) {}
Staging::~Staging() = default;

void Staging::prepare() {
  if (!lanes_.empty())
    return;
  const std::size_t laneCount = std::min(maxLanes, usableProcessors());
  pinned_ = Allocation::pinnedOnHost(device_, laneCount * 2 * maxChunkBytes);
  const Device::Scope scope(device_);
  stream_ = std::make_unique<Stream>(device_, Batching::Off);
  std::vector<std::unique_ptr<Lane>> lanes;
  while (lanes.size() < laneCount)
    lanes.push_back(
        std::make_unique<Lane>(device_, *stream_, pinned_->hostView() + lanes.size() * 2 * maxChunkBytes));
  lanes_ = std::move(lanes);
}

void Staging::prepareInBackground() {
  runInBackground([this] {
    ignoringErrors([&] {
      const std::scoped_lock lock(mutex_);
      if (isClosed_ || !lanes_.empty())
        return;
      prepare();
      // A thread's start and its first call of the driver are slow too. Each waits, so that none takes two
      // turns.
      std::atomic<std::size_t> started = 0;
      runInParallel(lanes_.size(), [&](std::size_t) {
        ++started;
        const Device::Scope scope(device_);
        stream_->isIdle();
        const std::uint64_t deadline = nowInNanoseconds() + 5'000'000;
        waitUntil([&] { return started == lanes_.size() || nowInNanoseconds() > deadline; });
      });
    });
  });
}

void Staging::awaitPreparation() { const std::scoped_lock lock(mutex_); }

void Staging::close() {
  const std::scoped_lock lock(mutex_);
  isClosed_ = true;
}

void Staging::run(std::size_t bytes, const std::function<void(Lane &, Chunks &)> &work) {
  const std::scoped_lock lock(mutex_);
  const std::size_t chunkBytes =
      std::clamp<std::size_t>(roundUp(bytes / 16, 4096), minChunkBytes, maxChunkBytes);
  prepare();
  const std::size_t laneCount = std::clamp<std::size_t>(bytes / (2 * chunkBytes), 1, lanes_.size());
  Chunks chunks(bytes, chunkBytes);
  runInParallel(laneCount, [&](std::size_t index) {
    const Device::Scope scope(device_);
    try {
      work(*lanes_[index], chunks);
    } catch (...) {
      stream_->settle();
      throw;
    }
  });
}

void Staging::upload(cuda::DevicePtr to, const std::byte *from, std::size_t bytes) {
  run(bytes, [&](Lane &lane, Chunks &chunks) { lane.upload(to, from, chunks); });
}

void Staging::download(std::byte *to, cuda::DevicePtr from, std::size_t bytes) {
  run(bytes, [&](Lane &lane, Chunks &chunks) { lane.download(to, from, chunks); });
}

} // namespace clptx::core
