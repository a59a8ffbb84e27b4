// What reaches the driver when launches are gathered, and what CUDA code beside the runtime can rely on.
#include "abi/Overlap.h"
#include "runtime/api/Internals.h"
#include "runtime/core/queue/Queue.h"
#include "support/TestSupport.h"

#include <cstdlib>
#include <sys/wait.h>
#include <thread>

namespace clptx::test {
namespace {

using cuda::Result;
using detail::Internals;

constexpr const char *source = R"(
  kernel void step(global uint *x, uint n) { *x = *x * 3 + n; }
  kernel void churn(global uint *x, uint rounds) {
    uint state = *x;
    for (uint round = 0; round < rounds; ++round)
      state = state * state + 12345;
    *x = state;
  })";

/// A device of its own over the real driver, whose calls it counts.
class Batching : public testing::Test {
protected:
  static inline std::atomic<int> kernels, graphs, updates, roots, queries, copies;
  static inline std::atomic<bool> refusesGraphs, refusesLaunches;

  static const core::Driver &real() { return Internals::coreOf(test::device()).driver(); }

  static core::Driver countingDriver() {
    core::Driver driver = real();
    driver.cuLaunchKernel = [](auto... args) {
      return refusesLaunches ? Result::LaunchOutOfResources : (++kernels, real().cuLaunchKernel(args...));
    };
    driver.cuLaunchKernelEx = [](auto... args) {
      return refusesLaunches ? Result::LaunchOutOfResources : (++kernels, real().cuLaunchKernelEx(args...));
    };
    driver.cuGraphLaunch = [](auto... args) { return ++graphs, real().cuGraphLaunch(args...); };
    driver.cuGraphCreate = [](auto... args) {
      return refusesGraphs ? Result::OutOfMemory : real().cuGraphCreate(args...);
    };
    driver.cuGraphAddKernelNode = [](auto... args) { return ++roots, real().cuGraphAddKernelNode(args...); };
    driver.cuGraphAddDependencies = [](auto... args) {
      return --roots, real().cuGraphAddDependencies(args...);
    };
    driver.cuGraphExecKernelNodeSetParams = [](auto... args) {
      return ++updates, real().cuGraphExecKernelNodeSetParams(args...);
    };
    driver.cuStreamQuery = [](auto... args) { return ++queries, real().cuStreamQuery(args...); };
    driver.cuMemcpyHtoDAsync = [](auto... args) { return ++copies, real().cuMemcpyHtoDAsync(args...); };
    driver.cuMemcpyDtoHAsync = [](auto... args) { return ++copies, real().cuMemcpyDtoHAsync(args...); };
    return driver;
  }

  void open(const char *batching) {
    x_ = {};
    step_.reset();
    program_.reset();
    device_.reset();
    setenv("CLPTX_BATCH", batching, 1);
    core_.emplace(driver_, 0);
    device_.emplace(Internals::makeDevice(*core_));
    program_.emplace(device_->build(source));
    step_.emplace(program_->kernel("step"));
    x_ = zero();
    step_->launch({{1}}, x_, 0U);
    device_->queue().finish();
    kernels = graphs = updates = roots = queries = copies = 0;
  }

  ~Batching() override {
    unsetenv("CLPTX_BATCH");
    refusesGraphs = refusesLaunches = false;
  }

  Buffer<unsigned> zero() const { return device_->upload(std::array{0U}); }

  /// Returns what x should then hold.
  unsigned takeSteps(unsigned count, unsigned stride) const {
    unsigned expected = 0;
    for (unsigned index = 0; index < count; ++index) {
      step_->launch({{1}}, x_, 1 + index * stride);
      expected = expected * 3 + 1 + index * stride;
    }
    return expected;
  }

  static unsigned manyRounds() { return test::device().isSimulator() ? 2'000'000 : 40'000'000; }

  core::Driver driver_ = countingDriver();
  std::optional<core::Device> core_;
  std::optional<Device> device_;
  std::optional<Program> program_;
  std::optional<Kernel> step_;
  Buffer<unsigned> x_;
};

TEST_F(Batching, ABurstBecomesGraphsByItself) {
  open("on");
  const unsigned expected = takeSteps(5000, 7);
  EXPECT_EQ(x_.download()[0], expected);
  if (graphs == 0 && std::getenv("ASAN_OPTIONS"))
    GTEST_SKIP() << "launches come too slowly under a sanitizer";
  EXPECT_GT(graphs, 0);
}

TEST_F(Batching, ASequenceThatNeverRepeatsIsBatchedToo) {
  open("on");
  const Kernel other =
      device_->build("kernel void other(global uint *x, uint n) { *x = *x * 5 + n; }").kernel("other");
  unsigned expected = 0;
  for (unsigned index = 0; index < 5000; ++index) {
    const bool isOther = std::hash<std::string>()(std::to_string(index)) % 2 == 0;
    (isOther ? other : *step_).launch({{1}}, x_, index);
    expected = expected * (isOther ? 5 : 3) + index;
  }
  EXPECT_EQ(x_.download()[0], expected);
  if (graphs == 0 && std::getenv("ASAN_OPTIONS"))
    GTEST_SKIP() << "launches come too slowly under a sanitizer";
  EXPECT_GT(graphs, 0);
}

TEST_F(Batching, OnlyArgumentsThatChangedAreUpdated) {
  open("eager");
  const unsigned expected = takeSteps(480, 0);
  EXPECT_EQ(x_.download()[0], expected);
  EXPECT_EQ(kernels, 0);
  EXPECT_EQ(updates, 0);
}

// Each multiprocessor caches what others are still to write, and the next launch reads it as unchanging.
TEST_F(Batching, AnOverlappedLaunchSeesNothingStale) {
  for (const char *batching : {"eager", "on"}) {
    open(batching);
    const Kernel pass = device_
                            ->build(R"(
      kernel void pass(global uint *to, global const uint *restrict from, global uint *wrong, uint round, uint far) {
        uint i = get_global_id(0), other = (i + far) % get_global_size(0), old = to[other];
        if (from[other] != round || old > round + 1)
          atomic_inc(wrong);
        if (get_group_id(0) % 3 == 0) {
          #pragma unroll
          for (int delay = 0; delay < 60; ++delay)
            old = old * old + 1;
        }
        to[i] = round + 1 + (old == round && far == 0);
      })")
                            .kernel("pass");
    ASSERT_EQ(Internals::coreOf(pass).entries().back().origin.waitsItself,
              core_->properties().overlapsLaunches);
    const unsigned count = test::device().isSimulator() ? 128 : 128 * 64,
                   rounds = test::device().isSimulator() ? 50 : 20'000;
    const std::array buffers{device_->upload(std::vector<unsigned>(count)),
                             device_->upload(std::vector<unsigned>(count))};
    for (unsigned round = 0; round < rounds; ++round)
      pass.launch({{count}, {64}}, buffers[~round & 1], buffers[round & 1], x_, round,
                  64 * (1 + round / 8 % 5));
    EXPECT_EQ(x_.download()[0], 0);
    EXPECT_EQ(buffers[0].download().back(), rounds);
  }
}

TEST_F(Batching, ATimedLaunchIsOneSubmission) {
  open("on");
  core::Queue &queue = Internals::coreOf(device_->queue());
  const core::Kernel &step = Internals::coreOf(*step_);
  unsigned expected = 0;
  std::uint64_t lastEnd = 0;
  for (unsigned index = 0; index < 5; ++index) {
    const auto event = std::make_shared<core::Event>(*core_, core::Event::Timing::StartAndEnd);
    const std::array args{core::BoundArg::ofWord(x_.deviceAddress()), core::BoundArg::ofWord(index)};
    core::LaunchPlan plan = core::planLaunch(step, {.dimensions = 1, .global = {1, 1, 1}}, args);
    plan.isFixed = true;
    queue.launch({.event = event}, step, plan, args);
    expected = expected * 3 + index;
    event->wait();
    EXPECT_GT(event->profile().ended, event->profile().started);
    EXPECT_GT(event->profile().started, std::exchange(lastEnd, event->profile().ended));
  }
  EXPECT_EQ(graphs, 5);
  EXPECT_EQ(kernels, 0);
  EXPECT_EQ(x_.download()[0], expected);
}

TEST_F(Batching, OffMeansOneCallForEachLaunch) {
  open("off");
  takeSteps(500, 1);
  EXPECT_EQ(kernels, 500);
  EXPECT_EQ(graphs, 0);
  setenv("CLPTX_BATCH", "maybe", 1);
  EXPECT_TRUE(contains(errorOf([&] { device_->createQueue(); }), "CLPTX_BATCH is 'maybe'"));
}

TEST_F(Batching, NothingStaysPendingInAProgramThatNeverWaits) {
  open("eager");
  takeSteps(1, 1);
  for (int turn = 0; graphs == 0 && turn < 5000; ++turn)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_EQ(graphs, 1);
}

TEST_F(Batching, LaunchesThatShareNoWrittenMemoryRunSideBySide) {
  open("eager");
  if (!core_->properties().overlapsLaunches)
    GTEST_SKIP() << "the count of roots needs the edges of sm_90";
  const auto both = device_->upload(std::array{0U, 0U});
  const auto first = both.slice(0, 1), second = both.slice(1, 1);
  // The stream's thread may cut a batch short, so there are many tries.
  for (int attempt = 0; attempt < 1000 && roots <= graphs; ++attempt) {
    device_->queue().fill(both, 0U);
    device_->queue().finish();
    roots = graphs = 0;
    for (unsigned index = 0; index < 10; ++index)
      step_->launch({{1}}, index % 2 ? first : second, index);
    device_->queue().finish();
  }
  EXPECT_EQ(roots, 2);
  EXPECT_EQ(both.download(), (std::vector{237U, 116U}));
}

TEST_F(Batching, ARoundTripNeedsNoCopyFromTheDriver) {
  open("eager");
  for (unsigned trip = 0; trip < 50; ++trip) {
    x_.upload(std::array{trip});
    step_->launch({{1}}, x_, 1U);
    ASSERT_EQ(x_.download()[0], 3 * trip + 1);
  }
  EXPECT_EQ(copies, 0);
}

TEST_F(Batching, ABlockingWriteIsSeenByAnotherQueueAtOnce) {
  open("eager");
  const Queue other = device_->createQueue();
  x_.upload(std::array{5U});
  other.launch(*step_, {{1}}, x_, 1U);
  other.finish();
  EXPECT_EQ(x_.download()[0], 16);
}

TEST_F(Batching, WithoutGraphsTheLaunchesStillRunAndAFailureIsNotLost) {
  open("eager");
  refusesGraphs = true;
  const unsigned expected = takeSteps(100, 1);
  EXPECT_EQ(x_.download()[0], expected);
  refusesLaunches = true;
  takeSteps(1, 1);
  EXPECT_TRUE(contains(errorOf([&] { device_->queue().finish(); }), "cannot launch step"));
  refusesLaunches = false;
  EXPECT_EQ(x_.download()[0], expected);
}

TEST_F(Batching, CudaCodeFindsEveryLaunchInTheDriver) {
  open("eager");
  takeSteps(3, 1);
  x_.deviceAddress();
  EXPECT_GE(graphs, 1);
  takeSteps(3, 1);
  EXPECT_EQ(kernels, 3);
  device_->queue().cudaStream();
  x_ = zero();
  takeSteps(3, 1);
  EXPECT_EQ(kernels, 6);
}

TEST_F(Batching, AnotherThreadsWaitDoesNotCoverACallThatIsStillBeingMade) {
  open("on");
  const core::Device::Scope scope(*core_);
  core::Stream stream(*core_, core::Batching::Off);
  {
    const core::Stream::Handle handle = stream.handle();
    stream.wait();
  }
  queries = 0;
  stream.wait();
  EXPECT_GT(queries, 0);
}

TEST_F(Batching, AReleaseDoesNotWaitForTheDevice) {
  open("on");
  std::optional<Event> done;
  {
    const Program program = device_->build(source);
    const auto pinned = device_->upload(std::array{0U}, {.memory = Memory::Pinned});
    const Image image = device_->createImage({});
    program.kernel("churn").launch({{1}}, pinned, manyRounds());
    done = device_->queue().mark();
  }
  EXPECT_FALSE(done->isComplete());
  done->wait();
}

TEST_F(Batching, AStreamThatItsOwnerCapturesIsLeftAlone) {
  open("on");
  cuda::Stream stream = nullptr;
  cuda::Graph graph = nullptr;
  cuda::GraphExec executable = nullptr;
  const auto asOwner = [&](auto call) {
    const core::Device::Scope scope(*core_);
    cuda::CaptureMode mode = cuda::CaptureMode::Global;
    real().cuThreadExchangeStreamCaptureMode(&mode);
    EXPECT_EQ(call(), Result::Success);
  };
  asOwner([&] { return real().cuStreamCreate(&stream, cuda::streamNonBlocking); });
  {
    const Queue wrapper = device_->wrapStream(reinterpret_cast<CUstream_st *>(stream));
    auto used = zero(), pinned = device_->allocate<unsigned>(1, {.memory = Memory::Pinned});
    wrapper.launch(*step_, {{1}}, used, 1U);
    asOwner([&] { return real().cuStreamBeginCapture(stream, cuda::CaptureMode::Global); });
    queries = 0;
    wrapper.launch(*step_, {{1}}, x_, 7U);
    used = {};
    pinned = {};
    EXPECT_EQ(queries, 0);
    asOwner([&] { return real().cuStreamEndCapture(stream, &graph); });
    EXPECT_EQ(x_.download()[0], 0);
    asOwner([&] { return real().cuGraphInstantiateWithFlags(&executable, graph, 0); });
    asOwner([&] { return real().cuGraphLaunch(executable, stream); });
    wrapper.finish();
  }
  EXPECT_EQ(x_.download()[0], 7);
  asOwner([&] {
    return real().cuGraphExecDestroy(executable), real().cuGraphDestroy(graph),
           real().cuStreamDestroy(stream);
  });
}

TEST_F(Batching, ALaunchOnCudasOwnMemoryAndStreamIsOneDriverCall) {
  static std::atomic<int> records;
  driver_.cuEventRecord = [](auto... args) { return ++records, real().cuEventRecord(args...); };
  open("on");
  const Queue wrapper = device_->wrapStream(device_->queue().cudaStream());
  const std::uint64_t address = x_.deviceAddress();
  records = queries = 0;
  for (unsigned turn = 0; turn < 3; ++turn)
    wrapper.launch(*step_, {{1}}, device_->wrap<unsigned>(address, 1), 1U);
  EXPECT_EQ(kernels, 3);
  EXPECT_EQ(records + queries, 0);
  EXPECT_EQ(x_.download()[0], 13);
}

TEST_F(Batching, AThreadThatHadNoContextIsLeftWithNone) {
  open("on");
  std::jthread([&] {
    x_.download();
    cuda::Context context = nullptr;
    EXPECT_EQ(real().cuCtxGetCurrent(&context), Result::Success);
    EXPECT_EQ(context, nullptr);
  });
}

TEST_F(Batching, AForkedChildGetsAnError) {
  open("eager");
  takeSteps(3, 1);
  const Event event = device_->queue().mark();
  const pid_t child = fork();
  if (child == 0) {
    alarm(10);
    bool isRefused = true;
    for (const std::string &error : {errorOf([&] { takeSteps(1, 1); }), errorOf([&] { x_.download(); }),
                                     errorOf([&] { event.wait(); }), errorOf([&] { zero(); })})
      isRefused &= static_cast<bool>(contains(error, "this process was forked"));
    _exit(!isRefused);
  }
  int status = 1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(Batching, PrintfOutputThatDoesNotFitIsReported) {
  driver_.cuCtxGetLimit = [](std::size_t *value, cuda::Limit) { return *value = 1024, Result::Success; };
  open("on");
  const Kernel kernel = device_->build(R"(kernel void k() { printf("%s", ""); })").kernel("k");
  const auto warningAfter = [&](std::size_t calls) {
    testing::internal::CaptureStderr();
    kernel.launch({{calls}});
    device_->queue().finish();
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_EQ(warningAfter(4), "");
  EXPECT_TRUE(contains(warningAfter(5), "printf needed 1280 bytes of a buffer that has 1024 bytes"));
  EXPECT_EQ(warningAfter(4), "");
}

TEST(Pace, HoldsBackOnlyWhatAProgramWillNotMiss) {
  core::Pace pace;
  std::uint64_t now = 0;
  const auto enqueue = [&](int count, std::uint64_t gap = 500) {
    for (; count > 0; --count) {
      pace.beginCommand(now += gap);
      pace.endCommand(now += 500);
    }
    return pace.isBrisk();
  };
  const auto roundTrips = [&](int count, std::uint64_t gap, std::uint64_t wait) {
    for (; count > 0; --count, now += wait) {
      enqueue(1);
      pace.noteWait(now += gap, wait);
    }
    return pace.isBrisk();
  };
  EXPECT_FALSE(enqueue(100, 20'000));
  EXPECT_TRUE(enqueue(10));
  EXPECT_FALSE(roundTrips(10, 20'000, 5000));
  EXPECT_FALSE(roundTrips(10, 100, 20'000'000));
  EXPECT_TRUE(roundTrips(4, 100, 5000));
  pace.noteStall();
  EXPECT_FALSE(roundTrips(4, 100, 5000));
  EXPECT_TRUE(roundTrips(4, 100, 5000));
}

TEST(Overlap, OnlyEntriesThatAreSureToBeShortWait) {
  const std::string others = "\n// .entry {\n.func f() {}\n.entry loops() { again: @%p bra.uni again; "
                             "}\n.entry calls() { call.uni f; }\n";
  const OverlappingModule module = withOverlap(
      ".version 6.3\n.target sm_75" + others + ".entry k() .maxntid 8 { { bra end; } end: ret; }", 528);
  EXPECT_TRUE(
      module.ptx.starts_with(".version 7.8\n.target sm_90" + others + ".entry k() .maxntid 8 { { .reg"));
  EXPECT_TRUE(module.ptx.ends_with(", 528; @%isSmall griddepcontrol.wait; @%isSmall "
                                   "griddepcontrol.launch_dependents; } { bra end; } end: ret; }"));
  EXPECT_EQ(module.entries, std::set<std::string>{"k"});
  EXPECT_TRUE(withOverlap(".version 8.10\n.target sm_100a .entry k() {}", 528)
                  .ptx.starts_with(".version 8.10\n.target sm_100a"));
  EXPECT_EQ(withOverlap(".version 6.0\n.target sm_61 .entry k() {}", 528).ptx,
            ".version 6.0\n.target sm_61 .entry k() {}");
}

} // namespace
} // namespace clptx::test
