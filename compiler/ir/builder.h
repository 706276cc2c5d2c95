// Writes a function. A pure instruction is folded when it is constant, written once however often it is asked for,
// and placed in the outermost block that has its operands, so that nothing is repeated in a loop needlessly.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "compiler/ir/ir.h"

namespace oikos::ir {

/// The function with no code, for a Builder to write anew.
Function signature_of(const Function& function);

class Builder {
 public:
  /// With `hoist` off, instructions stay in the block that asks for them.
  Builder(Function function, int width, bool hoist = true);
  /// The function, less the instructions that nothing uses.
  Function finish() &&;

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] Type type(Value value) const { return function_[value].type; }
  [[nodiscard]] bool is_vector(Value value) const { return type(value).lanes > 1; }
  /// The bits of a constant, or of a splat of one.
  [[nodiscard]] std::optional<std::int64_t> constant_bits(Value value) const;

  Value constant(Scalar scalar, std::int64_t bits);
  Value integer(std::int64_t value) { return constant(Scalar::Int, value); }
  Value real(double value);
  Value boolean(bool value) { return constant(Scalar::Bool, value ? 1 : 0); }
  Value parameter(int index);
  Value data(int index);
  /// The same count gives the same memory.
  Value scratch(std::int64_t count) { return pure({Op::Scratch, {Scalar::Pointer}, {}, count}); }

  /// Splats scalar operands when another is a vector.
  Value compute(Arithmetic op, std::vector<Value> operands);
  Value call(int helper, Type result, std::vector<Value> operands);

  /// These three leave alone an operand that already has the lanes wanted.
  Value splat(Value value);
  Value first(Value value);
  Value any(Value value);
  Value iota();
  Value pack(std::vector<Value> lanes);
  Value permute(Value table, Value indices);
  Value swap(Value vector, int distance);

  /// Loads count as pure: a function must not load what it has stored.
  Value load(Type type, rt::Element element, Value pointer, Value index, std::int64_t ahead = 0);
  /// A load that stays where it is asked for, and so sees every store, service and kernel before it.
  Value fetch(Type type, rt::Element element, Value pointer, Value index);
  Value gather(rt::Element element, Value pointer, Value indices);
  void store(rt::Element element, Value pointer, Value index, Value value, std::optional<Value> count = {});

  void prefetch(rt::Element element, Value pointer, Value index) {
    effect({Op::Prefetch, {}, {pointer, index}, 0, {}, element});
  }

  Value variable(Value first);
  Value get(Value variable);
  void set(Value variable, Value value);
  /// Nothing is hoisted out of the body of these two.
  void when(Value condition, const std::function<void()>& body);
  void rarely(Value condition, const std::function<void()>& body);
  void loop(const std::function<void()>& body);
  /// Calls `body(position)` from `first` on, while a whole step is left before `end`. Gives the position after that.
  Value count(Value first, Value end, int step, const std::function<void(Value)>& body);
  void break_unless(Value condition);
  Value service(rt::Service service, Value condition, Value a, Value b, Value c);
  void invoke(int kernel, Value begin, Value end);
  void give(Value result);

  /// Writes an instruction like another function's, whose operands are now this one's. `body` writes its block, if it
  /// has one. A load stays where it is asked for.
  Value copy(Instruction instruction, const std::function<void()>& body = {});

 private:
  using Key = std::tuple<Op, Scalar, std::uint8_t, std::vector<Value>, std::int64_t, Arithmetic, rt::Element>;
  struct OpenBlock {
    std::size_t block;
    std::size_t floor;  ///< The outermost depth that instructions may be hoisted to.
    std::vector<std::map<Key, Value>::iterator> known{};
  };

  Value pure(Instruction instruction);
  Value effect(Instruction instruction);
  Value append(Instruction instruction, std::size_t depth);
  void nest(Instruction instruction, bool pinned, const std::function<void()>& body);
  void widen(std::vector<Value>& operands);
  std::optional<Value> simplify(Arithmetic op, const std::vector<Value>& operands);

  Function function_;
  int width_;
  bool hoist_;
  std::vector<OpenBlock> open_;
  std::vector<std::size_t> depth_;  ///< Of each instruction.
  std::map<Key, Value> known_;
};

}  // namespace oikos::ir
