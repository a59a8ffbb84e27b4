// Every variant of a random kernel with barriers or long loops must give the bits that -O0 gives.
#include "GroupKernelGenerator.h"
#include "Settings.h"
#include "runtime/api/Entries.h"
#include "support/TestSupport.h"

#include <map>
#include <random>

namespace clptx::test {
namespace {

constexpr unsigned kernelsInFile = 10;
constexpr const char *preamble =
    "__attribute__((noinline)) uint scramble(uint v) { return v * 2654435761u ^ v >> 7; }\n";

std::array<int, 3> globalSizeOf(const GroupKernel &kernel) {
  return {kernel.local[0] * kernel.groups[0], kernel.local[1] * kernel.groups[1],
          kernel.local[2] * kernel.groups[2]};
}

std::string specialization(const GroupKernel &kernel, const std::string &query,
                           const std::array<int, 3> &size) {
  return "--specialize=" + kernel.name + ":" + query + "=" + std::to_string(size[0]) + "x" +
         std::to_string(size[1]) + "x" + std::to_string(size[2]);
}

class RandomGroups : public testing::Test {
protected:
  /// Runs `entry`, or without one whatever the runtime picks.
  std::vector<std::uint32_t> run(const Kernel &any, const std::string &entry, const GroupKernel &generated) {
    const auto [width, height, depth] = globalSizeOf(generated);
    const auto [x, y, z] = generated.local;
    const Range range{{width, height, depth}, {x, y, z}};
    const auto out = device().upload(
        std::vector<std::uint32_t>(std::size_t{2} * width * height * depth + generated.spare, 5));
    const auto totals =
        device().upload(std::vector<std::uint32_t>(GroupKernel::totals, GroupKernel::firstTotal));
    const LocalMemory words{sizeof(std::uint32_t) * x * y * z};
    const std::array<Argument, 6> arguments{in_, out, totals, words, words, generated.n};
    const Kernel kernel = entry.empty() ? any : detail::preferring(any, entry);
    if (!entry.empty()) {
      EXPECT_EQ(detail::entryFor(kernel, range, arguments), entry);
    }
    kernel.launch(range, arguments);
    std::vector<std::uint32_t> bits = out.download();
    for (const std::uint32_t total : totals.download())
      bits.push_back(total);
    return bits;
  }

  void tryFile(unsigned firstSeed) {
    std::vector<GroupKernel> kernels;
    std::string source = preamble;
    std::vector<std::string> options{"-cl-std=CL3.0", "-w", "-mllvm", "-clptx-merge-small",
                                     "-Rpass=shuffle|combine|pad|launch|load|alternate"};
    options.insert(options.end(),
                   {"-mllvm", "-clptx-team-size=" + std::to_string(2 << firstSeed / kernelsInFile % 5)});
    for (unsigned seed = firstSeed; seed < firstSeed + kernelsInFile; ++seed) {
      const GroupKernel &kernel = kernels.emplace_back(generateGroupKernel(seed));
      source += kernel.source;
      options.push_back(specialization(kernel, "get_global_size", globalSizeOf(kernel)));
      if (!kernel.requiresLocalSize)
        options.push_back(specialization(kernel, "get_local_size", kernel.local));
    }
    const Program program = compile(source, options),
                  reference = compile(source, {"-cl-std=CL3.0", "-w", "-O0"});
    for (auto &[remark, count] : remarked_)
      for (std::size_t at = 0; (at = program.buildLog().find(remark, at)) != std::string::npos; ++at)
        ++count;
    for (const GroupKernel &generated : kernels) {
      SCOPED_TRACE(generated.source);
      const Kernel kernel = program.kernel(generated.name);
      const std::vector<std::uint32_t> expected = run(reference.kernel(generated.name), "", generated);
      for (const std::string &entry : detail::entriesOf(kernel))
        for (auto &[suffix, count] : fired_)
          if (entry.find("$global_") != std::string::npos && entry.find(suffix) != std::string::npos) {
            ++count;
            ASSERT_TRUE(run(kernel, entry, generated) == expected) << entry << " with n = " << generated.n;
          }
    }
  }

  static Buffer<float> randomInput() {
    std::minstd_rand random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
    std::vector<float> host(GroupKernel::readable);
    for (float &number : host)
      number = static_cast<float>(random() % 2001) / 333 - 3;
    return device().upload(host);
  }

  Buffer<float> in_ = randomInput();
  std::map<std::string, unsigned> fired_{{"$items_", 0}, {"$groups_", 0},  {"$team_", 0},
                                         {"$ahead", 0},  {"$gathered", 0}, {"$fast", 0},
                                         {"$early", 0},  {"$async", 0},    {"$search", 0}};
  /// Of the rewrites that make no entry of their own.
  std::map<std::string, unsigned> remarked_{{"is padded", 0},
                                            {"by shuffles", 0},
                                            {"one for its warp", 0},
                                            {"fewer accesses", 0},
                                            {"before its first barrier", 0},
                                            {"blocks backwards", 0},
                                            {"not set yet", 0}};
};

TEST_F(RandomGroups, EveryVariantAgreesWithTheUnoptimisedKernel) {
  const unsigned count = setting("CLPTX_TEST_KERNELS", 300) / 5, first = setting("CLPTX_TEST_SEED", 0);
  for (unsigned seed = first; seed < first + count && !HasFailure(); seed += kernelsInFile)
    tryFile(seed);
  const std::pair<const char *, unsigned> leastPercent[] = {{"$items_", 40},
                                                            {"$groups_", 5},
                                                            {"$team_", 8},
                                                            {"$ahead", 1},
                                                            {"$gathered", 3},
                                                            {"$early", 5},
                                                            {"$async", 1},
                                                            {"is padded", 1},
                                                            {"by shuffles", 6},
                                                            {"one for its warp", 1},
                                                            {"$search", 2},
                                                            {"fewer accesses", 1},
                                                            {"before its first barrier", 10},
                                                            {"blocks backwards", 40},
                                                            {"not set yet", 1}};
  fired_.merge(remarked_);
  // A few kernels from other seeds may by chance lack a rare kind.
  const bool isSample = count < 500 && (first != 0 || count < 60);
  for (const auto &[suffix, percent] : leastPercent) {
    std::printf("%s: %u in %u kernels\n", suffix, fired_[suffix], count);
    EXPECT_GE(100 * fired_[suffix], isSample ? 0 : percent * count)
        << suffix << " was made too seldom to be tested";
  }
}

// Only a wish makes the second candidates.
TEST_F(RandomGroups, ResultsStayTheSameWhileTheRuntimeSwitchesVariants) {
  const unsigned count = setting("CLPTX_TEST_KERNELS", 300) / 30,
                 first = setting("CLPTX_TEST_SEED", 0) + 500'000;
  const std::string before = std::getenv("CLPTX_ADAPT");
  for (unsigned seed = first; seed < first + count && !HasFailure(); ++seed) {
    const GroupKernel generated = generateGroupKernel(seed);
    SCOPED_TRACE(generated.source);
    const std::string source = preamble + generated.source;
    const std::vector<std::uint32_t> expected =
        run(compile(source, {"-cl-std=CL3.0", "-w", "-O0"}).kernel(generated.name), "", generated);
    setenv("CLPTX_ADAPT", "eager", 1);
    const Kernel learning =
        compile(source, {"-cl-std=CL3.0", "-w", "-mllvm", "-clptx-merge-small"}).kernel(generated.name);
    setenv("CLPTX_ADAPT", before.c_str(), 1);
    for (int turn = 0; turn < 8; ++turn)
      ASSERT_TRUE(run(learning, "", generated) == expected) << "turn " << turn;
  }
}

} // namespace
} // namespace clptx::test
