// The compiles that an executable's last run ended too soon for. The next run starts them before the driver,
// whose own start takes about as long, so that its builds hardly wait for them.
#pragma once

#include "runtime/build/Compiler.h"

#include <optional>

namespace clptx::core::backlog {

/// Only the first call does anything.
void start() noexcept;

/// Waits for the result, if this request was started.
std::optional<CompileResult> take(const CompileRequest &request);

void leaveForNextRun(const CompileRequest &request);
/// For the end of the process.
void save();

} // namespace clptx::core::backlog
