// The runtime that learns, seen from outside: each case runs this program again, with settings of its own.
#include "support/TestSupport.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>
#include <thread>

namespace clptx::test {
namespace {

namespace fs = std::filesystem;

constexpr const char *source = R"(
  kernel void window(global const int *in, global int *out, int width, int step) {
    int sum = step;
    for (int k = 0; k < width; ++k)
      for (int row = 0; row < 8; ++row)
        sum += in[get_global_id(0) + k + 64 * row] & (row == 0 ? 1 : step >> 30);
    out[get_global_id(0)] = sum;
  }
  global int calls;
  kernel void count(global int *out) { out[get_global_id(0)] = atomic_inc(&calls); })";

/// Large enough on any device to be worth a variant.
constexpr int items = 1 << 13;

class Workload {
public:
  void launch(int width, std::size_t offset = 0) {
    program_.kernel("window").launch({.global = {items}, .offset = {offset}}, in_, out_, width, ++step_);
    ASSERT_EQ(out_.download()[offset + items - 1], width + step_);
  }
  const Program &program() const { return program_; }

private:
  Program program_ = compile(source, {"-cl-std=CL2.0"});
  Buffer<int> in_ = device().upload(std::vector<int>(2 * items, 1)), out_ = device().allocate<int>(2 * items);
  int step_ = 0;
};

// What the child processes do.
TEST(DISABLED_Child, LaunchesOnce) { Workload().launch(60); }

TEST(DISABLED_Child, LaunchesAlike) {
  Workload workload;
  for (int launch = 0; launch < 12; ++launch)
    workload.launch(3);
}

TEST(DISABLED_Child, ChangesTheWidth) {
  Workload workload;
  for (int width = 1; width <= 30; ++width)
    workload.launch(width);
}

TEST(DISABLED_Child, KeepsLaunching) {
  Workload workload;
  for (int launch = 0; launch < 200; ++launch) {
    // A GPU takes more of them to reach the time that starts a build.
    for (int repeat = device().isSimulator() ? 1 : 8; repeat > 0; --repeat)
      workload.launch(60);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

TEST(DISABLED_Child, UsesAnOffsetAndAVariable) {
  Workload workload;
  workload.launch(2);
  workload.launch(2, 5);
  const auto out = device().allocate<int>(3);
  for (const std::size_t offset : {0, 1, 2})
    workload.program().kernel("count").launch({.global = {1}, .offset = {offset}}, out);
  EXPECT_EQ(out.download(), (std::vector{0, 1, 2}));
}

TEST(DISABLED_Child, MovesTheOffset) {
  const Kernel sums = compile(R"(
    kernel void sums(global ulong *out) {
      local ulong ids[64];
      ids[get_local_id(0)] = get_global_id(0);
      for (int step = 32; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) < step)
          ids[get_local_id(0)] += ids[get_local_id(0) + step];
      }
      if (get_local_id(0) == 0)
        out[get_group_id(0)] = ids[0] - get_global_offset(0);
    })",
                              {"-mllvm", "-clptx-merge-small"})
                          .kernel("sums");
  const auto out = device().allocate<std::uint64_t>(items / 64);
  for (std::uint64_t offset = 3; offset < std::uint64_t{1} << 40; offset *= 3) {
    sums.launch({{items}, {64}, {offset}}, out);
    ASSERT_EQ(out.download().back(), 63 * offset + std::uint64_t{64} * (items - 64) + 63 * 32) << offset;
  }
}

TEST(DISABLED_Child, LosesItsCompiler) {
  Workload workload;
  setenv("LD_LIBRARY_PATH", std::getenv("BROKEN_LIBRARIES"), 1);
  for (int launch = 0; launch < 3; ++launch)
    workload.launch(3);
  EXPECT_TRUE(
      contains(errorOf([&] { workload.launch(3, 1); }), "cannot build the entry that this range needs"));
}

TEST(DISABLED_Child, LosesItsCompilerBeforeTheBuild) {
  device();
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  setenv("LD_LIBRARY_PATH", std::getenv("BROKEN_LIBRARIES"), 1);
  Workload().launch(60);
}

TEST(DISABLED_Child, SweepsMoreThanTheCacheHolds) {
  const std::size_t count = device().isSimulator() ? 1 << 19 : 1 << 25;
  const Kernel next = compile(R"(
    kernel void next(global const uint *from, global uint *to) {
      uint i = get_global_id(1) * 512 + get_global_id(0);
      to[i] = from[i] * 3 + i;
    })")
                          .kernel("next");
  const std::array buffers{device().upload(std::vector<unsigned>(count)), device().allocate<unsigned>(count)};
  unsigned factor = 0;
  for (int turn = 0; turn < 12; ++turn, factor = factor * 3 + 1)
    next.launch({{512, count / 512}}, buffers[turn % 2], buffers[1 - turn % 2]);
  const std::vector<unsigned> found = buffers[0].download();
  for (unsigned index = 0; index < count; ++index)
    ASSERT_EQ(found[index], index * factor);
}

// Only a race can tell the order of blocks: the flag stays set if the last work-item comes after the first.
TEST(DISABLED_Child, RacesFromBothEnds) {
  const std::size_t count = device().isSimulator() ? 1 << 19 : 1 << 25;
  const Kernel race = compile(R"(
    kernel void race(global uint *flag, global uint *filled) {
      size_t i = get_global_id(0);
      filled[i] = i;
      if (i == 0)
        atomic_and(flag, ~1u);
      if (i == get_global_size(0) - 1)
        atomic_or(flag, 1);
    })")
                          .kernel("race");
  const Buffer<unsigned> flag = device().upload(std::vector<unsigned>(1)),
                         filled = device().allocate<unsigned>(count);
  std::string orders;
  for (int turn = 0; turn < 24; ++turn) {
    race.launch({{count}}, flag, filled);
    orders += flag.download()[0] ? 'F' : 'B';
  }
  EXPECT_TRUE(contains(orders, "FBF"));
  EXPECT_FALSE(contains(orders, "BB"));
}

// Each kernel is given all the formats, so only its first four get variants.
TEST(DISABLED_Child, ChangesTheImageFormat) {
  using enum ChannelOrder;
  using enum ChannelType;
  const Program program = compile(R"(
    #define MIX(name) kernel void name(read_only image2d_t in, read_write image2d_t out) { \
        int2 at = (int2)(get_global_id(0), 0); \
        write_imagef(out, at, 0.3f * read_imagef(in, at).yzwx + 0.6f * read_imagef(out, at)); \
      }
    MIX(forwards) MIX(backwards))",
                                  {"-cl-std=CL2.0"});
  const std::vector<std::pair<ChannelOrder, ChannelType>> formats{
      {Bgra, Unorm8}, {Argb, Snorm8}, {Ra, Unorm16},      {Rg, Snorm16},
      {Rgba, Unorm8}, {Abgr, Unorm8}, {Intensity, Float}, {Rg, Half}};
  std::vector<std::uint32_t> pixels(256);
  for (std::uint32_t index = 0; index < pixels.size(); ++index)
    pixels[index] = index * 0x9E3779B9 & 0xBBFFBBFF; // Finite, as floats and as halves.
  const auto mix = [&](const char *name, std::size_t format) {
    const ImageDescription description{
        .order = formats[format].first, .channelType = formats[format].second, .width = pixels.size()};
    const Image in = device().createImage(description), out = device().createImage(description);
    in.upload(pixels);
    out.upload(pixels);
    program.kernel(name).launch({{pixels.size()}}, in, out);
    std::vector<std::uint32_t> mixed(pixels.size());
    out.download(mixed);
    return mixed;
  };
  std::map<std::size_t, std::vector<std::uint32_t>> results;
  const auto check = [&](const char *name, std::size_t format) {
    // The candidates take turns.
    for (int turn = 0; turn < 6; ++turn) {
      const std::vector<std::uint32_t> mixed = mix(name, format);
      EXPECT_NE(mixed, pixels);
      EXPECT_EQ(mixed, results.try_emplace(format, mixed).first->second) << name << " " << format;
    }
  };
  for (std::size_t format = 0; format < formats.size(); ++format) {
    check("forwards", format);
    check("backwards", formats.size() - 1 - format);
  }
}

TEST(DISABLED_Child, ShowsItsLog) {
  std::puts(compile("#warning FIRST\n#if ADDED\n#warning SECOND\n#endif").buildLog().c_str());
}

class Learning : public testing::Test {
protected:
  RunResult child(const std::string &name, std::vector<std::string> settings) const {
    std::vector<std::string> command{"env", "CLPTX_ADAPT=on", "CLPTX_CACHE_MIB=64",
                                     "CLPTX_CACHE_DIR=" + folder / "cache"};
    command.insert(command.end(), settings.begin(), settings.end());
    command.insert(command.end(), {fs::read_symlink("/proc/self/exe"), "--gtest_also_run_disabled_tests",
                                   "--gtest_filter=DISABLED_Child." + name});
    RunResult result = run(command);
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    EXPECT_TRUE(contains(result.out, "[  PASSED  ] 1 test"));
    return result;
  }

  /// The variant of each launch.
  std::vector<std::string> variants(const std::string &name, const std::string &adaptation = "on") const {
    child(name, {"CLPTX_ADAPT=" + adaptation, "CLPTX_PROFILE=" + folder / "trace.json"});
    const std::string trace = readFile(folder / "trace.json"), key = R"("variant":")";
    std::vector<std::string> names;
    for (std::size_t at = 0; (at = trace.find(key, at)) != std::string::npos;) {
      at += key.size();
      names.push_back(trace.substr(at, trace.find('"', at) - at));
    }
    return names;
  }

  static long countStarting(const std::vector<std::string> &names, const char *start) {
    return std::ranges::count_if(names, [&](const std::string &name) { return name.starts_with(start); });
  }

  TemporaryFolder folder;
};

TEST_F(Learning, ASecondRunStartsWithWhatTheFirstWanted) {
  EXPECT_EQ(variants("LaunchesOnce"), std::vector<std::string>{"window"});
  for (int run = 0; run < 3; ++run)
    EXPECT_EQ(countStarting(variants("LaunchesOnce"), "window$width_60"), 1);
}

TEST_F(Learning, ASecondRunCompilesWhileTheDriverStarts) {
  // With its build in the cache, a run first stores something when statics may already be destroyed.
  variants("LaunchesAlike", "eager");
  child("LaunchesOnce", {"MALLOC_PERTURB_=165", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0"});
  folder.write("broken/libm.so.6", "not a library");
  const RunResult result =
      child("LosesItsCompilerBeforeTheBuild", {"CLPTX_PROFILE=1", "BROKEN_LIBRARIES=" + folder / "broken"});
  EXPECT_TRUE(contains(result.err, "window$width_60"));
}

TEST_F(Learning, LaunchesThatRunBackwardsDoTheSameWork) {
  EXPECT_GT(countStarting(variants("SweepsMoreThanTheCacheHolds", "eager"), "next$"), 0);
}

TEST_F(Learning, LargeLaunchesAlternateTheirOrder) {
  EXPECT_GT(countStarting(variants("RacesFromBothEnds", "eager"), "race$"), 0);
}

TEST_F(Learning, AHotKernelGetsItsVariantWhileItRuns) {
  const std::vector<std::string> names = variants("KeepsLaunching");
  ASSERT_EQ(names.size(), device().isSimulator() ? 200 : 1600);
  EXPECT_EQ(names.front(), "window");
  EXPECT_GT(countStarting(names, "window$width_60"), 0);
}

TEST_F(Learning, OnlyArgumentsThatUnlockSomethingAndStayAreFixed) {
  const std::vector<std::string> alike = variants("LaunchesAlike", "eager");
  EXPECT_GT(countStarting(alike, "window$width_3"), 0);
  EXPECT_TRUE(std::ranges::none_of(
      alike, [](const std::string &name) { return name.find("step") != std::string::npos; }));
  EXPECT_LE(countStarting(variants("ChangesTheWidth", "eager"), "window$width"), 4);
  EXPECT_EQ(countStarting(variants("ChangesTheWidth", "eager"), "window$width"), 0);
}

TEST_F(Learning, VariantsForImageFormatsGiveTheSameBits) {
  const std::vector<std::string> names = variants("ChangesTheImageFormat", "eager");
  EXPECT_GE(countStarting(names, "forwards$formats"), 4);
  EXPECT_GE(countStarting(names, "backwards$formats"), 4);
}

TEST_F(Learning, TheFallbackIsBuiltWhenItIsMetAndVariablesStayShared) {
  const std::vector<std::string> names = variants("UsesAnOffsetAndAVariable");
  EXPECT_EQ(countStarting(names, "window$any"), 1);
  EXPECT_EQ(countStarting(names, "count$any"), 2);
}

TEST_F(Learning, VariantsServeAChangingOffset) {
  EXPECT_GT(countStarting(variants("MovesTheOffset", "eager"), "sums$local_64x1x1$offset$items"), 0);
}

TEST_F(Learning, ACompilerThatFailsCostsOnlySpeed) {
  folder.write("broken/libm.so.6", "not a library");
  const RunResult result = child(
      "LosesItsCompiler", {"CLPTX_ADAPT=eager", "CLPTX_PROFILE=1", "BROKEN_LIBRARIES=" + folder / "broken"});
  EXPECT_TRUE(contains(result.err, "its variants could not be built"));
}

TEST_F(Learning, ADamagedCacheOnlyCostsLearningAgain) {
  variants("LaunchesAlike", "eager");
  for (const fs::directory_entry &entry : fs::directory_iterator(folder / "cache/programs"))
    fs::resize_file(entry.path(), entry.file_size() / 2);
  EXPECT_GT(countStarting(variants("LaunchesAlike", "eager"), "window$width_3"), 0);
}

TEST_F(Learning, OffBuildsNothingLater) {
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(countStarting(variants("LaunchesAlike", "off"), "window$width"), 0);
}

TEST_F(Learning, TheTableNamesEachKernel) {
  const std::string table = child("LaunchesAlike", {"CLPTX_PROFILE=1"}).err;
  EXPECT_TRUE(contains(table, "gain over the plain entry\nwindow        12 "));
}

TEST_F(Learning, OptionsComeFromTheEnvironmentToo) {
  EXPECT_EQ(child("ShowsItsLog", {}).out.find("warning: SECOND"), std::string::npos);
  EXPECT_TRUE(contains(child("ShowsItsLog", {"CLPTX_OPTIONS=-D ADDED"}).out, "warning: SECOND"));
}

} // namespace
} // namespace clptx::test
