// The IR's operations in LLVM's terms. None carries a flag or an attribute that would let LLVM change its result.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <cstdint>

#include "compiler/ir/ir.h"
#include "compiler/jit/vectors.h"

namespace oikos::jit {

using Operands = llvm::ArrayRef<llvm::Value*>;

enum class Odds : std::uint8_t { Even, Rare };

llvm::Function& declare(llvm::Module& module, const llvm::Twine& name, llvm::FunctionType* signature,
                        llvm::GlobalValue::LinkageTypes linkage);
/// The module's rt::Kernel of that name, which is declared on first use.
llvm::Function& declare_kernel(llvm::Module& module, const std::string& name);
llvm::FunctionType* signature_for(llvm::Type* result, Operands arguments);

/// Writes at the builder's place. Each operation takes scalars or vectors, as ir.h describes it.
class Operations {
 public:
  Operations(llvm::IRBuilder<>& builder, int width, Vectors vectors, bool optimise)
      : builder_(builder), width_(width), vectors_(vectors), optimise_(optimise) {}

  [[nodiscard]] llvm::Type* type(ir::Type type) const;

  // arithmetic.cpp
  llvm::Value* compute(ir::Arithmetic op, Operands operands);

  // lanes.cpp
  llvm::Value* splat(llvm::Value* scalar);
  llvm::Value* iota();
  llvm::Value* pack(Operands lanes);
  llvm::Value* permute(llvm::Value* table, llvm::Value* indices);
  llvm::Value* swap(llvm::Value* vector, int distance);
  llvm::Value* first(llvm::Value* vector, llvm::Type* result);
  llvm::Value* any(llvm::Value* bools);
  /// Gathers when the index is a vector.
  void prefetch(rt::Element element, Operands operands, std::int64_t ahead);
  llvm::Value* load(llvm::Type* result, rt::Element element, llvm::Value* pointer, llvm::Value* index);
  llvm::Value* store(rt::Element element, Operands operands);

  // control.cpp
  llvm::BasicBlock* new_block();
  void when(llvm::Value* condition, Odds odds, llvm::function_ref<void()> body);
  /// Calls a function of the module, which `define` writes on first use.
  llvm::Value* call(llvm::StringRef name, llvm::Type* result, Operands arguments,
                    llvm::function_ref<void(llvm::Function&)> define);
  llvm::Value* service(llvm::Value* worker, std::int64_t service, Operands operands);

 private:
  /// Without mask registers, a vector of bools is held as the CPU's comparisons give it: 0 or -1 in 64 bits a lane.
  /// LLVM would narrow and widen its own one-bit flags wherever they cross a branch.
  llvm::Value* to_bools(llvm::Value* flags);
  llvm::Value* to_flags(llvm::Value* bools);

  [[nodiscard]] llvm::Type* with_lanes_of(llvm::Value* value, llvm::Type* scalar) const;
  [[nodiscard]] llvm::Type* stored_type(rt::Element element) const;

  llvm::Value* compare(ir::Arithmetic op, llvm::Value* a, llvm::Value* b);
  llvm::Value* abs(llvm::Value* a);
  llvm::Value* shift(llvm::Instruction::BinaryOps op, llvm::Value* a, llvm::Value* count);
  llvm::Value* to_real(llvm::Value* ints);
  llvm::Value* to_int(llvm::Value* reals);
  llvm::Value* multiply_overflows(llvm::Value* a, llvm::Value* b);
  llvm::Value* quotient(llvm::Value* a, llvm::Value* b);

  /// `value`, unless `condition` holds: then what `other` computes.
  llvm::Value* unless(llvm::Value* condition, Odds odds, llvm::Value* value, llvm::function_ref<llvm::Value*()> other);
  /// Calls a routine, written on first use, that computes a vector of ints lane by lane. `lane` gets the arguments
  /// with each vector replaced by one of its lanes.
  llvm::Value* call_by_lane(llvm::StringRef name, Operands arguments,
                            llvm::function_ref<llvm::Value*(Operations&, Operands)> lane);
  llvm::Value* call_worker(Operands arguments);

  llvm::IRBuilder<>& builder_;
  int width_;
  Vectors vectors_;
  bool optimise_;
};

}  // namespace oikos::jit
