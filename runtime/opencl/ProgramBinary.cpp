#include "opencl/ProgramBinary.h"

#include "online/Archive.h"

namespace clptx::opencl {
namespace {

constexpr std::string_view tag = "clptx program binary 1";
constexpr std::pair<cl_program_binary_type, std::string_view> typeNames[] = {
    {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, "object"},
    {CL_PROGRAM_BINARY_TYPE_LIBRARY, "library"},
    {CL_PROGRAM_BINARY_TYPE_EXECUTABLE, "executable"}};

bool isSpace(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

} // namespace

// The parts are the type, the manifest, and the modules or the one bitcode object.
std::string packProgram(cl_program_binary_type type, const core::CompileResult &contents) {
  for (const auto &[known, name] : typeNames) {
    if (known == type) {
      std::vector<std::string> parts = {std::string(name), contents.manifest};
      parts.insert(parts.end(), contents.outputs.begin(), contents.outputs.end());
      return core::packArchive(tag, parts);
    }
  }
  return {};
}

std::optional<ProgramBinary> unpackProgram(std::string_view bytes) {
  if (const auto parts = core::unpackArchive(tag, bytes); parts && parts->size() > 2)
    for (const auto &[type, name] : typeNames)
      if (name == (*parts)[0])
        return ProgramBinary{type, {"", (*parts)[1], {parts->begin() + 2, parts->end()}}};
  return std::nullopt;
}

std::optional<std::vector<std::string>> splitOptions(std::string_view text) {
  std::vector<std::string> options;
  bool isInOption = false;
  char quote = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index], next = index + 1 < text.size() ? text[index + 1] : '\0';
    if (!quote && isSpace(letter)) {
      isInOption = false;
      continue;
    }
    if (!isInOption)
      options.emplace_back();
    // In -DLETTER='a' the quotes are part of the macro.
    const bool isQuote =
        quote ? letter == quote
              : letter == '"' || (letter == '\'' && !(isInOption && options.back().starts_with("-D")));
    isInOption = true;
    if (letter == '\\' && (next == '"' || next == ' '))
      options.back() += text[++index];
    else if (isQuote)
      quote = quote ? '\0' : letter;
    else
      options.back() += letter;
  }
  return quote ? std::nullopt : std::optional(options);
}

} // namespace clptx::opencl
