// CUDA fixes an image and a sampler together in a texture object, so each pair that a kernel reads through
// becomes a hidden argument, as does each property of an image that it asks for.
#include "compiler/ir/HiddenArgs.h"
#include "compiler/ir/IrWalks.h"
#include "compiler/ir/Marks.h"
#include "compiler/pipeline/PassContext.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

using namespace llvm;

namespace clptx {
namespace {

using Hidden = manifest::HiddenArg::Kind;

Hidden kindOf(StringRef question) {
  return StringSwitch<Hidden>(question)
      .Case("texture", Hidden::Texture)
      .Case("width", Hidden::ImageWidth)
      .Case("height", Hidden::ImageHeight)
      .Case("depth", Hidden::ImageDepth)
      .Case("array_size", Hidden::ImageArraySize)
      .Case("channel_order", Hidden::ImageChannelOrder)
      .Case("channel_type", Hidden::ImageChannelType)
      .Default(Hidden::Unknown);
}

/// Answers one question. The optimiser may have merged several into one, on a choice of images or samplers.
class Answerer {
public:
  Answerer(CallInst &call, Hidden kind)
      : builder_(&*call.getFunction()->getEntryBlock().getFirstInsertionPt()), type_(call.getType()),
        kind_(kind) {}

  Value *answer(Value *image, Value *sampler) {
    if (const auto known = answers_.find({image, sampler}); known != answers_.end())
      return known->second;
    if (isa<UndefValue>(image) || isa_and_nonnull<UndefValue>(sampler))
      return Constant::getNullValue(type_);
    if (isa<Instruction>(image) && isa_and_nonnull<Instruction>(sampler))
      return answerBoth(*cast<Instruction>(image), *cast<Instruction>(sampler));
    if (auto *choice = dyn_cast<Instruction>(image))
      return distribute(*choice, {image, sampler},
                        [&](unsigned i) { return answer(choice->getOperand(i), sampler); });
    if (auto *choice = dyn_cast_or_null<Instruction>(sampler))
      return distribute(*choice, {image, sampler},
                        [&](unsigned i) { return answer(image, choice->getOperand(i)); });
    return hiddenFor(image, sampler);
  }

  bool failed() const { return failed_; }

private:
  using Pair = std::pair<Value *, Value *>;

  /// Choices that are made together are followed together, which needs fewer textures.
  Value *answerBoth(Instruction &image, Instruction &sampler) {
    auto *imagePhi = dyn_cast<PHINode>(&image);
    auto *samplerPhi = dyn_cast<PHINode>(&sampler);
    if (imagePhi && samplerPhi && image.getParent() == sampler.getParent())
      return distribute(image, {&image, &sampler}, [&](unsigned i) {
        return answer(image.getOperand(i),
                      samplerPhi->getIncomingValueForBlock(imagePhi->getIncomingBlock(i)));
      });
    if (isa<SelectInst>(image) && isa<SelectInst>(sampler) && image.getOperand(0) == sampler.getOperand(0))
      return distribute(image, {&image, &sampler},
                        [&](unsigned i) { return answer(image.getOperand(i), sampler.getOperand(i)); });
    // The later choice is among answers that the earlier one has given by then.
    if (DominatorTree(*image.getFunction()).dominates(&sampler, &image))
      return distribute(image, {&image, &sampler},
                        [&](unsigned i) { return answer(image.getOperand(i), &sampler); });
    return distribute(sampler, {&image, &sampler},
                      [&](unsigned i) { return answer(&image, sampler.getOperand(i)); });
  }

  Value *distribute(Instruction &choice, Pair key, function_ref<Value *(unsigned)> answerOperand) {
    if (!isa<PHINode, SelectInst>(choice))
      return fail();
    return copyChoice(choice, type_, [&](Instruction &copy, unsigned i) {
      answers_[key] = &copy;
      return answerOperand(i);
    });
  }

  Value *hiddenFor(Value *image, Value *sampler) {
    using namespace PatternMatch;
    if (!isa<Argument>(image))
      return fail();
    manifest::HiddenArg hidden{.kind = kind_,
                               .size = static_cast<uint32_t>(type_->getIntegerBitWidth() / 8),
                               .index = cast<Argument>(image)->getArgNo()};
    uint64_t bits = 0;
    if (const auto *argument = dyn_cast_or_null<Argument>(sampler))
      hidden.samplerArg = argument->getArgNo();
    else if (sampler && !match(sampler, m_CombineOr(m_Zero(), m_IntToPtr(m_ConstantInt(bits)))))
      return fail();
    hidden.samplerBits = bits;
    return createHidden(builder_, hidden);
  }

  Value *fail() {
    failed_ = true;
    return Constant::getNullValue(type_);
  }

  IRBuilder<> builder_;
  Type *type_;
  Hidden kind_;
  std::map<Pair, Value *> answers_;
  bool failed_ = false;
};

void answerQuestions(Function &kernel, const manifest::Kernel &description, Diagnostics &diagnostics) {
  for (const auto [arg, argument] : zip(description.args, kernel.args()))
    if (arg.kind == manifest::ArgKind::Image)
      argument.addAttr(Attribute::get(kernel.getContext(), imageMark));
  for (CallInst *call : instructionsOfType<CallInst>(kernel)) {
    if (!isImageQuestion(*call))
      continue;
    Answerer answerer(*call, kindOf(imageQuestionIn(calleeName(*call))));
    Value *answer =
        answerer.answer(call->getArgOperand(0), call->arg_size() > 1 ? call->getArgOperand(1) : nullptr);
    if (answerer.failed())
      diagnostics.error(
          *call, "an image must come from a kernel parameter, and a sampler from a parameter or a constant");
    replaceAndErase(*call, answer);
  }
}

} // namespace

/// Makes a sampler a pointer that holds its bits, and the library's questions about images pure calls.
void prepareImages(Module &module, PassContext &) {
  for (CallInst *call : callsTo(module.getFunction("__translate_sampler_initializer"))) {
    IRBuilder<> builder(call);
    replaceAndErase(*call,
                    builder.CreateIntToPtr(builder.CreateZExt(call->getArgOperand(0), builder.getInt64Ty()),
                                           call->getType()));
  }
  for (Function &function : module) {
    const StringRef question = imageQuestionIn(function.getName());
    const bool isCast = question == "surface" || function.getName() == "__clptx_sampler_bits";
    if (!function.isDeclaration() || (question.empty() && !isCast))
      continue;
    markPure(function);
    for (CallInst *call : callsTo(&function))
      if (isCast)
        replaceAndErase(*call, IRBuilder<>(call).CreatePtrToInt(call->getArgOperand(0), call->getType()));
      else
        call->setAttributes({});
  }
}

/// Runs once every question has been inlined into a kernel.
void lowerImages(Module &, PassContext &context) {
  for (const manifest::Kernel &kernel : context.program.manifest.kernels)
    answerQuestions(context.program.functionOf(kernel), kernel, context.diagnostics);
}

} // namespace clptx
