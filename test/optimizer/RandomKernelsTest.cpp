// Every variant of a random kernel must give the bits that -O0 gives.
#include "KernelGenerator.h"
#include "Settings.h"
#include "runtime/api/Entries.h"
#include "support/TestSupport.h"

#include <algorithm>
#include <map>
#include <random>
#include <regex>

namespace clptx::test {
namespace {

constexpr unsigned kernelsInFile = 10;
/// Otherwise -O0 may differ on a GPU, since LLVM makes a division exact when it moves it out of a loop.
constexpr const char *exactDivision = "-cl-fp32-correctly-rounded-divide-sqrt";

struct Launch {
  Range range;
  int w = 1, h = 1, n = 0;
  std::size_t places = 0;
  bool aliased = false;
  /// Starts each buffer this many elements into its allocation.
  std::size_t shift = 0;
};

Extent extentOf(const std::array<int, 3> &sizes, unsigned dimensions) {
  return dimensions == 1   ? Extent{sizes[0]}
         : dimensions == 2 ? Extent{sizes[0], sizes[1]}
                           : Extent{sizes[0], sizes[1], sizes[2]};
}

enum class Oddity { None, Offset, Any };

Launch randomLaunch(std::mt19937 &random, unsigned dimensions, Oddity oddity) {
  const bool ordinary = oddity != Oddity::Any;
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const std::array<int, 3> mostGlobal[] = {{5000, 1, 1}, {90, 45, 1}, {40, 20, 12}};
  const std::array<int, 3> mostLocal[] = {{256, 1, 1}, {32, 8, 1}, {8, 5, 4}};
  const bool uniform = ordinary || below(2);
  const bool offsets = oddity == Oddity::Offset || (!ordinary && below(2));
  std::array<int, 3> global{1, 1, 1}, local{}, offset{};
  for (unsigned d = 0; d < dimensions; ++d) {
    local[d] = 1 + below(mostLocal[dimensions - 1][d]);
    global[d] = 1 + below(mostGlobal[dimensions - 1][d]);
    if (uniform)
      global[d] = (global[d] + local[d] - 1) / local[d] * local[d];
    offset[d] = offsets ? below(4) : 0;
  }
  Launch launch{{extentOf(global, dimensions), extentOf(local, dimensions), extentOf(offset, dimensions)}};
  launch.w = global[0] + offset[0] + below(3);
  launch.h = global[1] + offset[1] + below(3);
  launch.n = below(8);
  launch.places = std::size_t(launch.w) * launch.h * (global[2] + offset[2]);
  launch.aliased = !ordinary && below(2);
  launch.shift = ordinary ? 0 : below(2);
  return launch;
}

struct Outcome {
  std::string entry;
  std::vector<std::uint32_t> bits;
};

/// Its `bits` are empty if the launch would not run `entry`.
Outcome runEntry(const Kernel &any, const std::string &entry, const Launch &launch) {
  std::minstd_rand random(1); // NOLINT(bugprone-random-generator-seed): every entry gets the same data.
  const auto filled = [&]<class T>(std::size_t count, T step) {
    std::vector<T> host(count + launch.shift);
    for (T &element : host)
      element = static_cast<T>(step * (static_cast<int>(random() % 256) - 128));
    return device().upload(host).slice(launch.shift, count);
  };
  const std::size_t readable = launch.places + (launch.w + 8) * GeneratedKernel::margin;
  const std::size_t owned = launch.places * GeneratedKernel::slots;
  const Buffer<float> a = filled(readable, 1.0F / 129), out = filled(owned, 0.01F),
                      same = filled(owned, 0.03F);
  const Buffer<std::uint8_t> b = filled(readable, std::uint8_t{1});
  const Buffer<std::uint32_t> marks = filled(owned, 77U);
  const Buffer<float> totals = filled(5, 1.0F);
  const float scale = 0.75F;
  const std::array<Argument, 10> arguments{
      a, b, out, launch.aliased ? out : same, marks, totals, launch.w, launch.h, launch.n, scale};

  const Kernel kernel = entry.empty() ? any : detail::preferring(any, entry);
  Outcome outcome{detail::entryFor(kernel, launch.range, arguments), {}};
  if (!entry.empty() && outcome.entry != entry)
    return outcome;
  kernel.launch(launch.range, arguments);
  for (const auto &buffer : {out.as<std::uint32_t>(), same.as<std::uint32_t>(), marks.as<std::uint32_t>(),
                             totals.as<std::uint32_t>()}) {
    const std::vector<std::uint32_t> bits = buffer.download();
    outcome.bits.insert(outcome.bits.end(), bits.begin(), bits.end());
  }
  return outcome;
}

class RandomKernels : public testing::Test {
protected:
  void tryFile(unsigned firstSeed) {
    std::vector<GeneratedKernel> kernels;
    std::string source = generatedPreamble;
    std::vector<std::string> options{"-cl-std=CL3.0", "-w"};
    std::vector<std::string> optimized{"-Rpass", "-mllvm", "-clptx-merge-small"};
    const unsigned file = firstSeed / kernelsInFile;
    for (unsigned seed = firstSeed; seed < firstSeed + kernelsInFile; ++seed) {
      source += kernels.emplace_back(generateKernel(seed)).source;
      if (seed % 7 == 0)
        optimized.push_back("--specialize=" + kernels.back().name + ":n=2,3");
    }
    // Forcing the lanes also merges what the cost model would leave alone.
    if (file % 2)
      optimized.insert(optimized.end(),
                       {"-mllvm", "-clptx-merge-lanes=" + std::to_string(2 << file / 2 % 2), "-mllvm",
                        "-clptx-merge-across=" + std::to_string(1 << file / 4 % 3)});

    // Fusing across statements, -O0 may differ, but the variants must still agree with each other.
    const bool contracts = file % 5 == 4;
    if (contracts || file % 5 == 0)
      options.emplace_back(contracts ? "-ffp-contract=fast" : "-ffp-contract=off");
    if (!contracts)
      options.emplace_back(exactDivision);
    optimized.insert(optimized.end(), options.begin(), options.end());
    options.emplace_back("-O0");
    const Program program = compile(source, optimized);
    const std::optional<Program> reference =
        contracts ? std::nullopt : std::optional(compile(source, options));

    for (const GeneratedKernel &kernel : kernels) {
      SCOPED_TRACE(kernel.source);
      countRemarks(program.buildLog(), kernel.name);
      compareEntries(program.kernel(kernel.name), (reference ? *reference : program).kernel(kernel.name),
                     kernel);
    }
    for (std::size_t at = 0; (at = program.buildLog().find("is now one atomic", at)) != std::string::npos;
         ++at)
      ++fired_["native atomics"];
  }

  void countRemarks(const std::string &log, const std::string &name) {
    const auto count = [&](const char *pass, const std::string &remark) {
      fired_[pass] += log.find(remark) != std::string::npos;
    };
    const std::string variant = "'" + name + "' has a variant for when ";
    count("merge", "each thread of '" + name + "'");
    fired_["tiles"] += std::regex_search(log, std::regex("each thread of '" + name + "' does [0-9]+ x"));
    count("disjoint", variant + "no written");
    count("aligned", variant + "addresses");
    count("32-bit indices", variant + "indices");
  }

  void compareEntries(const Kernel &kernel, const Kernel &reference, const GeneratedKernel &generated) {
    std::mt19937 random(std::stoul(generated.name.substr(4)));
    for (const bool ordinary : {true, false}) {
      Launch launch = randomLaunch(random, generated.dimensions, ordinary ? Oddity::None : Oddity::Any);
      if (ordinary && detail::entriesOf(kernel).front().find("$n_") != std::string::npos)
        launch.n = 3;
      const Outcome expected = runEntry(reference, detail::entriesOf(reference).back(), launch);
      ASSERT_FALSE(expected.bits.empty());
      for (const std::string &entry : detail::entriesOf(kernel)) {
        const Outcome outcome = runEntry(kernel, entry, launch);
        if (outcome.bits.empty())
          continue;
        fired_["fast launches"] += entry.ends_with("$fast");
        fired_["specialised launches"] += entry.find("$n_") != std::string::npos;
        const auto difference = std::ranges::mismatch(outcome.bits, expected.bits).in1;
        ASSERT_TRUE(difference == outcome.bits.end())
            << entry << " differs at word " << difference - outcome.bits.begin() << " with w = " << launch.w
            << ", h = " << launch.h << ", n = " << launch.n << (launch.aliased ? ", aliased" : "");
      }
    }
  }

  std::map<std::string, unsigned> fired_;
};

TEST_F(RandomKernels, EveryVariantAgreesWithTheUnoptimisedKernel) {
  const unsigned count = setting("CLPTX_TEST_KERNELS", 300);
  const unsigned first = setting("CLPTX_TEST_SEED", 0);
  for (unsigned seed = first; seed < first + count && !HasFailure(); seed += kernelsInFile)
    tryFile(seed);

  const std::pair<const char *, unsigned> leastPercent[] = {
      {"merge", 35},          {"tiles", 5},          {"disjoint", 10},      {"aligned", 5},
      {"32-bit indices", 35}, {"native atomics", 5}, {"fast launches", 50}, {"specialised launches", 10}};
  for (const auto &[pass, percent] : leastPercent) {
    std::printf("%s: %u in %u kernels\n", pass, fired_[pass], count);
    EXPECT_GE(100 * fired_[pass], percent * count) << pass << " fired too seldom to be tested";
  }
}

TEST_F(RandomKernels, ResultsStayTheSameWhileTheRuntimeSwitchesVariants) {
  const unsigned count = setting("CLPTX_TEST_KERNELS", 300) / 10,
                 first = setting("CLPTX_TEST_SEED", 0) + 500'000;
  const std::string before = std::getenv("CLPTX_ADAPT");
  for (unsigned seed = first; seed < first + count && !HasFailure(); ++seed) {
    const GeneratedKernel generated = generateKernel(seed);
    SCOPED_TRACE(generated.source);
    const std::string source = generatedPreamble + generated.source;
    const Kernel reference =
        compile(source, {"-cl-std=CL3.0", "-w", exactDivision, "-O0"}).kernel(generated.name);
    setenv("CLPTX_ADAPT", "eager", 1);
    const Kernel learning =
        compile(source, {"-cl-std=CL3.0", "-w", exactDivision, "-mllvm", "-clptx-merge-small"})
            .kernel(generated.name);
    setenv("CLPTX_ADAPT", before.c_str(), 1);
    std::mt19937 random(seed);
    for (const Oddity oddity : {Oddity::None, Oddity::Offset, Oddity::Any}) {
      const Launch launch = randomLaunch(random, generated.dimensions, oddity);
      const std::vector<std::uint32_t> expected = runEntry(reference, "", launch).bits;
      // Each candidate gets a turn before any gets a second.
      for (int turn = 0; turn < 7; ++turn)
        ASSERT_TRUE(runEntry(learning, "", launch).bits == expected)
            << "turn " << turn << " of launch " << static_cast<int>(oddity);
    }
  }
}

} // namespace
} // namespace clptx::test
