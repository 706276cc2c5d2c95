#include "compiler/lower/math/math.h"

#include <stdexcept>

#include "compiler/lower/math/functions.h"

namespace oikos::lower {
namespace {

math::Term apply(const math::Scope& scope, MathFunction function, std::span<const ir::Value> operands) {
  const auto operand = [&](std::size_t index) { return math::Term(scope, operands[index]); };
  switch (function) {
    case MathFunction::Exp:
      return math::exp(operand(0));
    case MathFunction::Log:
      return math::log(operand(0));
    case MathFunction::Pow:
      return math::pow(operand(0), operand(1));
    case MathFunction::Sin:
      return math::sin(operand(0));
    case MathFunction::Cos:
      return math::cos(operand(0));
    case MathFunction::Uniform:
      return math::uniform(operand(0));
    case MathFunction::Mix:
      return math::mix(operand(0), operand(1));
    case MathFunction::Normal:
      return math::normal(operand(0));
    case MathFunction::Below:
      return math::below(operand(0), operand(1));
    case MathFunction::Poisson:
      return math::poisson(operand(0), operand(1));
    case MathFunction::Binomial:
      return math::binomial(operand(0), operand(1), operand(2));
    case MathFunction::IntPower:
      return math::int_power(operand(0), operand(1));
    case MathFunction::IntPowerOverflows:
      return math::int_power_overflows(operand(0), operand(1));
  }
  throw std::logic_error("unknown math function");
}

}  // namespace

ir::Value call_math(ir::Module& module, ir::Builder& builder, MathFunction function,
                    std::span<const ir::Value> operands) {
  const math::Scope scope{module, builder};
  return apply(scope, function, operands).in(scope);
}

}  // namespace oikos::lower
