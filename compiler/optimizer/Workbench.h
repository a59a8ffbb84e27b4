#pragma once

#include "optimizer/PassRunner.h"
#include "support/Program.h"

namespace clptx {

class Diagnostics;
struct Options;

/// What the rewrites of one module work with.
struct Workbench {
  const Options &options;
  PassRunner &passes;
  Diagnostics &diagnostics;
};

} // namespace clptx
