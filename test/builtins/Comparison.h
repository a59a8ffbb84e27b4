// Evaluates expressions on the device, and compares them with references on the host.
#pragma once

#include "Expression.h"

namespace clptx::test {

/// The expressions are tried on scalars, and each on one vector width in turn. With CLPTX_TEST_SAMPLES set,
/// they are tried on that many scalars and on every width. Returns each one's worst error in ulps.
std::vector<double> compareWithHost(const std::vector<Expression> &expressions,
                                    const std::vector<std::string> &options = {});

bool isThoroughRun();

} // namespace clptx::test
