// Every way to write a compare-and-swap loop must become one atomic operation, and give what the loop gave.
#include "support/TestSupport.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clptx::test {
namespace {

/// Each is the body of `T update(volatile SPACE T *p, T v)`, which returns the old value. U is T's unsigned
/// twin.
constexpr const char *spellings[] = {
    "union { T f; U u; } old, next; do { old.f = *p; next.f = NEW(old.f); } while (CAS(old.u, next.u) != "
    "old.u); return old.f;",
    "U seen = AS_U(*p), old; do { old = seen; seen = CAS(old, AS_U(NEW(AS_T(old)))); } while (seen != old); "
    "return AS_T(seen);",
    "T old, next; do { old = *p; next = NEW(old); } while (CAS(*(U *)&old, *(U *)&next) != *(U *)&old); "
    "return old;",
    "U old = AS_U(*p); while (CAS(old, AS_U(NEW(AS_T(old)))) != old) old = AS_U(*p); return AS_T(old);",
    "for (;;) { U old = READ; if (CAS(old, AS_U(NEW(AS_T(old)))) == old) return AS_T(old); }",
    "U old = 0, seen; while ((seen = CAS(old, AS_U(NEW(AS_T(old))))) != old) old = seen; return AS_T(old);",
    "T old = *p, next = NEW(old); U seen; while ((seen = CAS(AS_U(old), AS_U(next))) != AS_U(old)) "
    "{ old = AS_T(seen); next = NEW(old); } return old;",
    "bool done = false; T old; while (!done) { old = *(SPACE T *)p; done = CAS(AS_U(old), AS_U(NEW(old))) == "
    "AS_U(old); } return old;",
    "T old = *p, assumed; do { assumed = old; old = AS_T(CAS(AS_U(assumed), AS_U(NEW(assumed)))); } "
    "while (AS_U(assumed) != AS_U(old)); return old;",
    "T old = atomic_load_explicit(C11, memory_order_relaxed); "
    "while (!atomic_compare_exchange_weak_explicit(C11, &old, NEW(old), memory_order_relaxed, "
    "memory_order_relaxed)); return old;",
    "T old = atomic_load(C11); while (!atomic_compare_exchange_strong(C11, &old, NEW(old))) {} return old;",
};

template <class T> std::string sourceFor(const std::string &space, const std::string &formula) {
  std::string source =
      sizeof(T) == 4 ? "#define T float\n#define U uint\n#define AS_T as_float\n#define AS_U as_uint\n"
                       "#define C11 (volatile SPACE atomic_float *)p\n"
                     : "#define T double\n#define U ulong\n#define AS_T as_double\n#define AS_U as_ulong\n"
                       "#define C11 (volatile SPACE atomic_double *)p\n";
  source += "#define SPACE " + space + "\n#define NEW(old) " + formula +
            "\n#define CAS(a, b) atom_cmpxchg((volatile SPACE U *)p, a, b)\n#define READ atom_add((volatile "
            "SPACE U *)p, (U)0)\n";
  for (std::size_t index = 0; index < std::size(spellings); ++index) {
    const std::string n = std::to_string(index);
    source += "T update" + n + "(volatile SPACE T *p, T v) {" + spellings[index] + "}\n";
    source += "kernel void k" + n +
              "(global T *cells, global const T *values, global T *olds, int sharing) {\n"
              "size_t i = get_global_id(0), cell = i / sharing;\n";
    source += space == "global" ? "olds[i] = update" + n + "(cells + cell, values[i]); }\n"
                                : "local T copy[256]; if (i % sharing == 0) copy[cell] = cells[cell]; "
                                  "barrier(CLK_LOCAL_MEM_FENCE);\n"
                                  "olds[i] = update" +
                                      n +
                                      "(copy + cell, values[i]); barrier(CLK_LOCAL_MEM_FENCE);\n"
                                      "if (i % sharing == 0) cells[cell] = copy[cell]; }\n";
  }
  return source;
}

std::size_t occurrences(const std::string &text, const std::string &part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at)
    ++count;
  return count;
}

template <class T> bool sameNumber(T a, T b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

/// One work-item to a cell, for every pair of awkward numbers.
template <class T> void compareOnEdges(const Kernel &native, const Kernel &loop) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> cells, values, edges;
  for (const T magnitude : {T(0), Limits::denorm_min(), Limits::min(), T(0x1p-101), T(0x1p-100), T(1.5),
                            Limits::infinity(), Limits::quiet_NaN()})
    edges.insert(edges.end(), {magnitude, -magnitude});
  for (const T cell : edges)
    for (const T value : edges) {
      cells.push_back(cell);
      values.push_back(value);
    }
  std::vector<T> results[2];
  for (const Kernel *kernel : {&native, &loop}) {
    const Buffer<T> updated = device().upload(cells), olds = device().allocate<T>(cells.size());
    kernel->launch({{cells.size()}, {cells.size()}}, updated, device().upload(values), olds, 1);
    EXPECT_TRUE(std::ranges::equal(olds.download(), cells, sameNumber<T>));
    results[kernel == &loop] = updated.download();
  }
  for (std::size_t i = 0; i < cells.size(); ++i)
    ASSERT_TRUE(sameNumber(results[0][i], results[1][i]))
        << cells[i] << " with " << values[i] << " gives " << results[0][i] << ", not " << results[1][i];
}

template <class T> void checkContendedSum(const Kernel &kernel) {
  const Buffer<T> cell = device().upload(std::vector<T>{0}), olds = device().allocate<T>(256);
  kernel.launch({{256}, {256}}, cell, device().upload(std::vector<T>(256, 1)), olds, 256);
  std::vector<T> seen = olds.download(), eachOnce(256);
  std::ranges::sort(seen);
  std::iota(eachOnce.begin(), eachOnce.end(), 0);
  EXPECT_EQ(seen, eachOnce);
  EXPECT_EQ(cell.download()[0], 256);
}

template <class T> void checkAllSpellings(const std::string &space, const std::string &formula) {
  SCOPED_TRACE(space + " " + formula);
  const std::string source = sourceFor<T>(space, formula);
  const Program native = compile(source, {"-cl-std=CL3.0", "-Rpass=native-atomics"});
  const Program loops = compile(source, {"-cl-std=CL3.0", "-fno-native-atomics"});
  EXPECT_EQ(occurrences(native.buildLog(), "is now one atomic"), std::size(spellings)) << native.buildLog();
  EXPECT_EQ(occurrences(native.buildLog(), "stays"), 0U) << native.buildLog();
  for (const std::string &name : native.kernelNames()) {
    SCOPED_TRACE(name);
    compareOnEdges<T>(native.kernel(name), loops.kernel(name));
    if (formula == "(old + v)")
      checkContendedSum<T>(native.kernel(name));
  }
}

TEST(NativeAtomics, FloatLoops) {
  for (const char *formula : {"(old + v)", "(old - v)", "fmax(old, v)", "(old < v ? old : v)"})
    checkAllSpellings<float>("global", formula);
  checkAllSpellings<float>("local", "(old + v)");
}

TEST(NativeAtomics, DoubleLoops) {
  for (const char *formula : {"(old + v)", "fmin(v, old)"})
    checkAllSpellings<double>("global", formula);
  checkAllSpellings<double>("local", "(old - v)");
}

TEST(NativeAtomics, WarpSumsCountEveryWorkItemOnce) {
  const std::string source = readFile(sharedFile("clptx/examples/atomic_sum/swap_loop.cl"));
  const Program program = compile(source, {"-cl-fast-relaxed-math", "-Rpass"});
  EXPECT_EQ(occurrences(program.buildLog(), "each warp sums"), 2U) << program.buildLog();
  std::vector<double> values(1000);
  std::iota(values.begin(), values.end(), 1);
  for (const int local : {256, 40, 7}) {
    const Buffer<double> sum = device().upload(std::vector<double>{0});
    program.kernel("swap_loop_double").launch({{values.size()}, {local}}, device().upload(values), sum);
    EXPECT_EQ(sum.download()[0], 500500) << "in groups of " << local;
  }
}

} // namespace
} // namespace clptx::test
