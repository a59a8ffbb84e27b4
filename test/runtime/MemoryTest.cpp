#include "support/TestSupport.h"

#include <atomic>
#include <cstring>
#include <numeric>

namespace clptx::test {
namespace {

struct Node {
  Node *next;
  long value;
};

const Program &program() {
  static const Program compiled = compile(R"(
    typedef struct Node { global struct Node *next; long value; } Node;
    kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }
    kernel void walk(global Node *node, global long *sum) {
      for (*sum = 0; node; node = node->next)
        *sum += node->value++;
    })",
                                          {"-cl-std=CL2.0"});
  return compiled;
}

void twice(const Buffer<int> &buffer) { program().kernel("twice").launch({{buffer.size()}}, buffer); }

std::vector<int> counting(std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST(Memory, EveryKindOfBufferIsCoherentAtMapAndUnmap) {
  for (const Memory memory : {Memory::Device, Memory::Pinned, Memory::PinnedInPlace}) {
    const auto buffer = device().upload(std::array{1, 2, 3, 4}, {.memory = memory});
    twice(buffer);
    buffer.slice(1, 2).map()[1] += 100;
    buffer.slice(3, 1).map(Access::WriteOnly)[0] = 7;
    twice(buffer);
    const Mapping<int> seen = buffer.map(Access::ReadOnly);
    EXPECT_EQ(std::vector(seen.begin(), seen.end()), (std::vector{4, 8, 212, 14}));
  }
}

TEST(Memory, MapsCopyOnlyWhatTheirAccessNeeds) {
  const auto buffer = device().upload(std::array{1}, {.memory = Memory::Pinned});
  buffer.map(Access::ReadOnly)[0] = 50;
  EXPECT_EQ(buffer.download()[0], 1);
  twice(buffer);
  EXPECT_EQ(buffer.map(Access::WriteOnly)[0], 50);
}

TEST(Memory, UseHostMapsAtTheUsersAddressWithAnyAlignmentOrOverlap) {
  std::vector<std::byte> bytes(41);
  const std::vector<int> values = counting(10);
  std::memcpy(&bytes[1], values.data(), 40);
  const auto first = device().useHost(std::span(bytes).subspan(1, 24));
  const auto second = device().useHost(std::span(bytes).subspan(17, 24));
  twice(second.as<int>());
  EXPECT_EQ(first.as<int>().download(), counting(6));
  EXPECT_EQ(second.map().data(), &bytes[17]);
  EXPECT_EQ(bytes[37], std::byte{18});
}

TEST(Memory, LargeCopiesGoThroughStagingIntact) {
  for (const std::size_t bytes : {std::size_t{2} << 20, (std::size_t{37} << 20) + 12345}) {
    std::string host(bytes, '\0'), back(bytes, '\0');
    for (std::size_t index = 0; index < bytes; index += 509)
      host[index] = static_cast<char>(index / 509 % 251 + 1);
    host.back() = 'z';
    const auto buffer = device().upload(host), other = device().allocate<char>(bytes);
    buffer.download(back);
    EXPECT_TRUE(back == host);
    buffer.slice(0, bytes - 3).download(std::span(back).subspan(3));
    EXPECT_TRUE(back.substr(3) == host.substr(0, bytes - 3));
    EXPECT_EQ(buffer.map(Access::ReadOnly)[bytes - 1], 'z');

    back.assign(bytes, '\0');
    const Queue queue = device().createQueue();
    queue.copy(other, host);
    queue.fill(buffer, 0);
    queue.copy(buffer, other);
    queue.copy(back, buffer);
    queue.finish();
    EXPECT_TRUE(back == host);
  }
}

template <class T> void expectFill(const T &value, std::size_t count) {
  const auto buffer = device().upload(std::vector<T>(count + 2));
  device().queue().fill(buffer.slice(1, count), value);
  std::vector<T> expected(count + 2, value);
  expected.front() = expected.back() = T{};
  EXPECT_TRUE(buffer.download() == expected) << sizeof(T);
}

TEST(Memory, FillsTakeAnyPattern) {
  expectFill<char>(7, 5);
  expectFill<short>(0x1234, 20001);
  expectFill<float>(1.5F, 9);
  expectFill(std::array<char, 3>{1, 2, 3}, 12000);
  expectFill(std::array<double, 2>{1, 2}, 3);
}

TEST(Memory, RectangularCopiesMoveJustTheBox) {
  const Queue queue = device().queue();
  const std::vector<int> source = counting(60);
  const auto first = device().upload(std::vector(30, -1)), second = device().upload(std::vector(8, -1));
  queue.copy(first, source, {.size = {2, 2, 2}, .to = {{1, 0, 1}, 3, 7}, .from = {{1, 1, 1}, 5, 20}});
  queue.copy(second, first, {.size = {2, 2, 2}, .from = {{1, 0, 1}, 3, 7}});
  std::vector<int> column(4, -1);
  queue.copy(column, second, {.size = {1, 4}, .from = {{1}, 2}});
  EXPECT_EQ(second.download(), (std::vector{26, 27, 31, 32, 46, 47, 51, 52}));
  EXPECT_EQ(column, (std::vector{27, 32, 47, 52}));
  EXPECT_EQ(first.slice(7, 7).download(), (std::vector{-1, 26, 27, -1, 31, 32, -1}));

  queue.copy(second, second, {.size = {1, 4}, .to = {{0}, 2}, .from = {{1}, 2}});
  EXPECT_EQ(second.download(), (std::vector{27, 27, 32, 32, 47, 47, 52, 52}));
}

TEST(Memory, MistakesAreRefused) {
  const Queue queue = device().queue();
  const auto buffer = device().allocate<int>(8);
  std::vector<int> host(7);
  EXPECT_EQ(errorOf([&] { buffer.download(host); }),
            "the buffer has 32 bytes, but the host's data has 28 bytes");
  EXPECT_EQ(errorOf([&] { buffer.slice(6, 3); }), "a buffer of 8 elements has no slice of 3 from element 6");
  EXPECT_TRUE(contains(errorOf([&] { queue.copy(host, buffer); }), "cannot copy 8 elements into 7"));
  EXPECT_TRUE(contains(errorOf([&] { queue.copy(buffer.slice(0, 4), buffer.slice(3, 4)); }), "overlap"));
  EXPECT_EQ(errorOf([&] { queue.copy(host, buffer, {.size = {4, 2}}); }),
            "the box reaches element 7 of the destination, which has 7");
}

TEST(Memory, RunningOutGivesTheSizesAndLeavesTheDeviceUsable) {
  const std::string error = errorOf([] { device().allocate<char>(std::size_t{1} << 42); });
  EXPECT_TRUE(
      contains(error, "out of memory: cannot allocate 4398046511104 bytes (4096.0 GiB) on the device"));
  EXPECT_TRUE(contains(error, "free of " + std::to_string(device().totalMemory())));
  EXPECT_TRUE(contains(errorOf([] { device().allocate<int>(SIZE_MAX / 2); }), "out of memory"));
  for (const Sharing sharing : {Sharing::Coarse, Sharing::Fine})
    EXPECT_TRUE(
        contains(errorOf([&] { SvmPool(device(), sharing, std::size_t{1} << 42); }), "out of memory"));
  EXPECT_EQ(device().upload(counting(3)).download(), counting(3));
}

TEST(Memory, RawAddressesCanBeWrapped) {
  const auto owner = device().upload(counting(4));
  twice(device().wrap<int>(owner.deviceAddress() + 8, 2));
  EXPECT_EQ(owner.download(), (std::vector{0, 1, 4, 6}));
}

TEST(Svm, KernelsFollowPointersIntoOtherPiecesAndPools) {
  for (const Sharing sharing : {Sharing::Coarse, Sharing::Fine}) {
    SvmPool pool(device(), sharing), other(device(), sharing);
    Node *head = new (other.allocate(sizeof(Node))) Node{nullptr, 1000};
    for (long value = 1; value <= 4; ++value)
      head = new (pool.allocate(1 << 20)) Node{head, value};
    std::vector<long, SvmAllocator<long>> sum(1, 0, pool);
    for (const long expected : {1010, 1015}) {
      pool.unmap();
      other.unmap();
      program().kernel("walk").launch({{1}}, head, sum.data());
      pool.map();
      other.map();
      EXPECT_EQ(sum[0], expected);
    }
    EXPECT_EQ(head->value, 6);
  }
}

TEST(Svm, FineMemoryNeedsNoMaps) {
  SvmPool pool(device(), Sharing::Fine);
  std::pmr::vector<int> values({1, 2, 3}, &pool);
  program().kernel("twice").launch({{2}}, values.data() + 1);
  device().queue().finish();
  EXPECT_EQ(values, (std::pmr::vector<int>{1, 4, 6}));
}

TEST(Svm, CoarseMemoryBelongsToOneSideAtATime) {
  SvmPool pool(device(), Sharing::Coarse);
  std::pmr::vector<int> values({1, 2, 3}, &pool);
  EXPECT_TRUE(contains(errorOf([&] { program().kernel("twice").launch({{3}}, values.data()); }),
                       "unmap the pool first"));
  EXPECT_EQ(device().upload(values).download(), (std::vector{1, 2, 3}));
  pool.unmap();
  EXPECT_TRUE(contains(errorOf([&] { static_cast<void>(pool.allocate(4)); }), "must be mapped"));
}

TEST(Svm, APoolAlignsAndReusesBlocks) {
  SvmPool pool(device(), Sharing::Coarse);
  void *first = pool.allocate(24);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(pool.allocate(8, 4096)) % 4096, 0);
  pool.deallocate(first, 24);
  EXPECT_EQ(pool.allocate(24), first);
}

TEST(Svm, AtomicsReachARunningKernel) {
  if (!device().capabilities().svmAtomics)
    GTEST_SKIP() << device().name() << " has no SVM atomics";
  SvmPool pool(device(), Sharing::FineWithAtomics);
  int *flag = new (pool.allocate(sizeof(int))) int(0);
  const Program answer =
      compile("kernel void k(volatile global int *flag) { while (atomic_cmpxchg(flag, 1, 2) != 1) {} }");
  answer.kernel("k").launch({{1}}, flag);
  std::atomic_ref(*flag).store(1);
  device().queue().finish();
  EXPECT_EQ(*flag, 2);
}

TEST(Svm, SystemMemoryIsAnArgumentWhereTheDeviceReachesIt) {
  if (!device().capabilities().systemSvm)
    GTEST_SKIP() << device().name() << " has no system SVM";
  std::vector<int> values = counting(3);
  program().kernel("twice").launch({{3}}, SystemPointer{values.data()});
  device().queue().finish();
  EXPECT_EQ(values, (std::vector{0, 2, 4}));
}

} // namespace
} // namespace clptx::test
