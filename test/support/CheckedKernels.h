#pragma once

#include <string>
#include <vector>

namespace clptx::test {

/// Compiles share/test/`path`, whose kernels are written with Check.h, and runs every one of them.
void runCheckedKernels(const std::string &path, std::vector<std::string> options = {});

} // namespace clptx::test
