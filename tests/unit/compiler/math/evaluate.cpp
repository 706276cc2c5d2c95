#include "tests/unit/compiler/math/evaluate.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <utility>

#include "compiler/jit/jit.h"

namespace oikos::test {
namespace {

using ir::Arithmetic;
using ir::Scalar;
using ir::Value;

/// As an int. NaNs are made alike, since their bits are left to the machine.
Value to_bits(ir::Builder& builder, Value value) {
  const Scalar scalar = builder.type(value).scalar;
  if (scalar == Scalar::Int) return value;
  if (scalar == Scalar::Bool)
    return builder.compute(Arithmetic::Select, {value, builder.integer(1), builder.integer(0)});
  const Value is_nan = builder.compute(Arithmetic::NotEqual, {value, value});
  return builder.compute(Arithmetic::Select,
                         {is_nan, builder.integer(-1), builder.compute(Arithmetic::RealBits, {value})});
}

/// The cells point to each operand's column, and then to that of the results.
ir::Module make_module(lower::MathFunction function, const std::vector<Column>& operands, int width) {
  ir::Module module;
  module.width = width;
  ir::Function kernel;
  kernel.name = "evaluate";
  kernel.parameters = {{Scalar::Pointer}, {Scalar::Int}, {Scalar::Int}};
  ir::Builder builder(std::move(kernel), width);
  const auto column = [&](std::size_t cell) {
    return builder.load({Scalar::Pointer}, rt::Element::I64, builder.parameter(0), builder.integer(cell));
  };
  const Value next = builder.variable(builder.parameter(1));
  builder.loop([&] {
    const Value row = builder.get(next);
    builder.break_unless(builder.compute(Arithmetic::Less, {row, builder.parameter(2)}));
    std::vector<Value> values;
    for (const Column& operand : operands) {
      const bool shared = operand.bits.size() == 1;
      const ir::Type type{operand.scalar, static_cast<std::uint8_t>(shared ? 1 : width)};
      const auto element = operand.scalar == Scalar::Real ? rt::Element::F64 : rt::Element::I64;
      values.push_back(builder.load(type, element, column(values.size()), shared ? builder.integer(0) : row));
    }
    const Value result = to_bits(builder, lower::call_math(module, builder, function, values));
    builder.store(rt::Element::I64, column(operands.size()), row, builder.splat(result));
    builder.set(next, builder.compute(Arithmetic::Add, {row, builder.integer(width)}));
  });
  module.kernels.push_back(std::move(builder).finish());
  return module;
}

Ints run(const ir::Module& module, bool optimise, std::vector<Column> operands) {
  std::size_t rows = 0;
  std::vector<rt::Cell> cells;
  for (Column& operand : operands) {
    rows = std::max(rows, operand.bits.size());
    operand.bits.resize(operand.bits.size() + rt::max_lanes);
    cells.push_back({.pointer = operand.bits.data()});
  }
  Ints results(rows + rt::max_lanes);
  cells.push_back({.pointer = results.data()});
  const jit::Code code(module, optimise);
  code.kernels()[0](cells.data(), 0, static_cast<std::int64_t>(rows), nullptr);
  results.resize(rows);
  return results;
}

}  // namespace

Ints evaluate_ints(lower::MathFunction function, const std::vector<Column>& operands) {
  Ints reference = run(make_module(function, operands, 1), false, operands);
  for (const int width : {1, 2, 4, 8}) {
    for (const bool optimise : {false, true}) {
      const Ints results = run(make_module(function, operands, width), optimise, operands);
      const auto first_difference = std::ranges::mismatch(reference, results).in1 - reference.begin();
      CAPTURE(width, optimise);
      CHECK(first_difference == std::ssize(reference));
    }
  }
  return reference;
}

Reals evaluate_reals(lower::MathFunction function, const std::vector<Column>& operands) {
  Reals reals;
  for (const std::int64_t bits : evaluate_ints(function, operands)) reals.push_back(std::bit_cast<double>(bits));
  return reals;
}

}  // namespace oikos::test
