#pragma once

#include <string>

namespace clptx::bench {

/// An SVG bar chart of the kernels' gains over the peers, from the benchmark's JSON. Throws if that has none.
std::string drawChart(const std::string &json);

} // namespace clptx::bench
