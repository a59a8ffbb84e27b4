#include "runtime/opencl/programs/ProgramBinary.h"

#include "abi/Manifest.h"
#include "abi/PtxTokens.h"
#include "base/Hash.h"
#include "runtime/build/Archive.h"
#include "runtime/opencl/programs/NvidiaPtx.h"

#include <clptx/error.hpp>

#include <algorithm>

namespace clptx::opencl {
namespace {

constexpr std::string_view archiveTag = "clptx program binary 1";
constexpr std::pair<cl_program_binary_type, std::string_view> typeNames[] = {
    {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, "object"},
    {CL_PROGRAM_BINARY_TYPE_LIBRARY, "library"},
    {CL_PROGRAM_BINARY_TYPE_EXECUTABLE, "executable"}};

constexpr std::string_view textTag = "// clptx program binary 2\n", manifestLine = "//|";

bool isPtx(std::string_view bytes) { return PtxTokens(bytes).next() == ".version"; }

std::string_view takeLine(std::string_view &text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

std::string packText(std::string_view manifest, const std::string &ptx) {
  std::string text(textTag);
  while (!manifest.empty())
    text.append(manifestLine).append(takeLine(manifest)).append("\n");
  return text + ptx;
}

/// An edit may have changed only a kernel's plain entry, and what the compiler proved of it.
void forgetWhatEditsMayBreak(manifest::Manifest &manifest) {
  manifest.modules[0].hash.clear();
  for (manifest::Kernel &kernel : manifest.kernels) {
    kernel.usesGroups = true;
    kernel.selfContained = false;
    for (manifest::Arg &arg : kernel.args)
      arg.written = true;
    if (std::ranges::count(kernel.variants, kernel.name, &manifest::Variant::entry) != 0)
      std::erase_if(kernel.variants, [&](const auto &variant) { return variant.entry != kernel.name; });
  }
}

core::CompileResult unpackText(std::string_view text) {
  std::string manifestText;
  while (text.starts_with(manifestLine))
    manifestText.append(takeLine(text).substr(manifestLine.size())).append("\n");
  try {
    manifest::Manifest manifest = manifest::parse(manifestText, "the program binary's manifest");
    if (const std::string &hash = manifest.modules[0].hash; !hash.empty() && hash != base::hashOf(text)) {
      forgetWhatEditsMayBreak(manifest);
      manifestText = manifest::serialize(manifest);
    }
  } catch (const base::Error &error) {
    throw Error(Error::Code::InvalidProgram, error.what());
  }
  return {"", manifestText, {std::string(text)}};
}

} // namespace

// An archive's parts are the type, the manifest, and the modules or the one bitcode object.
std::string packProgram(cl_program_binary_type type, const core::CompileResult &contents) {
  if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE && contents.outputs.size() == 1 && isPtx(contents.outputs[0]))
    return packText(contents.manifest, contents.outputs[0]);
  for (const auto &[known, name] : typeNames) {
    if (known == type) {
      std::vector<std::string> parts = {std::string(name), contents.manifest};
      parts.insert(parts.end(), contents.outputs.begin(), contents.outputs.end());
      return core::packArchive(archiveTag, parts);
    }
  }
  return {};
}

std::optional<ProgramBinary> unpackProgram(std::string_view bytes) {
  if (isPtx(bytes)) {
    // Hosts often count a closing NUL, and NVIDIA's driver writes some.
    const std::string_view text = bytes.substr(0, bytes.find('\0'));
    return ProgramBinary{CL_PROGRAM_BINARY_TYPE_EXECUTABLE, text.starts_with(textTag)
                                                                ? unpackText(text.substr(textTag.size()))
                                                                : adoptNvidiaPtx(text)};
  }
  if (const auto parts = core::unpackArchive(archiveTag, bytes); parts && parts->size() > 2)
    for (const auto &[type, name] : typeNames)
      if (name == (*parts)[0])
        return ProgramBinary{type, {"", (*parts)[1], {parts->begin() + 2, parts->end()}}};
  return std::nullopt;
}

} // namespace clptx::opencl
