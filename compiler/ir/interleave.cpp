#include "compiler/ir/interleave.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "compiler/ir/batches.h"
#include "compiler/ir/builder.h"

namespace oikos::ir {
namespace {

using enum Arithmetic;

/// The low lanes and the high ones. A scalar is both.
using Halves = std::array<Value, 2>;
using Operands = std::vector<Halves>;

std::vector<Value> half_of(const Operands& operands, int half) {
  std::vector<Value> values;
  values.reserve(operands.size());
  for (const Halves& operand : operands) values.push_back(operand[half]);
  return values;
}

class Interleaver {
 public:
  Interleaver(const Module& wide, const Module& module, Builder& builder) : wide_(wide), module_(module), b_(builder) {}

  Halves write(const Function& function, Operands arguments) {
    Frame frame{function, std::move(arguments), Operands(function.instructions.size())};
    write_block(frame, 0);
    return frame.result;
  }

 private:
  /// The kernel, or a helper being inlined into it.
  struct Frame {
    const Function& function;
    Operands arguments, values;
    Halves result{};
  };

  static Halves scalar(Value value) { return {value, value}; }

  template <class Make>
  static Halves each(const Make& make) {
    return {make(0), make(1)};
  }

  void write_block(Frame& frame, std::int64_t block) {
    for (const Value value : frame.function.blocks[block]) {
      const Instruction& instruction = frame.function[value];
      Operands operands;
      for (const Value operand : instruction.operands)
        operands.push_back(frame.values[static_cast<std::size_t>(operand)]);
      frame.values[static_cast<std::size_t>(value)] = write_instruction(frame, instruction, operands);
    }
  }

  Halves write_instruction(Frame& frame, const Instruction& instruction, Operands& operands) {
    const int width = b_.width();
    switch (instruction.op) {
      case Op::Parameter:
        return frame.arguments[instruction.immediate];
      case Op::Return:
        return frame.result = operands[0];
      case Op::Call:
        return call(instruction, operands);
      case Op::Iota:
        return each([&](int half) { return b_.compute(Add, {b_.iota(), b_.integer(half * width)}); });
      case Op::Pack:
        return each([&, lanes = half_of(operands, 0)](int half) {
          return b_.pack({lanes.begin() + half * width, lanes.begin() + (half + 1) * width});
        });
      case Op::Permute:
        return each([&](int half) { return permute(operands[0], operands[1][half]); });
      case Op::Swap:
        return each([&, distance = static_cast<int>(instruction.immediate)](int half) {
          return b_.swap(operands[0][half ^ (distance / width)], distance % width);
        });
      case Op::First:
        return scalar(b_.first(operands[0][0]));
      case Op::Any:
        return scalar(b_.any(b_.compute(Or, {operands[0][0], operands[0][1]})));
      case Op::Load:
        operands[1][1] = beyond(operands[1][0]);
        break;
      case Op::Store:
        if (b_.is_vector(operands[2][0])) return store(instruction.element, operands);
        break;
      case Op::If:
      case Op::Rarely:
      case Op::Loop: {
        const bool outer = std::exchange(rare_, rare_ || instruction.op == Op::Rarely);
        b_.copy({instruction.op, {}, half_of(operands, 0)}, [&] { write_block(frame, instruction.immediate); });
        rare_ = outer;
        return {};
      }
      case Op::Constant:
      case Op::Data:
      case Op::Scratch:
      case Op::Compute:
      case Op::Splat:
      case Op::Gather:
      case Op::Variable:
      case Op::Get:
      case Op::Set:
      case Op::BreakUnless:
      case Op::Service:
      case Op::Invoke:
        break;
    }
    return lane_by_lane(instruction, operands);
  }

  Halves lane_by_lane(Instruction instruction, const Operands& operands) {
    const bool vector = instruction.type.lanes > 1 || (instruction.op == Op::Set && b_.is_vector(operands[0][0]));
    if (instruction.type.lanes > 1) instruction.type.lanes /= 2;
    const auto copy = [&](int half) {
      instruction.operands = half_of(operands, half);
      return b_.copy(instruction);
    };
    return vector ? each(copy) : scalar(copy(0));
  }

  Halves call(Instruction instruction, const Operands& operands) {
    const Function& helper = wide_.helpers[instruction.immediate];
    const auto same = std::ranges::find(module_.helpers, helper.name, &Function::name);
    const bool pays = helper.hot && !rare_ && instruction.type.lanes > 1;
    if (pays || same == module_.helpers.end()) return write(helper, operands);
    instruction.immediate = same - module_.helpers.begin();
    return lane_by_lane(instruction, operands);
  }

  Value beyond(Value index) { return b_.compute(Add, {index, b_.integer(b_.width())}); }

  Value permute(Halves table, Value indices) {
    const Value within = b_.compute(And, {indices, b_.integer(b_.width() - 1)});
    const Halves options = each([&](int half) { return b_.permute(table[half], within); });
    return b_.compute(Select, {b_.compute(Equal, {within, indices}), options[0], options[1]});
  }

  Halves store(rt::Element element, const Operands& operands) {
    const Value pointer = operands[0][0];
    const Value index = operands[1][0];
    const auto store_both = [&](std::optional<Value> high_count) {
      b_.store(element, pointer, index, operands[2][0]);
      b_.store(element, pointer, beyond(index), operands[2][1], high_count);
    };
    if (operands.size() == 3) {
      store_both({});
      return {};
    }
    const Value count = operands[3][0];
    const Value width = b_.integer(b_.width());
    b_.when(b_.compute(Less, {count, width}), [&] { b_.store(element, pointer, index, operands[2][0], count); });
    b_.when(b_.compute(LessEqual, {width, count}), [&] { store_both(b_.compute(Subtract, {count, width})); });
    return {};
  }

  const Module& wide_;
  const Module& module_;
  Builder& b_;
  bool rare_ = false;
};

std::size_t called_size(const Module& module, const Function& function, std::int64_t block) {
  std::size_t total = 0;
  for (const Value value : function.blocks[block]) {
    const Instruction& instruction = function[value];
    if (instruction.op == Op::If || instruction.op == Op::Loop)
      total += called_size(module, function, instruction.immediate);
    if (instruction.op != Op::Call || instruction.type.lanes == 1) continue;
    const Function& helper = module.helpers[instruction.immediate];
    if (helper.hot) total += size(helper) + called_size(module, helper, 0);
  }
  return total;
}

}  // namespace

std::size_t called_size(const Module& module, const Function& function) { return called_size(module, function, 0); }

Function interleave(const Module& wide, const Function& kernel, const Module& module) {
  Builder builder(signature_of(kernel), module.width);
  Operands parameters;
  for (int i = 0; i < std::ssize(kernel.parameters); ++i)
    parameters.push_back({builder.parameter(i), builder.parameter(i)});
  Interleaver(wide, module, builder).write(kernel, std::move(parameters));
  return std::move(builder).finish();
}

}  // namespace oikos::ir
