// Finds the grid cell whose points have the largest geometric mean distance to its centre, in ten ways.
#include "DeviceWays.h"

#include <charconv>
#include <chrono>
#include <cstdio>

namespace {

using namespace max_geo_mean;

class Stopwatch {
public:
  /// Milliseconds since the last call.
  double lap() {
    const auto before = std::exchange(last_, std::chrono::steady_clock::now());
    return std::chrono::duration<double, std::milli>(last_ - before).count();
  }

private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

struct HostWay {
  void run(std::span<double> means) const {
    if (isParallel)
      return findMeansInParallel(cells, m, means);
    for (int cell = 0; cell < m * m; ++cell)
      means[cell] = meanOf(cells, cell, m);
  }

  std::span<const Cell> cells;
  int m;
  bool isParallel = false;
};

class Table {
public:
  explicit Table(const Problem &problem) : m_(problem.m) {
    std::printf("%-20s %10s %10s %10s   %s\n", "milliseconds", "build", "flatten", "solve", "largest mean");
  }

  /// The first way is the reference for the others. Those on the device run twice, so that one-time costs
  /// are left out.
  template <class Way> void add(const char *name, Way &&way, double build, double flatten = 0) {
    std::vector<double> means(m_ * m_);
    if constexpr (!std::is_same_v<Way, HostWay>)
      way.run(means);
    Stopwatch watch;
    way.run(means);
    const auto largest = std::ranges::max_element(means);
    const double solve = watch.lap();
    const int cell = static_cast<int>(largest - means.begin());
    std::printf("%-20s %10.1f %10.1f %10.1f   %.9g in cell (%d, %d)\n", name, build, flatten, solve, *largest,
                cell % m_, cell / m_);
    std::fflush(stdout);
    if (expected_.empty())
      expected_ = means;
    else if (!agree(means, expected_))
      throw std::runtime_error(std::string(name) + " disagrees with the host");
  }

private:
  int m_;
  std::vector<double> expected_;
};

void solveWithPlainNodes(const Problem &problem, Table &table) {
  std::pmr::polymorphic_allocator<> heap(std::pmr::new_delete_resource());
  Stopwatch watch;
  const std::span<Cell> cells = buildLists(problem, *heap.resource());
  table.add("host", HostWay{cells, problem.m}, watch.lap());
  for (Cell &cell : cells)
    while (cell.first)
      heap.delete_object(std::exchange(cell.first, cell.first->next));
  heap.deallocate_object(cells.data(), cells.size());
}

void solveFromHostPool(const Solver &solver, Table &table) {
  const Problem &problem = solver.problem;
  Stopwatch watch;
  std::pmr::monotonic_buffer_resource pool(problem.poolBytes());
  const std::span<Cell> cells = buildLists(problem, pool);
  const double build = watch.lap();
  FlatLists flat(problem, cells);
  const double flatten = watch.lap();
  table.add("host, pool", HostWay{cells, problem.m}, build);
  table.add("host, pool, OpenMP", HostWay{cells, problem.m, true}, build);
  table.add("plain buffers", FlatWay(solver, flat, BufferKind::Plain), build, flatten);
  table.add("use-host buffers", FlatWay(solver, flat, BufferKind::UseHost), build, flatten);
  table.add("copy-host buffers", FlatWay(solver, flat, BufferKind::CopyHost), build, flatten);
  table.add("mapped buffers", FlatWay(solver, flat, BufferKind::Mapped), build, flatten);
}

template <class Way, class... Args> void solveInPlace(const char *name, Table &table, const Args &...args) {
  Stopwatch watch;
  Way way(args...);
  table.add(name, way, watch.lap());
}

int parseCount(std::string_view text, int most) {
  int count = 0;
  if (std::from_chars(text.begin(), text.end(), count).ptr != text.end() || count < 1 || count > most)
    throw std::runtime_error("usage: clptx-example-max_geo_mean [POINTS [M]], with up to 2^30 points in a "
                             "grid of up to 16384 x 16384");
  return count;
}

} // namespace

int main(int argc, char **argv) try {
  const auto device = clptx::Device::fromEnvironment("auto");
  const bool isSlow = device.isSimulator();
  const Problem problem(argc > 1 ? parseCount(argv[1], 1 << 30)
                        : isSlow ? 1 << 14
                                 : 1 << 23,
                        argc > 2 ? parseCount(argv[2], 1 << 14)
                        : isSlow ? 64
                                 : 512);
  std::printf("%zu points in %d x %d cells, on %s\n", problem.points.size(), problem.m, problem.m,
              device.name().c_str());

  const Solver solver(device, problem);
  Table table(problem);
  solveWithPlainNodes(problem, table);
  solveFromHostPool(solver, table);
  solveInPlace<MappedPoolWay>("mapped pool", table, solver);
  solveInPlace<SvmWay>("coarse SVM", table, solver, clptx::Sharing::Coarse);
  solveInPlace<SvmWay>("fine SVM", table, solver, clptx::Sharing::Fine);
  std::puts("All ten agree.");
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
