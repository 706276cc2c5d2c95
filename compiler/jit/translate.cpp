#include "compiler/jit/translate.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <bit>
#include <stdexcept>
#include <vector>

#include "compiler/jit/operations.h"

namespace oikos::jit {
namespace {

using ir::Op;

/// How many instructions inlining may add to a function. A call costs its caller every vector register, but once there
/// are many, compiling a copy for each costs more.
constexpr std::size_t inlining_budget = 500;
constexpr std::size_t cells_parameter = 0;
constexpr std::size_t worker_parameter = 3;

/// What the functions of one output share.
struct Shared {
  const ir::Module& module;
  Vectors vectors;
  bool optimise;
  llvm::Module& output;
};

class FunctionWriter {
 public:
  FunctionWriter(const Shared& shared, llvm::Function& output, bool optimise)
      : shared_(shared),
        output_(output),
        optimise_(optimise),
        builder_(llvm::BasicBlock::Create(output.getContext(), "", &output)),
        operations_(builder_, shared.module.width, shared.vectors, optimise),
        budget_(optimise ? inlining_budget : 0) {}

  void write(const ir::Function& function) {
    const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(output_.args()));
    llvm::Value* result = write_body(function, arguments);
    if (result != nullptr) {
      builder_.CreateRet(result);
    } else {
      builder_.CreateRetVoid();
    }
    if (!optimise_) return;
    llvm::DominatorTree dominators(output_);
    llvm::PromoteMemToReg(variables_, dominators);
  }

 private:
  /// The function being written, or a helper being inlined into it.
  struct Frame {
    const ir::Function& function;
    Operands arguments;
    std::vector<llvm::Value*> values;
    llvm::Value* result = nullptr;
    llvm::BasicBlock* loop_exit = nullptr;
  };

  llvm::Value* write_body(const ir::Function& function, Operands arguments) {
    Frame frame{function, arguments, std::vector<llvm::Value*>(function.instructions.size())};
    write_block(frame, 0);
    return frame.result;
  }

  void write_block(Frame& frame, std::int64_t block) {
    for (const ir::Value value : frame.function.blocks[block]) {
      const ir::Instruction& instruction = frame.function[value];
      llvm::SmallVector<llvm::Value*> operands;
      for (const ir::Value operand : instruction.operands) {
        operands.push_back(frame.values[static_cast<std::size_t>(operand)]);
      }
      frame.values[static_cast<std::size_t>(value)] = write_instruction(frame, instruction, operands);
    }
  }

  llvm::Value* write_instruction(Frame& frame, const ir::Instruction& instruction, Operands operands) {
    const std::int64_t immediate = instruction.immediate;
    llvm::Type* type = operations_.type(instruction.type);
    switch (instruction.op) {
      case Op::Constant:
        if (type->isDoubleTy()) return llvm::ConstantFP::get(type, std::bit_cast<double>(immediate));
        if (type->isPointerTy()) return builder_.CreateIntToPtr(builder_.getInt64(immediate), type);
        return llvm::ConstantInt::get(type, immediate);
      case Op::Parameter:
        return frame.arguments[immediate];
      case Op::Data:
        return data(immediate);
      case Op::Scratch: {
        llvm::AllocaInst* memory = allocate(llvm::ArrayType::get(builder_.getInt64Ty(), immediate));
        memory->setAlignment(llvm::Align(rt::max_lanes * sizeof(rt::Cell)));
        return memory;
      }
      case Op::Compute:
        return operations_.compute(instruction.arithmetic, operands);
      case Op::Call:
        return call(shared_.module.helpers[immediate], operands);
      case Op::Splat:
        return operations_.splat(operands[0]);
      case Op::Iota:
        return operations_.iota();
      case Op::Pack:
        return operations_.pack(operands);
      case Op::Permute:
        return operations_.permute(operands[0], operands[1]);
      case Op::Swap:
        return operations_.swap(operands[0], static_cast<int>(immediate));
      case Op::First:
        return operations_.first(operands[0], type);
      case Op::Any:
        return operations_.any(operands[0]);
      case Op::Load:
        if (instruction.immediate != 0) operations_.prefetch(instruction.element, operands, instruction.immediate);
        [[fallthrough]];
      case Op::Gather:
        return operations_.load(type, instruction.element, operands[0], operands[1]);
      case Op::Store:
        return operations_.store(instruction.element, operands);
      case Op::Prefetch:
        operations_.prefetch(instruction.element, operands, 0);
        break;
      case Op::Variable:
        return variable(operands[0]);
      case Op::Get:
        return builder_.CreateLoad(type, operands[0]);
      case Op::Set:
        return builder_.CreateStore(operands[1], operands[0]);
      case Op::If:
        operations_.when(operands[0], Odds::Even, [&] { write_block(frame, immediate); });
        break;
      case Op::Rarely: {
        const std::size_t budget = std::exchange(budget_, 0);
        operations_.when(operands[0], Odds::Rare, [&] { write_block(frame, immediate); });
        budget_ = budget;
        break;
      }
      case Op::Loop:
        loop(frame, immediate);
        break;
      case Op::BreakUnless:
        break_unless(operands[0], frame.loop_exit);
        break;
      case Op::Service:
        return operations_.service(frame.arguments[worker_parameter], immediate, operands);
      case Op::Invoke:  // A kernel of another batch stays a declaration, for the linker to resolve.
        return builder_.CreateCall(
            &declare_kernel(shared_.output, symbol(shared_.module.kernels[immediate])),
            {frame.arguments[cells_parameter], operands[0], operands[1], frame.arguments[worker_parameter]});
      case Op::Return:
        frame.result = operands[0];
        break;
    }
    return nullptr;
  }

  llvm::AllocaInst* allocate(llvm::Type* type) {
    llvm::BasicBlock& entry = output_.getEntryBlock();
    return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  }

  llvm::Value* variable(llvm::Value* first) {
    variables_.push_back(allocate(first->getType()));
    builder_.CreateStore(first, variables_.back());
    return variables_.back();
  }

  void loop(Frame& frame, std::int64_t block) {
    llvm::BasicBlock* top = operations_.new_block();
    llvm::BasicBlock* outer_exit = std::exchange(frame.loop_exit, operations_.new_block());
    builder_.CreateBr(top);
    builder_.SetInsertPoint(top);
    write_block(frame, block);
    builder_.CreateBr(top);
    builder_.SetInsertPoint(std::exchange(frame.loop_exit, outer_exit));
  }

  void break_unless(llvm::Value* condition, llvm::BasicBlock* exit) {
    llvm::BasicBlock* rest = operations_.new_block();
    builder_.CreateCondBr(condition, rest, exit);
    builder_.SetInsertPoint(rest);
  }

  llvm::Value* data(std::int64_t index) {
    const std::string name = "data." + std::to_string(index);
    if (llvm::GlobalVariable* known = shared_.output.getNamedGlobal(name)) return known;
    llvm::Constant* reals = llvm::ConstantDataArray::get(output_.getContext(), shared_.module.data[index]);
    auto* global = new llvm::GlobalVariable(shared_.output, reals->getType(), true, llvm::GlobalValue::PrivateLinkage,
                                            reals, name);
    global->setAlignment(llvm::Align(sizeof(double) * rt::max_lanes));
    return global;
  }

  llvm::Value* call(const ir::Function& helper, Operands arguments) {
    if (helper.hot && helper.instructions.size() <= budget_) {
      budget_ -= helper.instructions.size();
      return write_body(helper, arguments);
    }
    return operations_.call(symbol(helper), operations_.type(helper.result), arguments, [&](llvm::Function& callee) {
      if (!helper.hot) callee.addFnAttr(llvm::Attribute::OptimizeNone);
      FunctionWriter(shared_, callee, shared_.optimise && helper.hot).write(helper);
    });
  }

  const Shared& shared_;
  llvm::Function& output_;
  bool optimise_;
  llvm::IRBuilder<> builder_;
  Operations operations_;
  std::size_t budget_;
  std::vector<llvm::AllocaInst*> variables_;
};

}  // namespace

void translate(const ir::Module& module, std::span<const ir::Function* const> kernels, Vectors vectors, bool optimise,
               llvm::Module& output) {
  const Shared shared{module, vectors, optimise, output};
  for (const ir::Function* kernel : kernels) {
    FunctionWriter(shared, declare_kernel(output, symbol(*kernel)), optimise).write(*kernel);
  }

  // LLVM's code generator trusts its input, and would turn a mistake in the lowering into a crash or a wrong number.
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(output, &stream)) throw std::logic_error("the IR is malformed: " + problems);
}

}  // namespace oikos::jit
