#include "compiler/lower/tick_loop.h"

#include <map>

#include "compiler/ir/builder.h"

namespace oikos::lower {
namespace {

using enum ir::Arithmetic;
using ir::Op;
using ir::Scalar;
using ir::Value;

/// The cell that a load or a store is of, if it is of one only and always the same.
std::optional<std::int64_t> cell_of(const ir::Function& function, const ir::Instruction& access) {
  const ir::Instruction& index = function[access.operands[1]];
  const ir::Type moved = access.op == Op::Store ? function[access.operands[2]].type : access.type;
  const bool fixed = function[access.operands[0]].op == Op::Parameter && index.op == Op::Constant && moved.lanes == 1;
  return fixed ? std::optional(index.immediate) : std::nullopt;
}

class TickLoop {
 public:
  TickLoop(const ir::Function& tick, int width)
      : tick_(tick), b_(ir::signature_of(tick), width), copies_(tick.instructions.size()) {}

  std::optional<ir::Function> write() && {
    carry(rt::tick_cell, Scalar::Int, rt::Element::I64);
    for (const ir::Instruction& instruction : tick_.instructions) {
      if (instruction.op != Op::Store) continue;
      const auto cell = cell_of(tick_, instruction);
      if (!cell) return std::nullopt;
      carry(*cell, tick_[instruction.operands[2]].type.scalar, instruction.element);
    }
    ticks_left_ = b_.variable(b_.parameter(2));
    b_.loop([&] {
      for (auto& [cell, carried] : carried_) carried.before = b_.get(carried.variable);
      copy_block(0);
      advance();
    });
    return std::move(b_).finish();
  }

 private:
  struct Carried {
    Value variable;
    Value before{};  ///< As the tick began.
  };

  void carry(std::int64_t cell, Scalar type, rt::Element element) {
    if (carried_.contains(cell)) return;
    carried_[cell] = {b_.variable(b_.fetch({type}, element, b_.parameter(0), b_.integer(cell)))};
  }

  void advance() {
    const Value left = b_.compute(Subtract, {b_.get(ticks_left_), b_.integer(1)});
    b_.break_unless(b_.compute(Less, {b_.integer(0), left}));
    b_.set(ticks_left_, left);
    const Carried& tick = carried_.at(rt::tick_cell);
    const Value next = b_.compute(Add, {tick.before, b_.integer(1)});
    b_.set(tick.variable, next);
    b_.store(rt::Element::I64, b_.parameter(0), b_.integer(rt::tick_cell), next);
  }

  void copy_block(std::int64_t block) {
    for (const Value value : tick_.blocks[block]) copies_[static_cast<std::size_t>(value)] = copy(tick_[value]);
  }

  Value copy(const ir::Instruction& original) {
    ir::Instruction instruction = original;
    std::vector<Value>& operands = instruction.operands;
    for (Value& operand : operands) operand = copies_[static_cast<std::size_t>(operand)];
    if (const auto cell = original.op == Op::Load ? cell_of(tick_, original) : std::nullopt) {
      const auto carried = carried_.find(*cell);
      return carried != carried_.end() ? carried->second.before
                                       : b_.load(original.type, original.element, operands[0], operands[1]);
    }
    if (original.op == Op::Store) b_.set(carried_.at(*cell_of(tick_, original)).variable, operands[2]);
    if (original.op == Op::Service && static_cast<rt::Service>(original.immediate) == rt::Service::Fault) {
      b_.set(ticks_left_, b_.integer(1));
    }
    return b_.copy(std::move(instruction), [&] { copy_block(original.immediate); });
  }

  const ir::Function& tick_;
  ir::Builder b_;
  std::vector<Value> copies_;
  std::map<std::int64_t, Carried> carried_;
  Value ticks_left_{};
};

}  // namespace

std::optional<ir::Function> loop_over_ticks(const ir::Function& tick, int width) {
  return TickLoop(tick, width).write();
}

}  // namespace oikos::lower
