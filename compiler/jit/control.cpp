#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/jit/operations.h"

namespace oikos::jit {

using llvm::Value;

llvm::Function& declare(llvm::Module& module, const llvm::Twine& name, llvm::FunctionType* signature,
                        llvm::GlobalValue::LinkageTypes linkage) {
  llvm::Function& function = *llvm::Function::Create(signature, linkage, name, module);
  function.setDoesNotThrow();
  function.addFnAttr(llvm::Attribute::NoInline);
  function.addFnAttr("prefer-vector-width", "512");  // Intel's tuning would split the widest vectors in two.
  function.addFnAttr("frame-pointer", "all");        // Without one, spilled vectors are not aligned.
  return function;
}

llvm::Function& declare_kernel(llvm::Module& module, const std::string& name) {
  if (llvm::Function* known = module.getFunction(name)) return *known;
  llvm::IRBuilder<> types(module.getContext());
  auto* signature = llvm::FunctionType::get(
      types.getVoidTy(), {types.getPtrTy(), types.getInt64Ty(), types.getInt64Ty(), types.getPtrTy()}, false);
  return declare(module, name, signature, llvm::GlobalValue::ExternalLinkage);
}

llvm::FunctionType* signature_for(llvm::Type* result, Operands arguments) {
  llvm::SmallVector<llvm::Type*> parameters;
  for (const Value* argument : arguments) parameters.push_back(argument->getType());
  return llvm::FunctionType::get(result, parameters, false);
}

llvm::BasicBlock* Operations::new_block() {
  return llvm::BasicBlock::Create(builder_.getContext(), "", builder_.GetInsertBlock()->getParent());
}

void Operations::when(Value* condition, Odds odds, llvm::function_ref<void()> body) {
  llvm::BasicBlock* inside = new_block();
  llvm::BasicBlock* after = new_block();
  llvm::MDNode* weights =
      odds == Odds::Rare ? llvm::MDBuilder(builder_.getContext()).createUnlikelyBranchWeights() : nullptr;
  builder_.CreateCondBr(condition, inside, after, weights);
  builder_.SetInsertPoint(inside);
  body();
  builder_.CreateBr(after);
  builder_.SetInsertPoint(after);
}

Value* Operations::unless(Value* condition, Odds odds, Value* value, llvm::function_ref<Value*()> other) {
  llvm::BasicBlock* skipped = builder_.GetInsertBlock();
  llvm::BasicBlock* taken = nullptr;
  Value* replacement = nullptr;
  when(condition, odds, [&] {
    replacement = other();
    taken = builder_.GetInsertBlock();
  });
  llvm::PHINode* result = builder_.CreatePHI(value->getType(), 2);
  result->addIncoming(value, skipped);
  result->addIncoming(replacement, taken);
  return result;
}

Value* Operations::call(llvm::StringRef name, llvm::Type* result, Operands arguments,
                        llvm::function_ref<void(llvm::Function&)> define) {
  llvm::Module& module = *builder_.GetInsertBlock()->getModule();
  llvm::Function* callee = module.getFunction(name);
  if (callee == nullptr) {
    callee = &declare(module, name, signature_for(result, arguments), llvm::Function::InternalLinkage);
    define(*callee);
  }
  return builder_.CreateCall(callee, arguments);
}

Value* Operations::call_by_lane(llvm::StringRef name, Operands arguments,
                                llvm::function_ref<Value*(Operations&, Operands)> lane) {
  llvm::Type* ints = llvm::FixedVectorType::get(builder_.getInt64Ty(), width_);
  return call(name, ints, arguments, [&](llvm::Function& routine) {
    // The routine saves the registers, so that its many callers need not. A narrower result would let LLVM clear the
    // registers' upper halves on the way out.
    if (vectors_ != Vectors::Other && width_ >= 4) routine.addFnAttr("no_caller_saved_registers");
    llvm::IRBuilder<> builder(llvm::BasicBlock::Create(routine.getContext(), "", &routine));
    Operations operations(builder, width_, vectors_, optimise_);
    llvm::BasicBlock* top = operations.new_block();
    llvm::BasicBlock* done = operations.new_block();
    Value* results = builder.CreateAlloca(ints);
    builder.CreateBr(top);

    builder.SetInsertPoint(top);
    llvm::PHINode* index = builder.CreatePHI(builder.getInt64Ty(), 2);
    llvm::SmallVector<Value*> scalars;
    for (Value& argument : routine.args()) {
      scalars.push_back(argument.getType()->isVectorTy() ? builder.CreateExtractElement(&argument, index) : &argument);
    }
    Value* result = lane(operations, scalars);
    builder.CreateStore(result, builder.CreateGEP(builder.getInt64Ty(), results, index));
    Value* next = builder.CreateAdd(index, builder.getInt64(1));
    index->addIncoming(builder.getInt64(0), &routine.getEntryBlock());
    index->addIncoming(next, builder.GetInsertBlock());
    builder.CreateCondBr(builder.CreateICmpEQ(next, builder.getInt64(width_)), done, top);

    builder.SetInsertPoint(done);
    builder.CreateRet(builder.CreateLoad(ints, results));
  });
}

/// The arguments are scalars: the condition, then those of rt::Worker::call.
Value* Operations::call_worker(Operands arguments) {
  const auto call = [&] {
    llvm::Type* integer = builder_.getInt64Ty();
    auto* signature =
        llvm::FunctionType::get(integer, {builder_.getPtrTy(), integer, integer, integer, integer}, false);
    return builder_.CreateCall(signature, builder_.CreateLoad(builder_.getPtrTy(), arguments[1]),
                               arguments.drop_front());
  };
  if (arguments[0] == builder_.getTrue()) return call();
  return unless(to_flags(arguments[0]), Odds::Even, builder_.getInt64(0), call);
}

Value* Operations::service(Value* worker, std::int64_t service, Operands operands) {
  llvm::SmallVector<Value*> arguments{operands[0], worker, builder_.getInt64(service)};
  llvm::append_range(arguments, operands.drop_front());
  if (!operands[0]->getType()->isVectorTy()) return call_worker(arguments);
  arguments[0] = builder_.CreateSExt(operands[0], operands[1]->getType());
  return call_by_lane("lanes.service", arguments,
                      [](Operations& routine, Operands lane) { return routine.call_worker(lane); });
}

}  // namespace oikos::jit
