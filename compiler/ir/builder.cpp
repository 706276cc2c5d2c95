#include "compiler/ir/builder.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace oikos::ir {
namespace {

std::size_t index(Value value) { return static_cast<std::size_t>(value); }

Type vector_of(Scalar scalar, int width) { return {scalar, static_cast<std::uint8_t>(width)}; }

}  // namespace

Function signature_of(const Function& function) {
  return {function.name, function.comment, function.hot, function.parameters, function.result, {}, {}};
}

Builder::Builder(Function function, int width, bool hoist)
    : function_(std::move(function)), width_(width), hoist_(hoist) {
  function_.blocks.emplace_back();
  open_.push_back({0, 0});
}

Function Builder::finish() && {
  std::vector<bool> used(function_.instructions.size());
  for (std::size_t i = used.size(); i-- > 0;) {
    const Instruction& instruction = function_.instructions[i];
    if (instruction.type.scalar == Scalar::Void || instruction.op == Op::Service) used[i] = true;
    if (!used[i]) continue;
    for (const Value operand : instruction.operands) used[index(operand)] = true;
  }
  for (Block& block : function_.blocks) std::erase_if(block, [&](Value value) { return !used[index(value)]; });
  return std::move(function_);
}

Value Builder::append(Instruction instruction, std::size_t depth) {
  const auto value = static_cast<Value>(function_.instructions.size());
  function_.instructions.push_back(std::move(instruction));
  depth_.push_back(depth);
  function_.blocks[open_[depth].block].push_back(value);
  return value;
}

Value Builder::effect(Instruction instruction) { return append(std::move(instruction), open_.size() - 1); }

Value Builder::pure(Instruction instruction) {
  const auto [entry, fresh] =
      known_.try_emplace({instruction.op, instruction.type.scalar, instruction.type.lanes, instruction.operands,
                          instruction.immediate, instruction.arithmetic, instruction.element});
  if (!fresh) return entry->second;
  std::size_t depth = instruction.operands.empty() ? 0 : open_.back().floor;
  for (const Value operand : instruction.operands) depth = std::max(depth, depth_[index(operand)]);
  open_[depth].known.push_back(entry);
  return entry->second = append(std::move(instruction), depth);
}

// The instruction joins its block last, after all that its body hoists there.
void Builder::nest(Instruction instruction, bool pinned, const std::function<void()>& body) {
  instruction.immediate = static_cast<std::int64_t>(function_.blocks.size());
  open_.push_back({function_.blocks.size(), pinned || !hoist_ ? open_.size() : open_.back().floor});
  function_.blocks.emplace_back();
  body();
  for (const auto entry : open_.back().known) known_.erase(entry);
  open_.pop_back();
  effect(std::move(instruction));
}

std::optional<std::int64_t> Builder::constant_bits(Value value) const {
  const Instruction& instruction = function_[value];
  if (instruction.op == Op::Splat) return constant_bits(instruction.operands[0]);
  if (instruction.op == Op::Constant) return instruction.immediate;
  return std::nullopt;
}

Value Builder::constant(Scalar scalar, std::int64_t bits) { return pure({Op::Constant, {scalar}, {}, bits}); }
Value Builder::real(double value) { return constant(Scalar::Real, std::bit_cast<std::int64_t>(value)); }
Value Builder::parameter(int index) { return pure({Op::Parameter, function_.parameters[index], {}, index}); }
Value Builder::data(int index) { return pure({Op::Data, {Scalar::Pointer}, {}, index}); }

void Builder::widen(std::vector<Value>& operands) {
  if (std::ranges::none_of(operands, [&](Value operand) { return is_vector(operand); })) return;
  for (Value& operand : operands) operand = splat(operand);
}

std::optional<Value> Builder::simplify(Arithmetic op, const std::vector<Value>& operands) {
  const Scalar scalar = type(operands.back()).scalar;
  std::vector<std::optional<std::int64_t>> bits;
  bits.reserve(operands.size());
  for (const Value operand : operands) bits.push_back(constant_bits(operand));
  const Simpler simpler = ir::simplify(op, scalar, bits);
  if (simpler.operand) return operands[*simpler.operand];
  if (simpler.bits) return constant(result_type(op, scalar), *simpler.bits);
  return std::nullopt;
}

Value Builder::compute(Arithmetic op, std::vector<Value> operands) {
  if (const auto simpler = simplify(op, operands)) {
    return std::ranges::any_of(operands, [&](Value operand) { return is_vector(operand); }) ? splat(*simpler)
                                                                                            : *simpler;
  }
  widen(operands);
  const Type last = type(operands.back());
  return pure({Op::Compute, {result_type(op, last.scalar), last.lanes}, std::move(operands), 0, op});
}

Value Builder::call(int helper, Type result, std::vector<Value> operands) {
  return pure({Op::Call, result, std::move(operands), helper});
}

Value Builder::splat(Value value) {
  if (type(value).lanes == width_) return value;
  return pure({Op::Splat, vector_of(type(value).scalar, width_), {value}});
}

Value Builder::first(Value value) {
  return is_vector(value) ? pure({Op::First, {type(value).scalar}, {value}}) : value;
}

Value Builder::any(Value value) {
  if (function_[value].op == Op::Splat) return function_[value].operands[0];
  return is_vector(value) ? pure({Op::Any, {Scalar::Bool}, {value}}) : value;
}

Value Builder::iota() { return pure({Op::Iota, vector_of(Scalar::Int, width_)}); }

Value Builder::pack(std::vector<Value> lanes) {
  const Type packed = vector_of(type(lanes[0]).scalar, width_);
  return pure({Op::Pack, packed, std::move(lanes)});
}

Value Builder::permute(Value table, Value indices) { return pure({Op::Permute, type(table), {table, indices}}); }
Value Builder::swap(Value vector, int distance) { return pure({Op::Swap, type(vector), {vector}, distance}); }

Value Builder::load(Type type, rt::Element element, Value pointer, Value index, std::int64_t ahead) {
  return pure({Op::Load, type, {pointer, index}, ahead, {}, element});
}

Value Builder::fetch(Type type, rt::Element element, Value pointer, Value index) {
  return effect({Op::Load, type, {pointer, index}, 0, {}, element});
}

Value Builder::gather(rt::Element element, Value pointer, Value indices) {
  const Scalar scalar = element == rt::Element::F64 ? Scalar::Real : Scalar::Int;
  if (!is_vector(indices)) return load({scalar}, element, pointer, indices);
  return pure({Op::Gather, vector_of(scalar, width_), {pointer, indices}, 0, {}, element});
}

void Builder::store(rt::Element element, Value pointer, Value index, Value value, std::optional<Value> count) {
  Instruction instruction{Op::Store, {}, {pointer, index, value}, 0, {}, element};
  if (count) instruction.operands.push_back(*count);
  effect(std::move(instruction));
}

Value Builder::variable(Value first) { return effect({Op::Variable, type(first), {first}}); }
Value Builder::get(Value variable) { return effect({Op::Get, type(variable), {variable}}); }

void Builder::set(Value variable, Value value) {
  effect({Op::Set, {}, {variable, is_vector(variable) ? splat(value) : value}});
}

void Builder::when(Value condition, const std::function<void()>& body) { nest({Op::If, {}, {condition}}, true, body); }

void Builder::rarely(Value condition, const std::function<void()>& body) {
  nest({Op::Rarely, {}, {condition}}, true, body);
}

void Builder::loop(const std::function<void()>& body) { nest({Op::Loop}, false, body); }

Value Builder::count(Value first, Value end, int step, const std::function<void(Value)>& body) {
  const Value last = compute(Arithmetic::Subtract, {end, integer(step)});
  const Value next = variable(first);
  loop([&] {
    const Value position = get(next);
    break_unless(compute(Arithmetic::LessEqual, {position, last}));
    body(position);
    set(next, compute(Arithmetic::Add, {position, integer(step)}));
  });
  return get(next);
}

void Builder::break_unless(Value condition) { effect({Op::BreakUnless, {}, {condition}}); }

Value Builder::service(rt::Service service, Value condition, Value a, Value b, Value c) {
  std::vector operands{condition, a, b, c};
  widen(operands);
  const Type result = type(operands[1]);
  return effect({Op::Service, result, std::move(operands), static_cast<std::int64_t>(service)});
}

void Builder::invoke(int kernel, Value begin, Value end) { effect({Op::Invoke, {}, {begin, end}, kernel}); }

void Builder::give(Value result) { effect({Op::Return, {}, {result}}); }

Value Builder::copy(Instruction instruction, const std::function<void()>& body) {
  const Op op = instruction.op;
  if (op == Op::Compute) return compute(instruction.arithmetic, std::move(instruction.operands));
  if (op < Op::Load) return pure(std::move(instruction));
  if (op != Op::If && op != Op::Rarely && op != Op::Loop) return effect(std::move(instruction));
  nest(std::move(instruction), op != Op::Loop, body);
  return {};
}

}  // namespace oikos::ir
