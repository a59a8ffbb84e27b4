#pragma once

#include "optimizer/PassRunner.h"
#include "support/Program.h"

namespace clptx {

class Diagnostics;
struct Options;

struct Workbench {
  const Options &options;
  PassRunner &passes;
  Diagnostics &diagnostics;
};

/// Turns a simplified kernel into its finished entries, and lists them in `kernel`.
void buildVariants(llvm::Function &function, manifest::Kernel &kernel, const Workbench &bench);

} // namespace clptx
