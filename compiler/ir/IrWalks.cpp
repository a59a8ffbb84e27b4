#include "compiler/ir/IrWalks.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace clptx {

bool hasLoops(const Function &function) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> edges;
  FindFunctionBackedges(function, edges);
  return !edges.empty();
}

bool dependsOn(Value &root, function_ref<bool(Value *)> isSource) {
  SmallSetVector<Value *, 16> slice;
  slice.insert(&root);
  for (size_t next = 0; next < slice.size(); ++next)
    if (auto *instruction = dyn_cast<Instruction>(slice[next]))
      slice.insert_range(instruction->operand_values());
  return any_of(slice, isSource);
}

Instruction *copyChoice(Instruction &choice, Type *type,
                        function_ref<Value *(Instruction &, unsigned)> valueFor) {
  Instruction *copy = choice.clone();
  copy->mutateType(type);
  copy->insertBefore(choice.getIterator());
  for (unsigned i = isa<SelectInst>(choice) ? 1 : 0; i < choice.getNumOperands(); ++i)
    copy->setOperand(i, valueFor(*copy, i));
  return copy;
}

SmallVector<CallInst *> callsTo(Function *function) {
  SmallVector<CallInst *> calls;
  if (function)
    for (Use &use : function->uses())
      if (auto *call = dyn_cast<CallInst>(use.getUser()); call && call->isCallee(&use))
        calls.push_back(call);
  return calls;
}

FunctionSet reachableFrom(Function &root) {
  FunctionSet reached;
  reached.insert(&root);
  for (size_t next = 0; next < reached.size(); ++next)
    for (CallInst *call : instructionsOfType<CallInst>(*reached[next]))
      if (Function *callee = call->getCalledFunction(); callee && !callee->isDeclaration())
        reached.insert(callee);
  return reached;
}

FunctionSet functionsReaching(Module &module, function_ref<bool(Instruction &)> matches) {
  FunctionSet found;
  for (Function &function : module)
    if (any_of(instructions(function), matches))
      found.insert(&function);
  for (size_t next = 0; next < found.size(); ++next)
    for (CallInst *call : callsTo(found[next]))
      found.insert(call->getFunction());
  return found;
}

StringRef calleeName(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  return call && call->getCalledFunction() ? call->getCalledFunction()->getName() : StringRef();
}

StringRef inlinePtx(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->isInlineAsm() ? cast<InlineAsm>(call->getCalledOperand())->getAsmString()
                                     : StringRef();
}

void forEachGlobalIn(Value &value, function_ref<void(GlobalValue &)> visit) {
  if (auto *global = dyn_cast<GlobalValue>(&value))
    visit(*global);
  else if (isa<ConstantExpr, ConstantAggregate>(value))
    for (Value *operand : cast<User>(value).operands())
      forEachGlobalIn(*operand, visit);
}

Function &moveToNewFunction(Function &old, FunctionType *type) {
  Function *fresh = Function::Create(type, old.getLinkage());
  old.getParent()->getFunctionList().insert(old.getIterator(), fresh);
  fresh->copyAttributesFrom(&old);
  fresh->setSubprogram(old.getSubprogram());
  fresh->takeName(&old);
  fresh->splice(fresh->begin(), &old);
  return *fresh;
}

void moveBody(Function &from, Function &to) {
  to.deleteBody();
  to.splice(to.end(), &from);
  to.copyMetadata(&from, 0);
  for (const auto [old, fresh] : zip(from.args(), to.args()))
    old.replaceAllUsesWith(&fresh);
}

void replaceAndErase(Instruction &instruction, Value *replacement) {
  instruction.replaceAllUsesWith(replacement);
  instruction.eraseFromParent();
}

} // namespace clptx
