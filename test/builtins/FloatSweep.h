// Finds a function's worst error over all floats, which are too many for the host's reference.
#pragma once

#include "Expression.h"

namespace clptx::test {

/// For a function of one float. The device's own double form picks the hardest operand of each run of floats,
/// and the reference judges those. A thorough run on a GPU tries every float, and any other run a few.
/// Returns the worst error in ulps.
double sweepFloats(const Expression &expression, const std::vector<std::string> &options = {});

} // namespace clptx::test
