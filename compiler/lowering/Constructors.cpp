#include "lowering/Constructors.h"

#include "lowering/WorkItems.h"

#include <llvm/IR/IRBuilder.h>

#include <map>

using namespace llvm;

namespace clptx {

void lowerConstructors(Program &program) {
  Module &module = *program.module;
  // Nothing runs when a module is unloaded.
  if (GlobalVariable *destructors = module.getNamedGlobal("llvm.global_dtors"))
    destructors->eraseFromParent();
  GlobalVariable *list = module.getNamedGlobal("llvm.global_ctors");
  if (!list)
    return;

  std::multimap<uint64_t, Function *> constructors;
  for (Value *row : list->getInitializer()->operand_values())
    if (auto *function = dyn_cast<Function>(cast<Constant>(row)->getAggregateElement(1)))
      constructors.emplace(cast<ConstantInt>(cast<Constant>(row)->getAggregateElement(0U))->getZExtValue(),
                           function);
  list->eraseFromParent();
  if (constructors.empty())
    return;

  IRBuilder<> builder(module.getContext());
  Function *entry = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                     GlobalValue::ExternalLinkage, "clptx$construct", module);
  entry->setCallingConv(CallingConv::PTX_Kernel);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", entry));
  for (Function *constructor : make_second_range(constructors)) {
    // Clang makes a kernel of each.
    constructor->setCallingConv(CallingConv::C);
    replaceQueries(*constructor, [](IRBuilderBase &at, Query query, unsigned) {
      return at.getInt64(
          !is_contained({Query::GlobalId, Query::LocalId, Query::GroupId, Query::GlobalOffset}, query));
    });
    builder.CreateCall(constructor);
  }
  builder.CreateRetVoid();
  program.manifest.constructor = entry->getName();
}

} // namespace clptx
