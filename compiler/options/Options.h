#pragma once

#include "abi/Architecture.h"
#include "abi/CompileProtocol.h"

#include <map>
#include <optional>
#include <span>
#include <vector>

namespace clptx {

enum class Action { Compile, Object, Preprocess, CheckSyntax, PrintHelp, PrintVersion };
enum class Emit { Ptx, Cubin, Fatbin, Llvm };

struct Specialization {
  std::string kernel;
  std::string arg;
  std::vector<std::string> values;
};

struct Instantiation {
  std::string kernel;
  /// A C++ expression, such as "blur<float, 5>".
  std::string function;
};

struct DepfileOptions {
  bool wanted = false;
  bool phonyTargets = false;
  std::string path;
  struct Target {
    std::string name;
    bool needsQuoting;
  };
  std::vector<Target> targets;
};

struct MathOptions {
  /// As for -ffp-contract.
  std::string contraction;
  bool madEnabled = false;
  bool flushSubnormals = false;
  bool correctlyRounded = false;
  bool finiteOnly = false;
  bool unsafe = false;
};

/// The command line, read once and never changed.
struct Options {
  Action action = Action::Compile;
  Emit emit = Emit::Ptx;
  std::vector<std::string> inputs;
  /// The bytes of those inputs that a request brings with it, by name.
  std::map<std::string, std::string> givenInputs;
  std::vector<CompileRequest::Header> givenHeaders;
  std::vector<std::string> responseFiles;
  std::vector<Architecture> architectures;

  std::string output;
  std::string manifestPath;
  std::string headerPath;
  DepfileOptions depfile;
  bool resourceUsage = false;

  /// From -x and -cl-std; empty if the extension decides.
  std::string language;
  std::string standard;
  /// Handed to Clang's front end as they are.
  std::vector<std::string> frontendArgs;
  std::vector<std::string> llvmArgs;
  /// The command line names a triple, so it was written for Clang.
  bool namesTriple = false;

  unsigned optLevel = 3;
  bool lineInfo = false;
  MathOptions math;
  bool uniformGroups = false;
  unsigned maxRegisters = 0;
  /// The passes' off switches that were given, such as "-fno-native-atomics".
  std::vector<std::string> offSwitches;
  std::vector<Specialization> specializations;
  std::vector<Instantiation> instantiations;
  /// The values of SPIR-V's specialisation constants, by id.
  std::map<uint32_t, std::string> specConstants;

  /// A running program waits for it, so it may take every processor.
  bool isAwaited = false;
  /// As in a CompileRequest.
  bool isLazy = false, inputIsSeed = false;
  std::optional<Wish> wish;

  bool suppressWarnings = false;
  bool warningsAreErrors = false;
  /// A pattern for the names of the passes that explain themselves.
  std::optional<std::string> remarks;

  /// Nothing outside the one source can call its functions.
  bool isWholeProgram() const { return inputs.size() == 1 && action == Action::Compile; }
};

/// Takes the arguments after the program's name, and the switches that turn passes off. Throws BadOptions.
Options parseOptions(std::span<const char *const> arguments, std::span<const std::string_view> offSwitches,
                     const Architecture &defaultArchitecture = Architecture::named("sm_75"));

extern const char *const helpText;

} // namespace clptx
