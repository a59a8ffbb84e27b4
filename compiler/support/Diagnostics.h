// Messages of the stages after the front end, in Clang's format.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/Twine.h>

namespace llvm {
class DiagnosticInfo;
class Function;
class Instruction;
class Module;
} // namespace llvm

namespace clptx {

struct Options;

/// "file:line:col", or the program's name where no place is known.
struct Place {
  Place() = default;
  Place(const llvm::Instruction &instruction);
  Place(const llvm::Function &function);

  std::string text = "clptx";
};

/// Afterwards an instruction's place is the first line of its function.
void dropSourceLines(llvm::Module &module);

class Diagnostics {
public:
  Diagnostics(const Options &options, llvm::raw_ostream &log) : options_(options), log_(log) {}

  void error(const Place &place, const llvm::Twine &message);
  void warning(const Place &place, const llvm::Twine &message);
  /// Printed under -Rpass.
  void remark(llvm::StringRef pass, const Place &place, const llvm::Twine &message);
  void report(const llvm::DiagnosticInfo &info);

  size_t count() const { return printed_.size(); }
  bool hasFailed() const { return failed_; }
  /// A stage reports all that it finds, and then stops here.
  void stopIfFailed() const;

private:
  void print(const Place &place, llvm::StringRef severity, const llvm::Twine &message);

  const Options &options_;
  llvm::raw_ostream &log_;
  /// Variants, inlining and further architectures would repeat a message.
  llvm::StringSet<> printed_;
  bool failed_ = false;
};

} // namespace clptx
