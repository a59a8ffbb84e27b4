#include "support/TestSupport.h"

#include <chrono>
#include <ctime>
#include <optional>
#include <thread>

namespace clptx::test {
namespace {

constexpr const char *source = R"(
  kernel void step(global uint *x, uint digit) { *x = *x * 10 + digit; }
  kernel void churn(global uint *x, uint rounds) {
    uint state = *x;
    for (uint round = 0; round < rounds; ++round)
      state = state * state + 12345;
    *x = state;
  })";

const Program &program() {
  static const Program compiled = compile(source);
  return compiled;
}

Buffer<unsigned> zero() { return device().upload(std::array{0U}); }

/// Long enough to still be running when the host moves on.
unsigned manyRounds() { return device().isSimulator() ? 200'000 : 4'000'000; }

unsigned churned(unsigned rounds) {
  unsigned state = 0;
  while (rounds-- > 0)
    state = state * state + 12345;
  return state;
}

TEST(Queue, AHostEventHoldsCommandsBackInOrder) {
  const Queue queue = device().createQueue(), follower = device().createQueue();
  const Kernel step = program().kernel("step");
  const auto x = zero();
  const HostEvent gate;
  std::array<unsigned, 1> input{}, output{};

  queue.waitFor(gate);
  queue.copy(x, input);
  for (unsigned digit = 2; digit <= 3; ++digit)
    queue.launch(step, {{1}}, x, digit);
  const Event done = queue.mark();
  follower.waitFor(done);
  follower.launch(step, {{1}}, x, 4U);
  follower.copy(output, x);

  EXPECT_EQ(x.download()[0], 0);
  EXPECT_FALSE(done.isComplete());
  input[0] = 1;
  gate.complete();
  follower.finish();
  EXPECT_TRUE(done.isComplete());
  EXPECT_EQ(output[0], 1234);
}

TEST(Queue, AnEventOrdersTwoQueuesAndTimesTheWork) {
  const Queue first = device().createQueue(), second = device().createQueue();
  const Kernel churn = program().kernel("churn"), step = program().kernel("step");
  const auto x = zero();
  const auto hostStart = std::chrono::steady_clock::now();
  const Event start = first.mark();
  first.launch(churn, {{1}}, x, manyRounds());
  const Event end = first.mark();
  second.waitFor(end);
  second.launch(step, {{1}}, x, 7U);
  second.finish();
  const std::chrono::duration<double> hostTime = std::chrono::steady_clock::now() - hostStart;
  EXPECT_EQ(x.download()[0], churned(manyRounds()) * 10 + 7);
  EXPECT_GT(end.secondsSince(start), 1e-4);
  EXPECT_LE(end.secondsSince(start), hostTime.count());
}

TEST(Queue, ALongWaitSleeps) {
  const auto threadSeconds = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  const auto x = zero();
  program().kernel("churn").launch({{1}}, x, manyRounds() * (device().isSimulator() ? 16 : 96));
  const auto start = std::chrono::steady_clock::now();
  const double busyBefore = threadSeconds();
  device().queue().finish();
  EXPECT_LT(threadSeconds() - busyBefore,
            0.3 * std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

TEST(Queue, EverythingMayBeReleasedWithWorkInFlight) {
  const auto result = zero();
  for (const bool isHeld : {false, true}) {
    std::optional<HostEvent> gate(std::in_place);
    std::optional<Event> done;
    {
      const Queue queue = device().createQueue();
      const Program temporary = compile(source);
      const auto x = zero();
      if (isHeld)
        queue.waitFor(*gate);
      queue.launch(temporary.kernel("churn"), {{1}}, x, manyRounds() + isHeld);
      queue.copy(result, x);
      done = queue.mark();
    }
    gate.reset();
    done->wait();
    EXPECT_EQ(result.download()[0], churned(manyRounds() + isHeld));
  }
}

TEST(Queue, ANewBufferIsNotOneThatAKernelStillWrites) {
  const Queue busy = device().createQueue();
  busy.launch(program().kernel("churn"), {{1}}, zero(), manyRounds());
  const auto fresh = zero();
  busy.finish();
  EXPECT_EQ(fresh.download()[0], 0);
}

TEST(Queue, ARecordingRunsOnlyWhenReplayedAndOutlivesWhatItUses) {
  const Queue queue = device().queue();
  const auto x = zero();
  const Recording recording = queue.record([&](const Queue &recorder) {
    const Kernel step = compile(source).kernel("step");
    recorder.launch(step, {{1}}, zero(), 9U);
    recorder.launch(step, {{1}}, x, 1U);
    recorder.launch(step, {{1}}, x, 2U);
  });
  EXPECT_EQ(x.download()[0], 0);
  queue.replay(recording);
  queue.replay(recording);
  EXPECT_EQ(x.download()[0], 1212);
  EXPECT_EQ(errorOf([&] { queue.record([&](const Queue &recorder) { recorder.fill(x, 0); }); }),
            "only launches can be recorded");
}

TEST(Queue, ARawStreamCanBeWrapped) {
  const Queue owner = device().createQueue(), wrapper = device().wrapStream(owner.cudaStream());
  const auto x = zero();
  owner.launch(program().kernel("churn"), {{1}}, x, manyRounds());
  wrapper.launch(program().kernel("step"), {{1}}, x, 3U);
  owner.finish();
  EXPECT_EQ(x.download()[0], churned(manyRounds()) * 10 + 3);
}

TEST(Queue, ThreadsShareKernelsAndQueues) {
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (unsigned index = 0; index < 8; ++index) {
    threads.emplace_back([index] {
      const Queue queue = index % 2 ? device().queue() : device().createQueue();
      for (unsigned round = 0; round < 25; ++round) {
        const auto x = device().upload(std::array{index});
        std::array<unsigned, 1> result{};
        queue.launch(program().kernel("step"), {{1}}, x, round);
        queue.copy(result, x);
        queue.finish();
        ASSERT_EQ(result[0], index * 10 + round);
      }
    });
  }
}

} // namespace
} // namespace clptx::test
