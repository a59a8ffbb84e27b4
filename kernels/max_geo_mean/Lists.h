// Points in the unit square, binned into an m x m grid whose cells are linked lists.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <random>
#include <span>
#include <vector>

namespace max_geo_mean {

/// OpenCL's double2.
struct alignas(16) Point {
  double x, y;
};

struct Node {
  Point point;
  Node *next;
};

struct Cell {
  Node *first = nullptr;
};

struct Problem {
  Problem(std::size_t count, int m) : points(count), m(m) {
    std::mt19937_64 random(count);
    const auto coordinate = [&] { return static_cast<double>(random() >> 24) * 0x1p-40; };
    for (Point &point : points)
      point = {coordinate(), coordinate()};
  }

  int cellCount() const { return m * m; }
  /// Enough for the cells and all their nodes.
  std::size_t poolBytes() const { return cellCount() * sizeof(Cell) + (points.size() + 1) * sizeof(Node); }

  std::vector<Point> points;
  int m;
};

/// The cells come first in `memory`, and then the nodes.
inline std::span<Cell> buildLists(const Problem &problem, std::pmr::memory_resource &memory) {
  std::pmr::polymorphic_allocator<> allocator(&memory);
  const std::span cells(allocator.allocate_object<Cell>(problem.cellCount()), problem.cellCount());
  std::ranges::uninitialized_fill(cells, Cell{});
  const int m = problem.m;
  for (const Point &point : problem.points) {
    Cell &cell = cells[static_cast<int>(point.y * m) * m + static_cast<int>(point.x * m)];
    cell.first = allocator.new_object<Node>(Node{point, cell.first});
  }
  return cells;
}

/// What the kernels compute for one cell.
inline double meanOf(std::span<const Cell> cells, int cell, int m) {
  const int column = cell % m, row = cell / m;
  double sum = 0, count = 0;
  for (const Node *node = cells[cell].first; node; node = node->next, ++count) {
    const double x = node->point.x - (column + 0.5) / m, y = node->point.y - (row + 0.5) / m;
    sum += 0.5 * std::log(x * x + y * y);
  }
  return count != 0 ? std::exp(sum / count) : 0;
}

/// With OpenMP.
void findMeansInParallel(std::span<const Cell> cells, int m, std::span<double> means);

inline bool agree(std::span<const double> means, std::span<const double> expected) {
  return std::ranges::equal(means, expected, [](double a, double b) { return std::abs(a - b) <= 1e-9 * b; });
}

/// The lists without pointers, for memory in which the host's mean nothing.
struct FlatLists {
  FlatLists(const Problem &problem, std::span<const Cell> cells) : starts{0} {
    points.reserve(problem.points.size());
    for (const Cell &cell : cells) {
      for (const Node *node = cell.first; node; node = node->next)
        points.push_back(node->point);
      starts.push_back(points.size());
    }
  }

  std::vector<std::uint32_t> starts;
  std::vector<Point> points;
};

} // namespace max_geo_mean
