// Copies kernels for the values that --specialize, or a wish, gives their arguments, image formats and sizes.
#include "abi/BuiltinType.h"
#include "compiler/ir/HiddenArgs.h"
#include "compiler/ir/IrWalks.h"
#include "compiler/ir/Queries.h"
#include "compiler/ir/Variant.h"
#include "compiler/pipeline/PassContext.h"
#include "compiler/support/Failure.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;
using clptx::manifest::BuiltinType;

namespace clptx {
namespace {

using manifest::Condition;

/// One condition for each specialised argument or size.
using Combination = Conditions;

constexpr size_t maxCombinations = 64;

template <class Named> std::string namesOf(const std::vector<Named> &all) {
  return all.empty() ? "none"
                     : join(map_range(all, [](const Named &one) { return StringRef(one.name); }), ", ");
}

std::optional<uint64_t> floatBits(StringRef text, const BuiltinType &type) {
  APFloat number(type.isBfloat16()      ? APFloat::BFloat()
                 : type.scalarSize == 2 ? APFloat::IEEEhalf()
                 : type.scalarSize == 4 ? APFloat::IEEEsingle()
                                        : APFloat::IEEEdouble());
  if (!text.equals_insensitive("inf") && !text.equals_insensitive("-inf"))
    text.consume_back("f");
  const std::optional<APFloat::opStatus> status =
      expectedToOptional(number.convertFromString(text, APFloat::rmNearestTiesToEven));
  if (!status || (*status & APFloat::opOverflow))
    return std::nullopt;
  return number.bitcastToAPInt().getZExtValue();
}

std::optional<uint64_t> bitsOf(StringRef text, const BuiltinType &type) {
  if (type.scalarClass == BuiltinType::Class::Float)
    return floatBits(text, type);
  const unsigned bits = type.scalarSize * 8;
  const unsigned radix = text.ltrim('-').starts_with_insensitive("0x") ? 0 : 10;
  if (int64_t number = 0; type.scalarClass == BuiltinType::Class::Signed)
    return !text.getAsInteger(radix, number) && isIntN(bits, number)
               ? std::optional(static_cast<uint64_t>(number) & maxUIntN(bits))
               : std::nullopt;
  uint64_t number = 0;
  return !text.getAsInteger(radix, number) && isUIntN(bits, number) ? std::optional(number) : std::nullopt;
}

/// Such as "256" or "16x16".
Condition sizeCondition(Condition::Kind kind, StringRef text) {
  Condition condition{.kind = kind, .size = {1, 1, 1}};
  const auto parts = to_vector(split(text, 'x'));
  bool isValid = parts.size() <= 3;
  for (const auto [part, extent] : zip(parts, condition.size))
    isValid &= to_integer(part, extent, 10) && extent != 0 && extent <= UINT32_MAX;
  if (const manifest::Size3 &size = condition.size;
      !isValid || (kind == Condition::Kind::LocalSize &&
                   (size[0] > 1024 || size[1] > 1024 || size[2] > 64 || size[0] * size[1] * size[2] > 1024)))
    throw BadOptions("--specialize: '" + text.str() +
                     "' is not a size that a launch can have, such as 256 or 16x16");
  return condition;
}

Condition conditionFor(const manifest::Kernel &kernel, const Specialization &request,
                       const std::string &text) {
  if (request.arg == "get_local_size" && kernel.requiredWorkGroupSize)
    throw BadOptions("--specialize: '" + kernel.name + "' requires its local size already");
  if (request.arg == "get_local_size" || request.arg == "get_global_size")
    return sizeCondition(
        request.arg == "get_local_size" ? Condition::Kind::LocalSize : Condition::Kind::GlobalSize, text);
  const auto arg =
      find_if(kernel.args, [&](const manifest::Arg &candidate) { return candidate.name == request.arg; });
  if (arg == kernel.args.end())
    throw BadOptions("--specialize: the kernel '" + kernel.name + "' has no argument '" + request.arg +
                     "'; it has " + namesOf(kernel.args));
  const std::optional<BuiltinType> type = manifest::findBuiltinType(arg->type);
  if (arg->kind != manifest::ArgKind::Value || !type || type->lanes != 1)
    throw BadOptions("--specialize: '" + arg->name + "' of '" + kernel.name + "' is not a scalar number");

  const std::optional<uint64_t> bits = bitsOf(text, *type);
  if (!bits)
    throw BadOptions("--specialize: '" + text + "' is not a value of type " + arg->type + ", which '" +
                     arg->name + "' has");
  return {.kind = Condition::Kind::ArgEquals,
          .args = {static_cast<uint32_t>(arg - kernel.args.begin())},
          .value = *bits};
}

void checkSpecializedKernels(const Options &options, const manifest::Manifest &manifest) {
  for (const Specialization &request : options.specializations)
    if (none_of(manifest.kernels,
                [&](const manifest::Kernel &kernel) { return kernel.name == request.kernel; }))
      throw BadOptions("--specialize: there is no kernel '" + request.kernel + "'; the program has " +
                       namesOf(manifest.kernels));
}

std::vector<Combination> combinationsFor(const manifest::Kernel &kernel, const Options &options) {
  MapVector<StringRef, Conditions> values;
  for (const Specialization &request : options.specializations)
    if (request.kernel == kernel.name)
      for (const std::string &text : request.values)
        if (const Condition condition = conditionFor(kernel, request, text);
            !is_contained(values[request.arg], condition))
          values[request.arg].push_back(condition);
  if (values.empty())
    return {};

  std::vector<Combination> combinations(1);
  for (const auto &[arg, choices] : values) {
    if (combinations.size() * choices.size() > maxCombinations)
      throw BadOptions("--specialize: the values for '" + kernel.name +
                       "' make more combinations than the limit of " + std::to_string(maxCombinations));
    std::vector<Combination> longer;
    for (const Combination &start : combinations)
      for (const Condition &choice : choices)
        longer.emplace_back(start).push_back(choice);
    combinations = std::move(longer);
  }
  return combinations;
}

void substituteArgument(Argument &argument, uint64_t value) {
  Type *type = argument.getType();
  Constant *bits = ConstantInt::get(argument.getContext(), APInt(type->getPrimitiveSizeInBits(), value));
  argument.replaceAllUsesWith(ConstantExpr::getBitCast(bits, type));
}

void substituteFormat(Function &entry, const Condition &format) {
  using enum manifest::HiddenArg::Kind;
  for (CallInst *call : instructionsOfType<CallInst>(entry))
    if (const std::optional<manifest::HiddenArg> hidden = hiddenArgOf(*call);
        hidden && (hidden->kind == ImageChannelOrder || hidden->kind == ImageChannelType) &&
        hidden->index == format.args.front())
      replaceAndErase(
          *call, ConstantInt::get(call->getType(), format.size[hidden->kind == ImageChannelOrder ? 0 : 1]));
}

void substituteSizes(Function &entry, const std::optional<manifest::Size3> &local,
                     const std::optional<manifest::Size3> &global) {
  replaceQueries(entry, [&](IRBuilderBase &builder, Query query, unsigned dimension) -> Value * {
    if (local && (query == Query::LocalSize || query == Query::EnqueuedLocalSize))
      return builder.getInt64((*local)[dimension]);
    if (global && query == Query::GlobalSize)
      return builder.getInt64((*global)[dimension]);
    if (local && global && query == Query::NumGroups)
      return builder.getInt64((*global)[dimension] / (*local)[dimension]);
    if (!local || query != Query::LocalId)
      return nullptr;
    auto *id = cast<CallInst>(createQuery(builder, query, dimension));
    id->addRangeRetAttr(ConstantRange(APInt(64, 0), APInt(64, (*local)[dimension])));
    return id;
  });
}

void apply(const Combination &combination, Function &entry, PassContext &context) {
  setConditions(entry, combination);
  std::optional<manifest::Size3> local, global;
  for (const Condition &condition : combination) {
    if (condition.kind == Condition::Kind::ArgEquals)
      substituteArgument(*entry.getArg(condition.args.front()), condition.value);
    else if (condition.kind == Condition::Kind::ImageFormat)
      substituteFormat(entry, condition);
    else
      (condition.kind == Condition::Kind::LocalSize ? local : global) = condition.size;
  }
  substituteSizes(entry, local, global);
  if (context.optimizes() && !combination.empty())
    context.passes.simplify(entry);
}

/// Part of an entry's name, such as "$size_3".
std::string suffixFor(const manifest::Kernel &kernel, const Combination &combination) {
  std::string suffix;
  for (const Condition &condition : combination) {
    if (condition.kind == Condition::Kind::ImageFormat) {
      suffix += StringRef(suffix).ends_with("$formats") ? "" : "$formats";
      continue;
    }
    if (condition.kind != Condition::Kind::ArgEquals) {
      suffix += formatv("${0}_{1:$[x]}", condition.kind == Condition::Kind::LocalSize ? "local" : "global",
                        make_range(condition.size.begin(), condition.size.end()));
      continue;
    }
    const std::string &name = kernel.args[condition.args.front()].name;
    suffix += "$" + (isASCII(name) ? name : std::to_string(condition.args.front())) + "_" +
              std::to_string(condition.value);
  }
  return suffix;
}

/// The kernel itself is not built again, so it turns into the last of the entries that are wanted.
void grant(const Wish &wish, const manifest::Kernel &kernel, PassContext &context) {
  Function &plain = context.program.functionOf(kernel);
  Function *regular = &plain;
  if (wish.isIrregular) {
    regular = wish.isRegular ? &copyEntry(plain, "", Role::Regular, Rank::Before) : nullptr;
    renameEntry(plain, kernel.name + "$any", Role::Any);
  }
  if (regular) {
    const std::string suffix = suffixFor(kernel, wish.facts) + (wish.hasOffset ? "$offset" : "");
    renameEntry(*regular, kernel.name + (suffix.empty() ? "$regular" : suffix), Role::Regular);
    apply(wish.facts, *regular, context);
  }
}

} // namespace

void specialize(Module &, PassContext &context) {
  const std::vector<manifest::Kernel> &kernels = context.program.manifest.kernels;
  if (context.options.wish)
    return grant(*context.options.wish, kernels.front(), context);
  checkSpecializedKernels(context.options, context.program.manifest);
  for (const manifest::Kernel &kernel : kernels)
    for (const Combination &combination : combinationsFor(kernel, context.options))
      apply(combination,
            copyEntry(context.program.functionOf(kernel), kernel.name + suffixFor(kernel, combination),
                      Role::Regular, Rank::Before),
            context);
}

} // namespace clptx
