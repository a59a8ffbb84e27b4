#include "abi/CompileProtocol.h"

#include "abi/Spellings.h"
#include "base/Error.h"

#include <nlohmann/json.hpp>

namespace clptx {

namespace manifest {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Condition, kind, args, value, size)
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Wish, kernel, facts, areDisjoint, areAligned, hasOffset,
                                                isRegular, isIrregular, maxThreads, typicalGlobalSize)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Advice::Unlock, arg, most)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Advice::Work, count, args)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Advice, kernel, unlocks, work, asksGlobalSize)

// The library's macro for enumerations keeps its names in statics, which are gone when the runtime saves its
// notes at exit.
constexpr std::string_view inputNames[] = {"text", "file", "objects", "seed"};
constexpr std::string_view statusNames[] = {"success", "badOptions", "badSource", "linkFailed", "crashed"};

template <class Enum, std::size_t N>
static Enum enumeratorNamed(const nlohmann::json &name, const std::string_view (&names)[N]) {
  if (const auto value = manifest::findName<Enum>(name.get<std::string>(), names))
    return *value;
  throw base::Error("a compile request or result has the unknown word " + name.dump());
}

static void to_json(nlohmann::json &json, CompileRequest::Input input) {
  json = manifest::nameOf(input, inputNames);
}
static void from_json(const nlohmann::json &json, CompileRequest::Input &input) {
  input = enumeratorNamed<CompileRequest::Input>(json, inputNames);
}
static void to_json(nlohmann::json &json, CompileResult::Status status) {
  json = manifest::nameOf(status, statusNames);
}
static void from_json(const nlohmann::json &json, CompileResult::Status &status) {
  status = enumeratorNamed<CompileResult::Status>(json, statusNames);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompileRequest::Header, name, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CompileRequest, input, source, objects, makesObject, options,
                                                headers, computeCapability, isLazy, wish,
                                                maxOverlappingBlocks, assemblerVersion)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompileResult, status, log, manifest, outputs, filesRead, filesMissed,
                                   isRepeatable, advice, seed, overlappingEntries, isAssembled)

namespace {

using nlohmann::json;

/// Sources, paths and objects need not be UTF-8, as JSON's strings must.
std::string asCharacters(const std::string &bytes) {
  std::string text;
  text.reserve(bytes.size());
  for (const unsigned char byte : bytes) {
    if (byte >= 0x80)
      text += static_cast<char>(0xC0 | byte >> 6);
    text += static_cast<char>(byte & (byte >= 0x80 ? 0xBF : 0x7F));
  }
  return text;
}

std::string asBytes(const std::string &text) {
  std::string bytes;
  bytes.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const unsigned char first = text[at];
    if (first > 0xC3)
      throw base::Error("a compile request or result holds a character that is not a byte");
    bytes += static_cast<char>(first < 0x80 ? first : first << 6 | (text[++at] & 0x3F));
  }
  return bytes;
}

void convertStrings(json &value, std::string (*convert)(const std::string &)) {
  if (value.is_string())
    value = convert(value.get_ref<const std::string &>());
  else if (value.is_structured())
    for (json &part : value)
      convertStrings(part, convert);
}

std::string write(json value) {
  convertStrings(value, asCharacters);
  return value.dump() + "\n";
}

template <class Message> Message read(std::string_view text, const std::string &what) {
  try {
    json value = json::parse(text);
    convertStrings(value, asBytes);
    return value.get<Message>();
  } catch (const json::exception &error) {
    throw base::Error("this is not a compile " + what + ": " + error.what());
  }
}

} // namespace

std::string serialize(const CompileRequest &request) { return write(request); }
std::string serialize(const CompileResult &result) { return write(result); }
std::string serialize(const Wish &wish) { return write(wish); }
Wish parseWish(std::string_view json) { return read<Wish>(json, "wish"); }
CompileRequest parseRequest(std::string_view json) { return read<CompileRequest>(json, "request"); }
CompileResult parseResult(std::string_view json) { return read<CompileResult>(json, "result"); }

} // namespace clptx
