// The texture hardware filters some formats less precisely than Khronos's tests ask. A kernel's entry for any
// range blends their texels itself, and its other entries leave such launches to that one.
#include "compiler/ir/HiddenArgs.h"
#include "compiler/ir/IrWalks.h"
#include "compiler/ir/Variant.h"
#include "compiler/pipeline/PassContext.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <deque>

using namespace llvm;

namespace clptx {
namespace {

using manifest::HiddenArg;

constexpr unsigned channels = 4;
using Texel = std::array<Value *, channels>;

/// How many coordinates a read of the built-in library filters along. Zero for anything else.
unsigned filteredAxesOf(const CallInst &call) {
  StringRef text = inlinePtx(call);
  if (!text.consume_front("tex.level.") || !text.contains(".v4.u32.f32 ") || call.arg_size() != 4)
    return 0;
  return StringSwitch<unsigned>(text.split('.').first)
      .Cases({"1d", "a1d"}, 1)
      .Cases({"2d", "a2d"}, 2)
      .Case("3d", 3)
      .Default(0);
}

/// Gives something else of the image and the sampler that a texture stands for, also where that is a choice.
class Twins {
public:
  using Make = std::function<Value *(IRBuilderBase &, const HiddenArg &texture)>;

  Twins(Function &entry, Type *type, Make make)
      : top_(&*entry.getEntryBlock().getFirstInsertionPt()), type_(type), make_(std::move(make)) {}

  Value *of(Value *texture) {
    if (Value *known = twins_.lookup(texture))
      return known;
    if (const std::optional<HiddenArg> hidden = hiddenArgOf(*texture))
      return twins_[texture] = make_(top_, *hidden);
    if (!isa<PHINode, SelectInst, FreezeInst>(texture))
      return Constant::getNullValue(type_);
    auto *choice = cast<Instruction>(texture);
    return copyChoice(*choice, type_, [&](Instruction &copy, unsigned i) {
      twins_[texture] = &copy;
      return of(choice->getOperand(i));
    });
  }

private:
  IRBuilder<> top_;
  Type *type_;
  Make make_;
  DenseMap<Value *, Value *> twins_;
};

Value *unfilteredTexture(IRBuilderBase &builder, HiddenArg texture) {
  if (!texture.mayBeFiltered())
    return builder.getInt64(0);
  texture.kind = HiddenArg::Kind::TextureToBlend;
  return createHidden(builder, texture);
}

/// What turns a coordinate into texels.
Value *scaleOf(IRBuilderBase &builder, const HiddenArg &texture, unsigned axis) {
  using enum HiddenArg::Kind;
  Value *bits =
      texture.samplerArg
          ? builder.CreatePtrToInt(builder.GetInsertBlock()->getParent()->getArg(*texture.samplerArg),
                                   builder.getInt32Ty())
          : builder.getInt32(texture.samplerBits);
  Value *size = createHidden(
      builder,
      {.kind = std::array{ImageWidth, ImageHeight, ImageDepth}[axis], .size = 4, .index = texture.index});
  Value *isNormalized = builder.CreateIsNotNull(builder.CreateAnd(bits, manifest::normalizedSamplerBit));
  return builder.CreateUIToFP(builder.CreateSelect(isNormalized, size, builder.getInt32(1)),
                              builder.getFloatTy());
}

/// Reads the texels around a point at their centres, so the hardware still applies the sampler's addressing.
class Blend {
public:
  Blend(IRBuilderBase &builder, const CallInst &read, Value *texture, ArrayRef<Value *> scales)
      : builder_(builder), read_(read), operands_(read.args()) {
    operands_[0] = texture;
    const auto constant = [&](double value) { return ConstantFP::get(builder.getFloatTy(), value); };
    for (const auto [axis, scale] : enumerate(scales)) {
      Value *coordinate = builder.CreateBitCast(operands_[1 + axis], builder.getFloatTy());
      Value *texels = builder.CreateFSub(builder.CreateFMul(coordinate, scale), constant(0.5));
      Value *first = builder.CreateUnaryIntrinsic(Intrinsic::floor, texels);
      const auto centreAfter = [&](double distance) {
        return builder.CreateBitCast(builder.CreateFDiv(builder.CreateFAdd(first, constant(distance)), scale),
                                     builder.getInt32Ty());
      };
      axes_.push_back({centreAfter(0.5), centreAfter(1.5), builder.CreateFSub(texels, first)});
    }
  }

  Value *result() {
    Value *all = PoisonValue::get(read_.getType());
    for (const auto [index, channel] : enumerate(from(0)))
      all = builder_.CreateInsertValue(all, builder_.CreateBitCast(channel, builder_.getInt32Ty()), index);
    return all;
  }

private:
  struct Axis {
    Value *low, *high, *weight;
  };

  Texel from(size_t axis) {
    Texel texel{};
    if (axis == axes_.size()) {
      Value *words = builder_.CreateCall(read_.getFunctionType(), read_.getCalledOperand(), operands_);
      for (unsigned index = 0; index < channels; ++index)
        texel[index] =
            builder_.CreateBitCast(builder_.CreateExtractValue(words, index), builder_.getFloatTy());
      return texel;
    }
    operands_[1 + axis] = axes_[axis].low;
    texel = from(axis + 1);
    operands_[1 + axis] = axes_[axis].high;
    for (const auto [low, high] : zip(texel, from(axis + 1)))
      low = builder_.CreateFMA(builder_.CreateFSub(high, low), axes_[axis].weight, low);
    return texel;
  }

  IRBuilderBase &builder_;
  const CallInst &read_;
  SmallVector<Value *, 4> operands_;
  SmallVector<Axis, 3> axes_;
};

void blendWhereAsked(Function &entry) {
  IRBuilder<> builder(entry.getContext());
  Twins textures(entry, builder.getInt64Ty(), unfilteredTexture);
  std::deque<Twins> scales;
  for (unsigned axis = 0; axis < 3; ++axis)
    scales.emplace_back(entry, builder.getFloatTy(), [axis](IRBuilderBase &top, const HiddenArg &texture) {
      return scaleOf(top, texture, axis);
    });
  // All twins are made before any block is split, since they are inserted in the first.
  std::vector<std::tuple<CallInst *, Value *, SmallVector<Value *, 3>>> reads;
  for (CallInst *read : instructionsOfType<CallInst>(entry))
    if (const unsigned axes = filteredAxesOf(*read); axes != 0)
      if (Value *texture = textures.of(read->getArgOperand(0)); !isa<Constant>(texture)) {
        reads.emplace_back(read, texture, SmallVector<Value *, 3>());
        for (unsigned axis = 0; axis < axes; ++axis)
          std::get<2>(reads.back()).push_back(scales[axis].of(read->getArgOperand(0)));
      }

  for (const auto &[read, texture, scale] : reads) {
    builder.SetInsertPoint(read);
    Instruction *blending = nullptr, *filtering = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateIsNotNull(texture), read, &blending, &filtering);
    builder.SetInsertPoint(read);
    PHINode *either = builder.CreatePHI(read->getType(), 2);
    read->replaceAllUsesWith(either);
    read->moveBefore(filtering->getIterator());
    either->addIncoming(read, filtering->getParent());
    builder.SetInsertPoint(blending);
    either->addIncoming(Blend(builder, *read, texture, scale).result(), blending->getParent());
  }
}

} // namespace

void blendTexels(Function &entry, PassContext &context) {
  const manifest::Kernel *kernel = kernelOf(entry, context.program);
  // A kernel that reads the hardware's ids has no entry for any range.
  if (!kernel || kernel->readsHardwareIds ||
      none_of(hiddenArgsOf(entry), std::mem_fn(&HiddenArg::mayBeFiltered)))
    return;
  if (roleOf(entry) == Role::Any)
    blendWhereAsked(entry);
  else
    addCondition(entry, {.kind = manifest::Condition::Kind::PreciseFilters});
}

} // namespace clptx
