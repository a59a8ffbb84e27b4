// The driver's library exports NVIDIA's PTX Compiler API, whose calls return zero on success.
#include "compiler/output/DriverAssembler.h"

#include "abi/PtxTokens.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Threading.h>

#include <dlfcn.h>

using namespace llvm;

namespace clptx {
namespace {

template <class... Args> bool succeeds(void *library, const char *function, Args... args) {
  const auto address = reinterpret_cast<int (*)(Args...)>(dlsym(library, function));
  return address && address(args...) == 0;
}

/// Code for a target such as sm_90a is assembled only for that.
std::string gpuNameFor(const std::string &ptx, unsigned computeCapability) {
  PtxTokens tokens(ptx);
  std::string_view token = tokens.next();
  while (!token.empty() && token != ".target")
    token = tokens.next();
  const std::string plain = "sm_" + std::to_string(computeCapability);
  return tokens.peek().starts_with(plain) ? std::string(tokens.peek()) : plain;
}

} // namespace

std::optional<std::string> assembleForDriver(const std::string &ptx, unsigned computeCapability,
                                             unsigned driverVersion) {
  void *library = dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_LAZY | RTLD_LOCAL);
  unsigned major = 0, minor = 0;
  if (!library || !succeeds(library, "nvPTXCompilerGetVersion", &major, &minor) ||
      1000 * major + 10 * minor != driverVersion)
    return std::nullopt;

  SmallVector<std::string> options{"--gpu-name=" + gpuNameFor(ptx, computeCapability)};
  if (const unsigned threads =
          assemblerThreadsFor(ptx, driverVersion, hardware_concurrency().compute_thread_count());
      threads > 1)
    options.push_back("--split-compile=" + std::to_string(threads));
  const auto pointers = to_vector(map_range(options, [](const std::string &text) { return text.c_str(); }));

  // The process is about to end, so the handle is not destroyed.
  void *handle = nullptr;
  std::size_t bytes = 0;
  if (!succeeds(library, "nvPTXCompilerCreate", &handle, ptx.size(), ptx.c_str()) ||
      !succeeds(library, "nvPTXCompilerCompile", handle, static_cast<int>(pointers.size()),
                pointers.data()) ||
      !succeeds(library, "nvPTXCompilerGetCompiledProgramSize", handle, &bytes))
    return std::nullopt;
  std::string cubin(bytes, '\0');
  if (!succeeds(library, "nvPTXCompilerGetCompiledProgram", handle, cubin.data()))
    return std::nullopt;
  return cubin;
}

} // namespace clptx
