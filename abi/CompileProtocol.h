// How the runtime has a program compiled: `clptx --request` reads one request on its standard input, and
// writes one result on its standard output. Both are JSON, in whose strings each character stands for one
// byte.
#pragma once

#include "abi/Conditions.h"

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clptx {

/// The launches of one kernel for which variants are wanted.
struct Wish {
  /// Empty in a request for a whole program.
  std::string kernel{};
  /// What they have in common: sizes, and the values of arguments.
  std::vector<manifest::Condition> facts{};
  /// Whether variants may rely on the buffers' being so.
  bool areDisjoint = true, areAligned = true;
  /// The variants must add the global offset, which the runtime passes.
  bool hasOffset = false;
  /// Which to build: those for ranges that are one plain grid, and the one for all others.
  bool isRegular = true, isIrregular = false;
  /// The latter must run groups of this many.
  std::uint64_t maxThreads = 0;
  /// Of one such launch. It guides choices, but no variant relies on it.
  manifest::Size3 typicalGlobalSize{};
};

/// What the runtime needs to make wishes for a kernel.
struct Advice {
  /// An argument that would unlock something as a constant, if it is at most `most`.
  struct Unlock {
    std::uint32_t arg = 0;
    std::uint64_t most = 0;
  };
  /// Some of a work-item's instructions: `count` times the product of these arguments.
  struct Work {
    double count = 0;
    std::vector<std::uint32_t> args;
  };

  std::string kernel;
  std::vector<Unlock> unlocks;
  std::vector<Work> work;
  bool asksGlobalSize = false;
};

struct CompileRequest {
  /// For a seed, the one object is that of an earlier result, and the options are those of its request.
  enum class Input { Text, File, Objects, Seed };
  struct Header {
    std::string name, text;
  };

  Input input = Input::Text;
  /// The text, or the file's path.
  std::string source{};
  /// Bitcode to link.
  std::vector<std::string> objects{};
  /// Bitcode instead of a program.
  bool makesObject = false;
  /// As on the command line.
  std::vector<std::string> options{};
  /// Found before any file. Of two with one name, the first counts.
  std::vector<Header> headers{};
  /// Decides the architecture, unless the options name one.
  unsigned computeCapability = 0;
  /// Build only the plain entries for now, where the rest can follow later.
  bool isLazy = false;
  /// For a seed. Without one, all kernels get their usual variants.
  Wish wish{};
  /// Unless it is zero, short entries are changed for grids of up to so many blocks. See Overlap.h.
  std::uint64_t maxOverlappingBlocks = 0;
  /// Asks for machine code from the assembler of this driver, such as 13000 for CUDA 13.0, if it can be
  /// found.
  unsigned assemblerVersion = 0;
};

struct CompileResult {
  enum class Status { Success, BadOptions, BadSource, LinkFailed, Crashed };

  std::string log;
  /// Empty for an object.
  std::string manifest;
  /// The manifest's modules, or the one object.
  std::vector<std::string> outputs;
  Status status = Status::Success;
  std::vector<std::string> filesRead{};
  /// The files and folders that were looked for in vain.
  std::vector<std::string> filesMissed{};
  /// Whether the same request and files would always give this result. Not so if it holds the time of day.
  bool isRepeatable = true;
  /// After a lazy build: the kernels that have only their plain entry, and the bitcode from which their
  /// variants are made. All floating-point choices are settled in it.
  std::vector<Advice> advice{};
  std::string seed{};
  /// What came of the request's last two fields.
  std::set<std::string> overlappingEntries{};
  bool isAssembled = false;
};

std::string serialize(const CompileRequest &request);
std::string serialize(const CompileResult &result);
std::string serialize(const Wish &wish);
/// These throw base::Error.
CompileRequest parseRequest(std::string_view json);
CompileResult parseResult(std::string_view json);
Wish parseWish(std::string_view json);

} // namespace clptx
