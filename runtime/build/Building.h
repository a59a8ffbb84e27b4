// Programs that go on learning after they are loaded: the way in for libclptx and the OpenCL driver.
#pragma once

#include "runtime/build/Compiler.h"
#include "runtime/core/program/Program.h"

namespace clptx::core {

/// Adds CLPTX_OPTIONS and the device's architecture, and makes a build lazy unless CLPTX_ADAPT forbids it.
CompileRequest completeRequest(const Device &device, CompileRequest request);

/// Compiles, and meanwhile does what the device's first load of a program would begin with.
CompileResult compileFor(Device &device, const CompileRequest &request);

/// Loads what `request` gave. The program builds further variants as its launches call for them.
std::shared_ptr<Program> loadBuilt(Device &device, const CompileRequest &request,
                                   const CompileResult &result);

/// Builds the variants that a lazy build left out, for a binary that must serve every launch by itself.
CompileResult completeBuild(CompileRequest request, const CompileResult &lazy);
/// If that made the binary on this machine, the cache may still have what further variants are built from.
std::shared_ptr<Program> loadBinary(Device &device, const CompileResult &binary);

/// Lets a program that was compiled elsewhere choose among the variants that it has.
std::shared_ptr<Program> learning(std::shared_ptr<Program> program);

} // namespace clptx::core
