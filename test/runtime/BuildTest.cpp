// Compiling at run time, and its cache.
#include "support/TestSupport.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sys/resource.h>
#include <sys/stat.h>
#include <thread>

namespace clptx::test {
namespace {

namespace fs = std::filesystem;

constexpr const char *usesHeader = "#include \"value.h\"\nkernel void k(global int *out) { *out = VALUE; }";

int resultOf(const Program &program) {
  const auto out = device().allocate<int>(1);
  program.kernel("k").launch({{1}}, out);
  return out.download()[0];
}

class Build : public testing::Test {
protected:
  Build() {
    setenv("CLPTX_CACHE_DIR", (folder / "cache").c_str(), 1);
    setenv("CLPTX_CACHE_MIB", "1", 1);
  }
  ~Build() override { setenv("CLPTX_CACHE_MIB", "0", 1); }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> files(fs::directory_iterator(folder / "cache/programs"), {});
    std::erase(files, folder / "cache/programs/room");
    return files;
  }

  /// Whether `build` gives `expected` without running the compiler.
  template <class Action> static bool isHit(int expected, Action build) {
    const auto childrensUsage = [] {
      rusage usage{};
      getrusage(RUSAGE_CHILDREN, &usage);
      return std::tuple(usage.ru_minflt, usage.ru_utime.tv_usec, usage.ru_stime.tv_usec);
    };
    const auto before = childrensUsage();
    EXPECT_EQ(resultOf(build()), expected);
    return childrensUsage() == before;
  }

  TemporaryFolder folder;
};

TEST_F(Build, TakesOptionsAndHeadersFromMemory) {
  for (const int base : {10, 20}) {
    for (const int extra : {1, 2}) {
      const BuildOptions options{{"-DBASE=" + std::to_string(base)},
                                 {{"value.h", "#include \"a b/extra.h\"\n#define VALUE BASE + EXTRA"},
                                  {"a b/extra.h", "#define EXTRA " + std::to_string(extra)}}};
      EXPECT_EQ(resultOf(device().build(usesHeader, options)), base + extra);
      EXPECT_TRUE(isHit(base + extra, [&] { return device().build(usesHeader, options); }));
    }
  }
  EXPECT_TRUE(contains(errorOf([] { device().build("", {.headers = {{"../x.h", ""}}}); }),
                       "must be a relative path"));
}

TEST_F(Build, DiagnosticsComeBackAsText) {
  EXPECT_TRUE(
      contains(errorOf([] { device().build(usesHeader, {.headers = {{"value.h", "\n#error broken"}}}); }),
               "\nvalue.h:2:2: error: broken"));
  EXPECT_TRUE(contains(errorOf([] { device().build("", {{"--no-such-option"}}); }), "--no-such-option"));
  EXPECT_TRUE(contains(errorOf([&] { device().buildFile(folder / "absent.cl"); }), "absent.cl"));
  for (int round = 0; round < 2; ++round)
    EXPECT_TRUE(
        contains(device().build("#warning careful\nkernel void k() {}").buildLog(), "warning: careful"));
}

TEST_F(Build, AChangedOrShadowingHeaderIsNoticed) {
  const std::string source = folder.write("a #$ b/k.cl", usesHeader);
  const BuildOptions options{{"-I", folder / "first", "-I" + folder / "sec ond#$"}};
  const auto build = [&] { return device().buildFile(source, options); };
  int value = 0;
  for (const char *place : {"sec ond#$", "sec ond#$", "first", "a #$ b"}) {
    folder.write(place + std::string("/value.h"), "#define VALUE " + std::to_string(++value));
    EXPECT_EQ(resultOf(build()), value);
    EXPECT_TRUE(isHit(value, build));
  }
  folder.write("a #$ b/k.cl", "kernel void k(global int *out) { *out = 99; }");
  EXPECT_EQ(resultOf(build()), 99);
}

TEST_F(Build, AHeaderThatWasLookedForAndAppearsIsNoticed) {
  const std::string probe = "#if __has_include(<tuned.h>)\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n";
  folder.write("value.h", probe);
  const BuildOptions options{{"-I", folder / ""}};
  for (const std::string &source :
       {std::string(usesHeader), probe + "kernel void k(global int *out) { *out = VALUE; }"}) {
    fs::remove(folder / "tuned.h");
    EXPECT_EQ(resultOf(device().build(source, options)), 1);
    folder.write("tuned.h", "");
    EXPECT_EQ(resultOf(device().build(source, options)), 2);
  }
}

TEST_F(Build, AModuleThatIsFinishedInPartsIsWhole) {
  std::string source = R"(
    constant int primes[4] = {2, 3, 5, 7};
    __attribute__((noinline)) int prime(int index) { return primes[index & 3]; })";
  for (const char *number : {"0", "1", "2", "3"})
    source += std::string("kernel void k") + number + R"((global int *out, local int *given) {
      local int own[2];
      int me = get_local_id(0);
      own[me] = prime(me + )" +
              number + R"();
      given[me] = 10 * own[me];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[me] = own[1 - me] + given[0];
    })";
  const Program program = device().build(source, {{"-mllvm", "-clptx-parts=3"}});
  const auto out = device().allocate<int>(2);
  for (const auto &[name, expected] : {std::pair{"k0", 23}, {"k1", 35}, {"k2", 57}, {"k3", 72}}) {
    program.kernel(name).launch({{2}, {2}}, out, LocalMemory{8});
    EXPECT_EQ(out.download()[0], expected);
  }
  // Only a module in parts has such names.
  EXPECT_TRUE(std::ranges::any_of(
      entries(), [](const fs::path &entry) { return contains(readFile(entry), "prime$2_"); }));
}

TEST_F(Build, ADamagedEntryIsRebuilt) {
  const auto build = [] { return device().build("kernel void k(global int *out) { *out = 1234567; }"); };
  build();
  const fs::path entry = entries().at(0);
  std::string bytes = readFile(entry);
  bytes[bytes.rfind("1234567")] = '9';
  for (const std::string &damaged : {bytes, bytes.substr(0, 100), std::string()}) {
    folder.write("cache/programs/" + entry.filename().string(), damaged);
    EXPECT_EQ(resultOf(build()), 1234567);
    EXPECT_TRUE(isHit(1234567, build));
  }
}

TEST_F(Build, TheCacheIsPrivateAndBounded) {
  const auto build = [](int value) {
    return device().build("kernel void k(global int *out) { *out = " + std::to_string(value) + "; }" +
                          std::string(400'000, ' '));
  };
  for (int value = 0; value < 3; ++value)
    build(value);
  EXPECT_EQ(entries().size(), 2);
  EXPECT_FALSE(isHit(0, [&] { return build(0); }));
  EXPECT_TRUE(isHit(2, [&] { return build(2); }));

  EXPECT_EQ(fs::status(folder / "cache/programs").permissions(), fs::perms::owner_all);
  fs::permissions(folder / "cache/programs", fs::perms::all);
  EXPECT_FALSE(isHit(2, [&] { return build(2); }));
}

TEST_F(Build, AFullCacheIsNotScannedAfterEveryBuild) {
  const auto build = [](std::size_t padding) {
    device().build("kernel void k() {}" + std::string(padding, ' '));
  };
  build(0);
  for (int index = 0; index < 4096; ++index)
    folder.write("cache/programs/" + std::to_string(index), "");
  build(1);
  EXPECT_EQ(entries().size(), 4098);
  build(200'000);
  EXPECT_EQ(entries().size(), 4096 - 512);
}

TEST_F(Build, KeepsNothingOnDiskThatAnInterruptionWouldLeave) {
  const std::string saved = fs::temp_directory_path(), scratch = folder / "scratch",
                    pipe = folder / "value.h";
  fs::create_directory(scratch);
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  setenv("TMPDIR", scratch.c_str(), 1);
  {
    // The pipe opens when the compiler is in the middle of the build.
    const std::jthread writer([&] {
      std::ofstream header(pipe);
      EXPECT_TRUE(fs::is_empty(scratch));
      header << "#define VALUE 3";
    });
    EXPECT_EQ(resultOf(device().build(usesHeader, {{"-I", folder.path()}, {{"unused.h", ""}}})), 3);
  }
  setenv("TMPDIR", saved.c_str(), 1);
}

TEST_F(Build, SeveralBuildersMayFillOneEntryAtOnce) {
  {
    std::vector<std::jthread> builders(4);
    for (std::jthread &builder : builders)
      builder = std::jthread(
          [] { EXPECT_EQ(resultOf(device().build("kernel void k(global int *out) { *out = 5; }")), 5); });
  }
  EXPECT_EQ(entries().size(), 1);
}

} // namespace
} // namespace clptx::test
