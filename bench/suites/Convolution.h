#pragma once

#include "Workload.h"

namespace clptx::bench {

/// The example's general kernel, on a square picture with a filter of `size` by `size`.
Workload convolutionWorkload(int side, int size);

} // namespace clptx::bench
