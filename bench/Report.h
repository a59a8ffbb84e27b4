#pragma once

#include <string>
#include <vector>

namespace clptx::bench {

struct Figure {
  std::string name;
  double value = 0;
  /// The setting that gave it, such as a local size.
  std::string setting{};
};

/// One thing measured for clptx, and for its peers in the same run.
struct Row {
  std::string name;
  std::string unit;
  Figure ours;
  std::vector<Figure> peers{};
  bool higherIsBetter = false;

  /// How many times better clptx is than the peer; zero if there is no such peer.
  double gainOver(const std::string &peer) const;
};

inline constexpr const char *nvidiaOpenClName = "NVIDIA OpenCL";
inline constexpr const char *cudaName = "CUDA";

class Report {
public:
  void beginSuite(const std::string &name);
  /// Prints the row at once.
  void add(Row row);
  /// Says why something was not measured.
  void skip(const std::string &what, const std::string &reason);

  const std::vector<Row> &rowsOfThisSuite() const { return suites_.back().rows; }
  std::string json(const std::string &device) const;

private:
  struct Suite {
    std::string name;
    std::vector<Row> rows{};
    std::vector<std::string> skipped{};
  };
  std::vector<Suite> suites_;
};

} // namespace clptx::bench
