// Writes a manifest, leaving out whatever has its default value.
#include "abi/Manifest.h"
#include "abi/Spellings.h"
#include "base/Json.h"

namespace clptx::manifest {

using base::Json;

namespace {

template <class Value>
void setUnlessDefault(Json &json, const char *key, const Value &value, const Value &byDefault = {}) {
  if (value != byDefault)
    json[key] = value;
}

template <class Item> Json listOf(const std::vector<Item> &items, Json (*write)(const Item &)) {
  Json list = Json::array();
  for (const Item &item : items)
    list.push_back(write(item));
  return list;
}

Json writeArg(const Arg &arg) {
  Json json;
  json["name"] = arg.name;
  json["kind"] = nameOf(arg.kind, argKindNames);
  json["type"] = arg.type;
  json["size"] = arg.size;
  json["align"] = arg.align;
  setUnlessDefault(json, "declaredType", arg.declaredType);
  setUnlessDefault(json, "pointeeSize", arg.pointeeSize);
  setUnlessDefault(json, "pointeeAlign", arg.pointeeAlign);
  setUnlessDefault(json, "const", arg.isConst);
  setUnlessDefault(json, "restrict", arg.isRestrict);
  setUnlessDefault(json, "span", arg.isSpan);
  setUnlessDefault(json, "volatile", arg.isVolatile);
  setUnlessDefault(json, "written", arg.written, true);
  if (arg.kind == ArgKind::Image)
    json["access"] = nameOf(arg.access, imageAccessNames);
  return json;
}

Json writeCondition(const Condition &condition) {
  using enum Condition::Kind;
  Json json;
  json["kind"] = nameOf(condition.kind, conditionNames);
  setUnlessDefault(json, "args", condition.args);
  if (condition.value != 0 || condition.kind == ArgEquals)
    json["value"] = condition.value;
  if (condition.size != Size3{} || condition.kind == MinGlobalSize || condition.kind == MaxGlobalSize)
    json["size"] = condition.size;
  return json;
}

Json writeHiddenArg(const HiddenArg &hidden) {
  using enum HiddenArg::Kind;
  Json json;
  json["kind"] = nameOf(hidden.kind, hiddenArgNames);
  json["size"] = hidden.size;
  if (hidden.kind != WorkDim && hidden.kind != Backwards)
    json["index"] = hidden.index;
  if (hidden.samplerArg)
    json["samplerArg"] = *hidden.samplerArg;
  else if (hidden.kind == Texture || hidden.kind == TextureToBlend)
    json["samplerBits"] = hidden.samplerBits;
  return json;
}

Json writeVariant(const Variant &variant) {
  Json json;
  json["entry"] = variant.entry;
  json["when"] = listOf(variant.when, writeCondition);
  if (!variant.hidden.empty())
    json["hidden"] = listOf(variant.hidden, writeHiddenArg);
  if (variant.merge) {
    json["merge"]["items"] = variant.merge->items;
    json["merge"]["block"] = variant.merge->block;
  }
  return json;
}

Json writeKernel(const Kernel &kernel) {
  Json json;
  json["name"] = kernel.name;
  json["args"] = listOf(kernel.args, writeArg);
  if (kernel.requiredWorkGroupSize)
    json["requiredWorkGroupSize"] = *kernel.requiredWorkGroupSize;
  setUnlessDefault(json, "attributes", kernel.attributes);
  setUnlessDefault(json, "needsRuntime", kernel.needsRuntime);
  setUnlessDefault(json, "uniformGroups", kernel.uniformGroups);
  setUnlessDefault(json, "usesGroups", kernel.usesGroups, true);
  setUnlessDefault(json, "readsHardwareIds", kernel.readsHardwareIds);
  setUnlessDefault(json, "prints", kernel.prints);
  setUnlessDefault(json, "usesRows", kernel.usesRows);
  setUnlessDefault(json, "selfContained", kernel.selfContained);
  setUnlessDefault(json, "obstacle", kernel.obstacle);
  if (!kernel.variants.empty())
    json["variants"] = listOf(kernel.variants, writeVariant);
  return json;
}

Json writeField(const Field &field) {
  Json json;
  json["name"] = field.name;
  json["type"] = field.type;
  json["offset"] = field.offset;
  json["size"] = field.size;
  setUnlessDefault(json, "extents", field.extents);
  return json;
}

Json writeStruct(const Struct &layout) {
  Json json;
  json["name"] = layout.name;
  json["size"] = layout.size;
  json["align"] = layout.align;
  setUnlessDefault(json, "union", layout.isUnion);
  setUnlessDefault(json, "defaults", layout.defaults);
  json["fields"] = listOf(layout.fields, writeField);
  return json;
}

Json writeModule(const Module &module) {
  Json json;
  json["path"] = module.path;
  try {
    json.dump();
  } catch (const Json::type_error &) {
    throw base::Error("the file name '" + module.path + "' is not UTF-8, so a manifest cannot hold it");
  }
  json["arch"] = module.arch;
  json["kind"] = nameOf(module.kind, moduleKindNames);
  setUnlessDefault(json, "hash", module.hash);
  return json;
}

} // namespace

std::string serialize(const Manifest &manifest) {
  Json json;
  json["format"] = currentFormat;
  setUnlessDefault(json, "compiler", manifest.compiler);
  json["modules"] = listOf(manifest.modules, writeModule);
  setUnlessDefault(json, "constructor", manifest.constructor);
  setUnlessDefault(json, "globalVariableBytes", manifest.globalVariableBytes);
  if (!manifest.structs.empty())
    json["structs"] = listOf(manifest.structs, writeStruct);
  json["kernels"] = listOf(manifest.kernels, writeKernel);
  return base::formatJson(json);
}

} // namespace clptx::manifest
