// Runs the runtime over the simulator's driver table with some of its entries replaced.
#include "runtime/api/Internals.h"
#include "runtime/build/Compiler.h"
#include "runtime/core/memory/Mapping.h"
#include "runtime/core/memory/Staging.h"
#include "runtime/core/memory/Transfer.h"
#include "runtime/core/program/MachineCode.h"
#include "runtime/core/program/Program.h"
#include "support/TestSupport.h"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <thread>

namespace {
thread_local std::size_t allocationCount = 0;
}

// Weak, because a sanitizer brings its own.
[[gnu::weak]] void *operator new(std::size_t bytes) {
  ++allocationCount;
  if (void *memory = std::malloc(bytes ? bytes : 1))
    return memory;
  throw std::bad_alloc();
}
[[gnu::weak]] void *operator new(std::size_t bytes, const std::nothrow_t &) noexcept {
  return std::malloc(bytes ? bytes : 1);
}
[[gnu::weak]] void operator delete(void *memory) noexcept { std::free(memory); }
[[gnu::weak]] void operator delete(void *memory, std::size_t) noexcept { std::free(memory); }

namespace clptx::test {
namespace {

using cuda::Result;

/// Each call that makes something, and the call that releases it.
const std::map<std::string, std::string> releasers = {
    {"cuDevicePrimaryCtxRetain", "cuDevicePrimaryCtxRelease"},
    {"cuModuleLoadDataEx", "cuModuleUnload"},
    {"cuLinkCreate", "cuLinkDestroy"},
    {"cuMemAlloc", "cuMemFree"},
    {"cuMemAllocManaged", "cuMemFree"},
    {"cuMemHostAlloc", "cuMemFreeHost"},
    {"cuMemHostRegister", "cuMemHostUnregister"},
    {"cuMemAddressReserve", "cuMemAddressFree"},
    {"cuMemCreate", "cuMemRelease"},
    {"cuMemMap", "cuMemUnmap"},
    {"cuStreamCreate", "cuStreamDestroy"},
    {"cuEventCreate", "cuEventDestroy"},
    {"cuStreamEndCapture", "cuGraphDestroy"},
    {"cuGraphCreate", "cuGraphDestroy"},
    {"cuGraphInstantiateWithFlags", "cuGraphExecDestroy"},
    {"cuArray3DCreate", "cuArrayDestroy"},
    {"cuTexObjectCreate", "cuTexObjectDestroy"},
    {"cuSurfObjectCreate", "cuSurfObjectDestroy"}};

/// Fails one call of one function, and counts what is made and released.
struct Saboteur {
  static inline std::mutex mutex;
  static inline long callsUntilFailure = 0;
  static inline std::string target;
  static inline std::map<std::string, long> unreleased;

  template <auto Member, class... Args> static Result call(const char *name, Args... args) {
    std::unique_lock lock(mutex);
    const bool fails = name == target && callsUntilFailure-- == 0;
    // A release that fails is the driver's leak, so here it only claims to fail.
    const bool isRelease = unreleased.contains(name);
    lock.unlock();
    const Result result =
        fails && !isRelease ? Result::Unknown : (core::Driver::simulator().*Member)(args...);
    lock.lock();
    if (result == Result::Success && isRelease)
      --unreleased[name];
    if (result == Result::Success && releasers.contains(name))
      ++unreleased[releasers.at(name)];
    return fails ? Result::Unknown : result;
  }

  static core::Driver driver() {
    core::Driver driver = core::Driver::simulator();
#define CLPTX_WRAP(name, version, parameters)                                                                \
  if (driver.name)                                                                                           \
    driver.name = [](auto... args) { return call<&core::Driver::name>(#name, args...); };
    CLPTX_DRIVER_CALLS(CLPTX_WRAP)
    // The runtime then takes it for a GPU's, and so pools memory.
    driver.clptxSimGetFault = nullptr;
    return driver;
  }
};

const core::CompileResult &compiled() {
  static const core::CompileResult result = core::compile({.source = R"(
    kernel void add(global int *x, int value, local int *unused) { x[get_global_id(0)] += value; }
    kernel void peek(read_only image2d_t picture, global int *x) { x[0] = read_imagei(picture, (int2)(0, 0)).x; }
    kernel void greet() { printf("hello"); })",
                                                           .computeCapability = 90});
  return result;
}

Program loadOn(const Device &device) {
  const std::string_view module = compiled().outputs[0];
  return device.loadFromMemory(compiled().manifest, {&module, 1});
}

// Each of these returns whether all its results were right.

bool useBuffersAndRecordings(const Device &device, const Kernel &add) {
  const Queue queue = device.createQueue();
  bool isRight = true;
  for (const Memory memory : {Memory::Device, Memory::Pinned, Memory::PinnedInPlace}) {
    const auto buffer = device.allocate<int>(4, {.memory = memory});
    queue.fill(buffer, 40);
    const Event start = queue.mark();
    queue.replay(
        queue.record([&](const Queue &recorder) { recorder.launch(add, {{4}}, buffer, 2, LocalMemory{4}); }));
    isRight &= queue.mark().secondsSince(start) >= 0;
    isRight &= buffer.map(Access::ReadOnly)[3] == 42;
  }
  return isRight;
}

bool useSharedMemory(const Device &device, const Kernel &add) {
  bool isRight = true;
  for (const Sharing sharing : {Sharing::Coarse, Sharing::Fine}) {
    SvmPool pool(device, sharing);
    int *value = new (pool.allocate(sizeof(int))) int(1);
    pool.unmap();
    add.launch({{1}}, value, 2, LocalMemory{4});
    pool.map();
    isRight &= *value == 3;
  }
  return isRight;
}

bool useImagesAndStaging(const Device &device, const Kernel &peek) {
  const Image image = device.createImage({.order = ChannelOrder::R, .channelType = ChannelType::Int32});
  image.upload(std::array{7});
  const auto large = device.allocate<char>(core::Staging::worthwhileBytes, {Memory::Pinned});
  const std::vector ones(large.size(), std::byte{1});
  detail::Internals::coreOf(device).staging().upload(large.deviceAddress(), ones.data(), ones.size());
  const auto first = large.as<int>().slice(0, 1);
  peek.launch({{1}}, image, first);
  const std::vector<char> bytes = large.download();
  return bytes.front() == 7 && bytes.back() == 1;
}

bool useTwoQueuesAndProfiling(const Device &device) {
  const Queue first = device.createQueue(), second = device.createQueue();
  const auto buffer = device.allocate<char>(2);
  first.fill(buffer.slice(0, 1), 5);
  second.waitFor(first.mark());
  second.copy(buffer.slice(1, 1), buffer.slice(0, 1));
  core::Queue &queue = detail::Internals::coreOf(second);
  const auto event = std::make_shared<core::Event>(queue.device(), core::Event::Timing::StartAndEnd);
  queue.mark({.event = event});
  event->poll();
  event->wait();
  return event->profile().queued <= event->profile().ended && buffer.download()[1] == 5;
}

bool useTimedLaunches(const Device &device, const Kernel &add) {
  using core::BoundArg;
  const auto buffer = device.upload(std::array{0, 0});
  const core::Kernel &kernel = detail::Internals::coreOf(add);
  const std::array args{BoundArg::ofWord(buffer.deviceAddress()), BoundArg::ofWord(3), BoundArg::ofWord(4)};
  core::Queue &queue = detail::Internals::coreOf(device.queue());
  for (int launch = 0; launch < 2; ++launch) {
    const auto event = std::make_shared<core::Event>(queue.device(), core::Event::Timing::StartAndEnd);
    queue.launch({.event = event}, kernel, core::planLaunch(kernel, {}, args), args);
    event->wait();
  }
  return buffer.download()[0] == 6;
}

bool useBatchesAndForeignStreams(const Device &device, const Kernel &add) {
  const Queue queue = device.createQueue();
  const auto buffer = device.upload(std::array{0, 0});
  for (int value = 1; value <= 2; ++value) {
    queue.launch(add, {{1}}, buffer, value, LocalMemory{4});
    queue.launch(add, {{1}}, buffer, 10, LocalMemory{4});
    queue.finish();
  }
  const Queue wrapper = device.wrapStream(queue.cudaStream());
  wrapper.launch(add, {{1}}, buffer, 100, LocalMemory{4});
  wrapper.finish();
  buffer.deviceAddress();
  add.launch({{1}}, buffer, 1000, LocalMemory{4});
  add.launch({{1}}, buffer, 1000, LocalMemory{4});
  for (const int value : {0, 1})
    device.queue().fill(buffer.slice(1, 1), value);
  device.queue().copy(buffer.slice(1, 1), buffer.slice(0, 1));
  return buffer.download()[1] == 2123;
}

bool useMachineCode(const Device &device) {
  core::Device &core = detail::Internals::coreOf(device);
  const auto program = std::make_shared<core::Program>(core, compiled().manifest, "<variants>");
  program->loadMachineCode({core::assemble(core, compiled().outputs[0]), {}});
  return program->kernel("add")->description().name == "add";
}

/// Touches every part of the runtime that calls the driver.
bool useEverything(const Device &device) {
  const Program program = loadOn(device);
  const Kernel add = program.kernel("add");
  return useBatchesAndForeignStreams(device, add) && useBuffersAndRecordings(device, add) &&
         useSharedMemory(device, add) && useImagesAndStaging(device, program.kernel("peek")) &&
         useTwoQueuesAndProfiling(device) && useTimedLaunches(device, add) && useMachineCode(device);
}

/// Returns how many calls there were.
long failEachCallOf(const std::string &name) {
  const core::Driver driver = Saboteur::driver();
  for (long call = 0; !testing::Test::HasFailure(); ++call) {
    Saboteur::target = name;
    Saboteur::callsUntilFailure = call;
    for (const auto &[maker, releaser] : releasers)
      Saboteur::unreleased[releaser] = 0;
    SCOPED_TRACE("call " + std::to_string(call) + " of " + name + " fails");
    try {
      core::Device device(driver, 0);
      EXPECT_TRUE(useEverything(detail::Internals::makeDevice(device)));
    } catch (const Error &error) {
      EXPECT_LT(Saboteur::callsUntilFailure, 0) << error.what();
      EXPECT_NE(error.driverCode(), 0) << error.what();
    }
    for (const auto &[releaser, count] : Saboteur::unreleased)
      EXPECT_EQ(count, 0) << releaser;
    if (Saboteur::callsUntilFailure >= 0)
      return call;
  }
  return 0;
}

TEST(Driver, FailingEachCallInTurnLeaksNothingAndGivesNoWrongResult) {
  // These come before there is a device, after another failure, or only from the OpenCL driver.
  const std::set<std::string> mayBeUnused = {
      "cuInit",           "cuDriverGetVersion", "cuDeviceGetCount",  "cuGetErrorString",
      "cuCtxSynchronize", "cuDeviceGetUuid",    "cuMemcpyPeerAsync", "cuCtxEnablePeerAccess"};
#define CLPTX_NAME_OF(name, version, parameters) #name,
  setenv("CLPTX_BATCH", "eager", 1);
  // Without its context, nothing of a device can be released.
  for (const std::string name : {CLPTX_DRIVER_CALLS(CLPTX_NAME_OF)})
    if (name != "cuCtxSetCurrent" && !HasFailure()) {
      EXPECT_TRUE(failEachCallOf(name) > 0 || mayBeUnused.contains(name)) << name;
    }
  unsetenv("CLPTX_BATCH");
}

TEST(Driver, ABatchThatFailsInTheBackgroundFailsTheNextCommand) {
  const core::Driver driver = Saboteur::driver();
  Saboteur::target = "cuGraphLaunch";
  Saboteur::callsUntilFailure = 0;
  setenv("CLPTX_BATCH", "eager", 1);
  core::Device core(driver, 0);
  const Device failing = detail::Internals::makeDevice(core);
  const Queue queue = failing.createQueue();
  unsetenv("CLPTX_BATCH");
  const auto buffer = failing.allocate<int>(1);
  const Kernel add = loadOn(failing).kernel("add");
  // An entry's first launch is never gathered.
  for (int launch = 0; launch < 2; ++launch)
    queue.launch(add, {{1}}, buffer, 1, LocalMemory{4});
  const auto hasFailed = [] {
    const std::scoped_lock lock(Saboteur::mutex);
    return Saboteur::callsUntilFailure < 0;
  };
  for (int turn = 0; turn < 5000 && !hasFailed(); ++turn)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  ASSERT_TRUE(hasFailed());
  EXPECT_THROW(std::ignore = queue.mark(), Error);
}

TEST(Driver, TwoDevicesShareEventsButNotMemoryOrKernels) {
  // Never destroyed, like a real one: a queue's thread may still hold it when the test ends.
  static auto &otherCore = *new core::Device(core::Driver::simulator(), 0);
  const Device other = detail::Internals::makeDevice(otherCore);
  const Kernel add = loadOn(device()).kernel("add");
  const auto here = device().upload(std::array{1}), there = other.upload(std::array{0});
  EXPECT_TRUE(
      contains(errorOf([&] { add.launch({{1}}, there, 1, LocalMemory{4}); }), "is on another device"));
  EXPECT_TRUE(contains(errorOf([&] { other.queue().launch(add, {{1}}, here, 1, LocalMemory{4}); }),
                       "are on different devices"));

  std::array<int, 1> between{};
  add.launch({{1}}, here, 41, LocalMemory{4});
  device().queue().copy(between, here);
  const Queue queue = other.createQueue();
  queue.waitFor(device().queue().mark());
  queue.copy(there, between);
  queue.finish();
  EXPECT_EQ(there.download()[0], 42);
}

TEST(Driver, SmallPiecesOfCoarseSharedMemoryShareAGpusLargePages) {
  const core::Driver driver = Saboteur::driver();
  Saboteur::callsUntilFailure = -1;
  long &pages = Saboteur::unreleased["cuMemRelease"] = 0;
  core::Device core(driver, 0);
  const auto queue = core.defaultQueue();
  std::vector<core::Allocation::Pointer> pieces;
  for (int index = 0; index < 3000; ++index) {
    const auto &piece =
        pieces.emplace_back(core::Allocation::createSvm(core, sizeof index, Sharing::Coarse, 1024));
    ASSERT_EQ(piece->address() % 1024, 0);
    std::memcpy(piece->hostView(), &index, sizeof index);
    core::unmap(*queue, {}, piece, 0, sizeof index, Access::WriteOnly);
  }
  EXPECT_EQ(pages, 2);
  pieces.erase(pieces.begin(), pieces.end() - 1);
  EXPECT_EQ(pages, 1);
  int last = 0;
  core::copy(*queue, core::awaited(), core::Place::onHost(core, &last), core::Place::in(pieces[0]),
             {sizeof last, 1, 1});
  EXPECT_EQ(last, 2999);
}

TEST(Driver, AGpusReleasedMemoryIsReusedOnceIdleAndGivenUpWhenNeeded) {
  static bool isBusy = false;
  core::Driver driver = Saboteur::driver();
  Saboteur::callsUntilFailure = -1;
  driver.cuStreamQuery = [](cuda::Stream) { return isBusy ? Result::NotReady : Result::Success; };
  driver.cuEventQuery = [](cuda::Event) { return isBusy ? Result::NotReady : Result::Success; };
  long &held = Saboteur::unreleased["cuMemFree"] = 0;
  core::Device core(driver, 0);
  const Device device = detail::Internals::makeDevice(core);
  const auto blocksAfter = [&](std::size_t bytes) {
    device.queue().fill(device.allocate<char>(bytes), 0);
    return held;
  };

  EXPECT_EQ(blocksAfter(100), 1);
  isBusy = true;
  EXPECT_EQ(blocksAfter(100), 1);
  EXPECT_EQ(blocksAfter(100), 2);
  isBusy = false;
  EXPECT_EQ(blocksAfter(100), 2);
  device.allocate<char>(100).deviceAddress();
  EXPECT_EQ(held, 1);
  for (std::size_t bytes = 1; bytes < 100; ++bytes)
    EXPECT_LE(blocksAfter(bytes), 64);

  device.allocate<char>(200 << 20);
  const auto nearlyAll = device.allocate<char>(device.freeMemory() - (1 << 20));
  EXPECT_EQ(held, 1);
}

TEST(Driver, ALaunchAllocatesNothing) {
  static std::size_t launches = 0;
  core::Driver driver = core::Driver::simulator();
  driver.cuLaunchKernel = [](auto...) { return ++launches, Result::Success; };
  driver.cuLaunchKernelEx = [](auto...) { return ++launches, Result::Success; };
  core::Device core(driver, 0);
  const Device device = detail::Internals::makeDevice(core);
  const Kernel add = loadOn(device).kernel("add");
  const auto buffer = device.allocate<int>(4);

  const std::size_t before = allocationCount;
  if (before == 0)
    GTEST_SKIP() << "a sanitizer has replaced the operator new that counts";
  add.launch({{1000}}, buffer, 1, LocalMemory{4});
  add.launch({{1024}, {64}}, buffer, 1, LocalMemory{4});
  add.launch({{1000, 3}, {64, 2}, {5, 5}}, buffer, 1, LocalMemory{4});
  EXPECT_EQ(allocationCount, before);
  EXPECT_GE(launches, 3);
}

TEST(Driver, EachWayOfNotStartingHasItsOwnMessage) {
  static Result initResult;
  static const char *missing;
  const auto startError = [](Result result, const char *withoutCall) {
    initResult = result;
    missing = withoutCall;
    return errorOf([] {
      core::Driver::start([](const char *name, void **function, int, std::uint64_t, int *) {
        Result (*init)(unsigned) = [](unsigned) { return initResult; };
        *function = std::strcmp(name, missing) == 0 ? nullptr : reinterpret_cast<void *>(init);
        return Result::Success;
      });
    });
  };
  EXPECT_TRUE(contains(startError(Result::NoDevice, ""), "the NVIDIA driver is installed, but finds no GPU"));
  EXPECT_TRUE(contains(startError(Result::StubLibrary, ""), "no NVIDIA driver is installed"));
  EXPECT_TRUE(
      contains(startError(Result::Success, "cuGraphLaunch"), "the NVIDIA driver lacks cuGraphLaunch"));
}

TEST(Driver, TheBestModuleThatLoadsIsTaken) {
  static std::string tried;
  core::Driver driver = core::Driver::simulator();
  driver.clptxSimGetFault = nullptr;
  driver.cuModuleLoadDataEx = [](cuda::Module *, const void *image, auto...) {
    tried += static_cast<const char *>(image) + std::string(" ");
    return Result::UnsupportedPtxVersion;
  };
  core::Device core(driver, 0);
  ASSERT_EQ(core.properties().computeCapability, 90);
  const std::string_view modules[] = {".version 9.9", "ptx90", "ptx100", "cubin80", "cubin90", "fatbin"};
  const std::string error = errorOf([&] {
    detail::Internals::makeDevice(core).loadFromMemory(R"({"format": 1, "kernels": [], "modules": [
        {"path": "a.ptx", "arch": "sm_75"}, {"path": "b.ptx", "arch": "sm_90"}, {"path": "c.ptx", "arch": "sm_100"},
        {"path": "d.cubin", "arch": "sm_80"}, {"path": "e.cubin", "arch": "sm_90"}, {"path": "f.fatbin"}]})",
                                                       modules);
  });
  EXPECT_EQ(tried, "cubin90 fatbin ptx90 .version 9.9 ");
  EXPECT_TRUE(contains(error, "a.ptx is PTX 9.9, too new for this driver"));
}

TEST(Driver, WhatTheHardwareLacksIsRefusedByName) {
  core::Driver driver = core::Driver::simulator();
  driver.clptxSimGetFault = nullptr;
  driver.cuDeviceGetAttribute = [](int *value, cuda::DeviceAttribute which, cuda::Device device) {
    using enum cuda::DeviceAttribute;
    *value = 0;
    const bool isLacking = which == HostNativeAtomicSupported || which == PageableMemoryAccess ||
                           which == VirtualMemoryManagementSupported || which == ConcurrentManagedAccess;
    return isLacking ? Result::Success : core::Driver::simulator().cuDeviceGetAttribute(value, which, device);
  };
  core::Device core(driver, 0);
  const Device device = detail::Internals::makeDevice(core);
  int value = 0;
  EXPECT_TRUE(contains(errorOf([&] { SvmPool(device, Sharing::FineWithAtomics); }), "has no SVM atomics"));
  EXPECT_TRUE(contains(
      errorOf([&] { loadOn(device).kernel("add").launch({{1}}, SystemPointer{&value}, 1, LocalMemory{4}); }),
      "has no system SVM"));
  EXPECT_TRUE(useEverything(device));
}

} // namespace
} // namespace clptx::test
