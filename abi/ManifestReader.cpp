// Parses a manifest and checks it, so that the runtime can trust every index and size in it.
#include "abi/ManifestReader.h"

#include "abi/BuiltinType.h"
#include "abi/Manifest.h"
#include "abi/Spellings.h"
#include "abi/TypeSpelling.h"
#include "base/JsonDocument.h"
#include "base/Wording.h"

#include <algorithm>
#include <bit>
#include <set>

namespace clptx::manifest {

using namespace base;

namespace {

constexpr std::uint64_t maxThreads = 1024;
constexpr std::uint64_t maxMergedItems = 1 << 16;
constexpr std::uint64_t maxTypeBytes = std::uint64_t{1} << 48;

template <class Enum> Enum readName(const JsonValue &json, std::span<const std::string_view> names) {
  if (const auto value = findName<Enum>(json.string(), names))
    return *value;
  json.fail("'" + json.string() + "' is not one of " + joined(names));
}

void readAlignment(const JsonValue &json, std::string_view key, std::uint32_t &target) {
  json.read(key, target);
  if (json.find(key) && !std::has_single_bit(target))
    json[key].fail("an alignment must be a power of two");
}

/// Zero where the manifest must say.
std::uint32_t naturalSize(const Arg &arg) {
  if (arg.kind == ArgKind::Value) {
    const auto type = findBuiltinType(arg.type);
    return type ? type->size() : 0;
  }
  return arg.kind == ArgKind::Local || arg.kind == ArgKind::Sampler ? 4 : 8;
}

/// A type that is spelled as in C gets its OpenCL name, unless the manifest gives it another meaning. `size`
/// is zero if unknown.
std::string usualNameOf(const std::string &type, std::uint64_t size, const std::vector<Struct> &structs) {
  if (findBuiltinType(type))
    return type;
  const std::string name = builtinNameFor(type);
  return !name.empty() && (size == 0 || size == findBuiltinType(name)->size()) &&
                 std::ranges::find(structs, type, &Struct::name) == structs.end()
             ? name
             : type;
}

std::string readArgType(const JsonValue &json, ArgKind kind, const std::vector<Struct> &structs) {
  std::string type = json["type"].string();
  // The kind says that it is a pointer, but people write the star too.
  if (kind != ArgKind::Value && type.size() > 1 && type.find('*') == type.size() - 1)
    type.resize(type.find_last_not_of(' ', type.size() - 2) + 1);
  std::uint64_t size = 0;
  json.read(kind == ArgKind::Value ? "size" : "pointeeSize", size);
  return usualNameOf(type, size, structs);
}

Arg readArg(const JsonValue &json, std::size_t index, const std::vector<Struct> &structs) {
  Arg arg;
  json.read("name", arg.name);
  if (arg.name.empty())
    arg.name = "arg" + std::to_string(index);
  arg.kind = readName<ArgKind>(json["kind"], argKindNames);
  arg.type = readArgType(json, arg.kind, structs);

  const std::uint32_t natural = naturalSize(arg);
  arg.size = natural && !json.find("size") ? natural : json["size"].number(0, maxParameterBytes);
  if (natural && arg.size != natural && !(arg.kind == ArgKind::Local && arg.size == 8))
    json["size"].fail((arg.kind == ArgKind::Value ? arg.type : "this kind of argument") + " takes " +
                      std::to_string(natural) + " bytes");
  arg.align = natural && !json.find("align") ? arg.size : json["align"].number(1, maxParameterBytes);
  readAlignment(json, "align", arg.align);

  json.read("declaredType", arg.declaredType);
  json.read("pointeeSize", arg.pointeeSize);
  readAlignment(json, "pointeeAlign", arg.pointeeAlign);
  json.read("const", arg.isConst);
  json.read("restrict", arg.isRestrict);
  json.read("span", arg.isSpan);
  json.read("volatile", arg.isVolatile);
  json.read("written", arg.written);
  if (const auto access = json.find("access"))
    arg.access = readName<ImageAccess>(*access, imageAccessNames);
  return arg;
}

std::uint32_t readArgIndex(const JsonValue &json, const Kernel &kernel,
                           std::initializer_list<ArgKind> kinds) {
  const std::uint64_t index = json.number();
  if (index >= kernel.args.size())
    json.fail("the kernel has no argument " + std::to_string(index));
  if (std::ranges::find(kinds, kernel.args[index].kind) == kinds.end())
    json.fail("argument '" + kernel.args[index].name + "' is not of kind " +
              std::string(nameOf(*kinds.begin(), argKindNames)));
  return index;
}

Condition readCondition(const JsonValue &json, const Kernel &kernel) {
  using enum Condition::Kind;
  Condition condition;
  condition.kind = findName<Condition::Kind>(json["kind"].string(), conditionNames).value_or(Unknown);
  if (condition.kind == Unknown)
    return condition;
  json.read("value", condition.value);
  for (const JsonValue &index : json.list("args", kernel.args.size()))
    condition.args.push_back(
        condition.kind == ArgEquals     ? readArgIndex(index, kernel, {ArgKind::Value, ArgKind::Sampler})
        : condition.kind == ImageFormat ? readArgIndex(index, kernel, {ArgKind::Image})
                                        : readArgIndex(index, kernel, {ArgKind::Global, ArgKind::Constant}));
  if (condition.kind == ArgEquals && (condition.args.size() != 1 || kernel.args[condition.args[0]].size > 8))
    json.fail("argEquals takes one argument of at most 8 bytes");
  if (condition.kind == ImageFormat && condition.args.size() != 1)
    json.fail("imageFormat takes one argument");
  if (condition.kind == Aligned && !std::has_single_bit(condition.value))
    json.fail("an alignment must be a power of two");
  if (json.find("size") || condition.kind == MinGlobalSize || condition.kind == MaxGlobalSize)
    condition.size = json["size"].size3(0, UINT64_MAX);
  return condition;
}

HiddenArg readHiddenArg(const JsonValue &json, const Kernel &kernel) {
  using enum HiddenArg::Kind;
  HiddenArg hidden;
  hidden.kind = findName<HiddenArg::Kind>(json["kind"].string(), hiddenArgNames).value_or(Unknown);
  if (hidden.kind == Unknown)
    return hidden;
  hidden.size = json["size"].number(4, 8);
  if (!std::has_single_bit(hidden.size))
    json["size"].fail("a hidden argument takes 4 or 8 bytes");
  if (hidden.kind >= Texture)
    hidden.index = readArgIndex(json["index"], kernel, {ArgKind::Image});
  else if (hidden.kind == ByteCount)
    hidden.index = readArgIndex(json["index"], kernel, {ArgKind::Global, ArgKind::Constant, ArgKind::Local});
  else if (hidden.kind != WorkDim && hidden.kind != Backwards)
    hidden.index = json["index"].number(0, 2);
  if (const auto sampler = json.find("samplerArg"))
    hidden.samplerArg = readArgIndex(*sampler, kernel, {ArgKind::Sampler});
  json.read("samplerBits", hidden.samplerBits);
  return hidden;
}

Variant readVariant(const JsonValue &json, const Kernel &kernel) {
  Variant variant;
  variant.entry = json["entry"].string();
  for (const JsonValue &condition : json.list("when", maxArgs))
    variant.when.push_back(readCondition(condition, kernel));
  for (const JsonValue &hidden : json.list("hidden", maxHiddenArgs))
    variant.hidden.push_back(readHiddenArg(hidden, kernel));
  if (const auto merge = json.find("merge"))
    variant.merge = Merge{(*merge)["items"].size3(1, maxMergedItems), (*merge)["block"].size3(1, maxThreads)};
  return variant;
}

Kernel readKernel(const JsonValue &json, const std::vector<Struct> &structs) {
  Kernel kernel;
  kernel.name = json["name"].string();
  std::uint64_t parameterBytes = 0;
  for (const JsonValue &element : json["args"].elements(maxArgs)) {
    const Arg &arg = kernel.args.emplace_back(readArg(element, kernel.args.size(), structs));
    parameterBytes = (parameterBytes + arg.align - 1) / arg.align * arg.align + arg.size;
    if (parameterBytes > maxParameterBytes)
      element.fail("the arguments take more than the limit of " + std::to_string(maxParameterBytes) +
                   " bytes");
  }
  if (const auto size = json.find("requiredWorkGroupSize"))
    kernel.requiredWorkGroupSize = size->size3(1, UINT32_MAX);
  json.read("attributes", kernel.attributes);
  for (const JsonValue &reason : json.list("needsRuntime"))
    kernel.needsRuntime.push_back(reason.string());
  json.read("uniformGroups", kernel.uniformGroups);
  json.read("usesGroups", kernel.usesGroups);
  json.read("readsHardwareIds", kernel.readsHardwareIds);
  json.read("prints", kernel.prints);
  json.read("usesRows", kernel.usesRows);
  json.read("selfContained", kernel.selfContained);
  json.read("obstacle", kernel.obstacle);
  for (const JsonValue &variant : json.list("variants", maxVariants))
    kernel.variants.push_back(readVariant(variant, kernel));
  if (kernel.variants.empty()) {
    Variant &plain = kernel.variants.emplace_back();
    plain.entry = kernel.name;
    plain.when.emplace_back().kind = Condition::Kind::RegularRange;
  }
  return kernel;
}

Field readField(const JsonValue &json, const Struct &owner, const std::vector<Struct> &structs) {
  Field field;
  json.read("name", field.name);
  field.offset = json["offset"].number(0, owner.size);
  field.size = json["size"].number(0, owner.size - field.offset);
  for (const JsonValue &extent : json.list("extents", maxJsonDepth))
    field.extents.push_back(extent.number(0, maxTypeBytes));
  field.type = usualNameOf(json["type"].string(), field.extents.empty() ? field.size : 0, structs);
  return field;
}

Struct readStruct(const JsonValue &json, const std::vector<Struct> &earlier) {
  Struct layout;
  layout.name = json["name"].string();
  layout.size = json["size"].number(0, maxTypeBytes);
  layout.align = json["align"].number(1, UINT32_MAX);
  readAlignment(json, "align", layout.align);
  json.read("union", layout.isUnion);
  json.read("defaults", layout.defaults);
  if (!layout.defaults.empty() &&
      (layout.defaults.size() != 2 * layout.size ||
       layout.defaults.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos))
    json["defaults"].fail("expected two hexadecimal digits for each of the struct's bytes");
  for (const JsonValue &field : json.list("fields"))
    layout.fields.push_back(readField(field, layout, earlier));
  return layout;
}

Module readModule(const JsonValue &json) {
  Module module;
  module.path = json["path"].string();
  json.read("arch", module.arch);
  json.read("hash", module.hash);
  if (const auto kind = json.find("kind"))
    module.kind = readName<ModuleKind>(*kind, moduleKindNames);
  else if (module.path.ends_with(".cubin"))
    module.kind = ModuleKind::Cubin;
  else if (module.path.ends_with(".fatbin"))
    module.kind = ModuleKind::Fatbin;
  return module;
}

Manifest readManifest(const JsonValue &root) {
  root.requireFormat(currentFormat, "manifest");

  Manifest manifest;
  root.read("compiler", manifest.compiler);
  root.read("constructor", manifest.constructor);
  root.read("globalVariableBytes", manifest.globalVariableBytes);
  for (const JsonValue &module : root["modules"].elements())
    manifest.modules.push_back(readModule(module));
  if (manifest.modules.empty())
    root["modules"].fail("a manifest needs at least one module");

  for (const JsonValue &layout : root.list("structs"))
    manifest.structs.push_back(readStruct(layout, manifest.structs));
  std::set<std::string> kernelNames;
  for (const JsonValue &element : root["kernels"].elements())
    if (const Kernel &kernel = manifest.kernels.emplace_back(readKernel(element, manifest.structs));
        !kernelNames.insert(kernel.name).second)
      element.fail("there are two kernels named '" + kernel.name + "'");
  return manifest;
}

} // namespace

Manifest parse(std::string_view json, std::string_view fileName) {
  return readManifest(JsonDocument(json, fileName).root());
}

std::vector<std::string> findMisspeltKeys(std::string_view json, std::string_view fileName) {
  return JsonDocument(json, fileName).findMisspeltKeys(readManifest);
}

} // namespace clptx::manifest
