#include "compiler/graph/operations.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "compiler/graph/bounds.h"

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;
using lower::MathFunction;
using model::Builtin;

constexpr std::int64_t least_int = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t greatest_int = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t last_rank = (std::int64_t{1} << (52 - site_bits)) - 1;

struct Explanation {
  const char* text;
  const char* hint;
};

constexpr auto explanations = std::to_array<Explanation>({
    {"division by zero", "`div(a, b, default)` gives a default when b is 0"},
    {"int overflow", "an int holds about 19 digits; a real goes further, but is not exact"},
    {"`sqrt` of a negative number", ""},
    {"`log` of a number that is not above zero", ""},
    {"`^` of a negative number to a fractional power, or of zero to a negative one", ""},
    {"this is infinite or not a number", "something has grown without bound"},
    {"`solve` finds no answer in its range", "the condition must be false below the answer and true above it"},
    {"`quantile` needs a fraction from 0 to 1", ""},
    {"a weight is negative or infinite", ""},
    {"the amount to divide is negative or infinite", ""},
    {"a want is negative or infinite", ""},
    {"there is something to divide, and nobody with a weight above zero", "test for that first, with `if`"},
    {"the amount is not the same for all the rows of a group", "read it through what they are `among`"},
    {"there is not one priority for each want", ""},
    {"these arguments describe no distribution", ""},
    {"this is `none`", ""},
    {"this reads a row that has been removed", ""},
    {"there is no room for another row", ""},
    {"this would close a loop of an `acyclic` link", "the link keeps its old target"},
});

}  // namespace

NodeId Operations::fault_when(NodeId condition, int site) {
  rank_ = std::min(rank_ + 1, last_rank - 1);
  return only_if(condition, graph.real(static_cast<double>((last_rank - rank_) << site_bits | site)));
}

NodeId Operations::fault_when(NodeId condition, Cause cause, Span span) {
  if (graph.bits(condition) == 0) return no_fault;
  const Explanation& explanation = explanations[static_cast<std::size_t>(cause)];
  const rt::Severity severity = cause == Cause::Absent    ? rt::Severity::Error
                                : cause == Cause::Removed ? rt::Severity::Refusal
                                                          : rt::Severity::Fault;
  return fault_when(condition, graph.schema.add_site(span, explanation.text, explanation.hint, severity));
}

NodeId Operations::worst(NodeId a, NodeId b) {
  return a == no_fault ? b : b == no_fault ? a : graph.compute(Max, {a, b});
}

NodeId Operations::worst(std::span<const Scalar> scalars) {
  Nodes faults;
  for (const Scalar& scalar : scalars) faults.push_back(scalar.fault);
  std::ranges::sort(faults);
  faults.erase(std::unique(faults.begin(), faults.end()), faults.end());
  NodeId fault = no_fault;
  for (const NodeId other : faults) fault = worst(fault, other);
  return fault;
}

Scalar Operations::choose(Scalar condition, Scalar then, Scalar otherwise) {
  return {graph.select(condition.value, then.value, otherwise.value),
          worst(condition.fault, graph.select(condition.value, then.fault, otherwise.fault))};
}

NodeId Operations::finite(NodeId value) {
  auto& op = *this;
  return op(Less, op(Abs, value), graph.real(std::numeric_limits<double>::infinity()));
}

NodeId Operations::to_bits(NodeId value) {
  if (graph[value].type == ir::Scalar::Bool) return graph.select(value, graph.integer(1), graph.integer(0));
  return graph[value].type == ir::Scalar::Real ? graph.compute(RealBits, {value}) : value;
}

NodeId Operations::from_bits(NodeId bits, ir::Scalar type) {
  if (type == ir::Scalar::Bool) return graph.compute(NotEqual, {bits, graph.integer(0)});
  return type == ir::Scalar::Real ? graph.compute(RealFromBits, {bits}) : bits;
}

Scalar Operations::zero_when(NodeId wrong, NodeId value, Cause cause, Span span) {
  return {graph.select(wrong, zero_like(value), value), fault_when(wrong, cause, span)};
}

Scalar Operations::saturate(NodeId value, NodeId overflows, NodeId negative, Span span) {
  const NodeId limit = graph.select(negative, graph.integer(least_int), graph.integer(greatest_int));
  return {graph.select(overflows, limit, value), fault_when(overflows, Cause::Overflow, span)};
}

Scalar Operations::divide_ints(bool remainder, NodeId a, NodeId b, Span span) {
  auto& op = *this;
  const Bounds dividend = graph[a].bounds;
  const Bounds divisor = graph[b].bounds;
  if (const auto known = static_cast<std::uint64_t>(divisor.low); graph.bits(b) > 0 && std::has_single_bit(known)) {
    return clean(remainder ? op(And, a, graph.integer(divisor.low - 1))
                           : op(ShiftRightSigned, a, graph.integer(std::countr_zero(known))));
  }
  const NodeId zero = graph.integer(0);
  if (dividend.low >= 0 && divisor.low >= 0) {
    return zero_when(op(Equal, b, zero), op(remainder ? Remainder : Quotient, a, b), Cause::DivisionByZero, span);
  }
  const NodeId quotient = op(Quotient, a, b);
  const NodeId left = op(Subtract, a, op(Multiply, quotient, b));
  const NodeId rounded_up =
      divisor.low > 0 ? op(Less, left, zero) : op(And, op(NotEqual, left, zero), op(Less, op(Xor, left, b), zero));
  const NodeId value = remainder ? graph.select(rounded_up, op(Add, left, b), left)
                                 : graph.select(rounded_up, op(Subtract, quotient, graph.integer(1)), quotient);
  if (graph.bits(b) > 0) {
    const Bounds quotients{dividend.low / divisor.low - 1, dividend.high / divisor.low};
    return clean(graph.within(value, remainder ? Bounds{0, divisor.low - 1} : quotients));
  }
  const Scalar by_minus_one = remainder ? clean(zero) : of_ints(Builtin::Negate, a, a, span);
  return choose(clean(op(Equal, b, graph.integer(-1))), by_minus_one,
                zero_when(op(Equal, b, zero), value, Cause::DivisionByZero, span));
}

Scalar Operations::checked(ir::Arithmetic which, NodeId a, NodeId b, Span span) {
  auto& op = *this;
  const NodeId value = op(which, a, b);
  const auto [bounds, exact] = reach_of(which, graph[a].bounds, graph[b].bounds);
  if (exact) return clean(value);
  const auto negative = [&](NodeId number) { return op(Less, number, graph.integer(0)); };
  // Where one operand's sign is known, a result that has wrapped lies on the wrong side of the other.
  if (which == Add && graph[a].bounds.low >= 0) std::swap(a, b);
  const bool signed_b = graph[b].bounds.low < 0;
  Scalar result{};
  if (which == Multiply) {
    const NodeId sign = bounds.low >= 0 ? graph.boolean(false) : negative(op(Xor, a, b));
    if (graph.bits(a)) std::swap(a, b);
    const std::int64_t factor = graph.bits(b).value_or(0);
    result = factor > 0 ? saturate(value,
                                   op(Or, op(Less, a, graph.integer(least_int / factor)),
                                      op(Less, graph.integer(greatest_int / factor), a)),
                                   negative(a), span)
                        : saturate(value, op(MultiplyOverflows, a, b), sign, span);
  } else if (which == Add) {
    result = saturate(value, signed_b ? negative(op(And, op(Xor, a, value), op(Xor, b, value))) : op(Less, value, a),
                      negative(b), span);
  } else {
    result = saturate(value, signed_b ? negative(op(And, op(Xor, a, b), op(Xor, a, value))) : op(Less, a, value),
                      signed_b ? negative(a) : graph.boolean(true), span);
  }
  return {graph.within(result.value, bounds), result.fault};
}

Scalar Operations::of_ints(Builtin builtin, NodeId a, NodeId b, Span span) {
  auto& op = *this;
  const auto negative = [&](NodeId value) { return op(Less, value, graph.integer(0)); };
  switch (builtin) {
    case Builtin::Add:
      return checked(Add, a, b, span);
    case Builtin::Subtract:
      return checked(Subtract, a, b, span);
    case Builtin::Multiply:
      return checked(Multiply, a, b, span);
    case Builtin::Negate:
      return of_ints(Builtin::Subtract, graph.integer(0), a, span);
    case Builtin::Abs:
      return choose(clean(negative(a)), of_ints(Builtin::Negate, a, a, span), clean(a));
    case Builtin::Power: {
      if (graph.bits(b) == 2) return of_ints(Builtin::Multiply, a, a, span);
      const NodeId odd = op(NotEqual, op(And, b, graph.integer(1)), graph.integer(0));
      return saturate(graph.math(MathFunction::IntPower, ir::Scalar::Int, {a, b}),
                      graph.math(MathFunction::IntPowerOverflows, ir::Scalar::Bool, {a, b}), op(And, negative(a), odd),
                      span);
    }
    default:
      return divide_ints(builtin == Builtin::Modulo, a, b, span);
  }
}

Scalar Operations::to_int(NodeId whole, Span span) {
  auto& op = *this;
  const NodeId fits = op(And, op(LessEqual, graph.real(-0x1p63), whole), op(Less, whole, graph.real(0x1p63)));
  const NodeId value = op(ToInt, graph.select(fits, whole, graph.real(0)));
  const NodeId endless = op(Not, finite(whole));
  const NodeId fault = fault_when(endless, Cause::NotFinite, span);
  const Scalar result = saturate(value, op(Not, op(Or, fits, endless)), op(Less, whole, graph.real(0)), span);
  return {result.value, worst(fault, result.fault)};
}

Scalar Operations::power(NodeId base, NodeId exponent, Span span) {
  auto& op = *this;
  const NodeId zero = graph.real(0);
  if (graph[exponent].type == ir::Scalar::Int) exponent = op(ToReal, exponent);
  if (exponent == graph.real(2)) return clean(op(Multiply, base, base));
  const NodeId wrong = op(Or, op(And, op(Less, base, zero), op(Less, op(Floor, exponent), exponent)),
                          op(And, op(Equal, base, zero), op(Less, exponent, zero)));
  return zero_when(wrong, graph.math(MathFunction::Pow, ir::Scalar::Real, {base, exponent}), Cause::PowerDomain, span);
}

Scalar Operations::of_reals(Builtin builtin, NodeId a, NodeId b, Span span) {
  auto& op = *this;
  const NodeId zero = graph.real(0);
  const auto call = [&](MathFunction function) { return graph.math(function, ir::Scalar::Real, {a}); };
  const auto divided = [&](NodeId value) { return zero_when(op(Equal, b, zero), value, Cause::DivisionByZero, span); };
  switch (builtin) {
    case Builtin::Add:
      return clean(op(Add, a, b));
    case Builtin::Subtract:
      return clean(op(Subtract, a, b));
    case Builtin::Multiply:
      return clean(op(Multiply, a, b));
    case Builtin::Negate:
      return clean(op(Negate, a));
    case Builtin::Abs:
      return clean(op(Abs, a));
    case Builtin::Divide:
      return divided(op(Divide, a, b));
    case Builtin::FloorDivide:
      return divided(op(Floor, op(Divide, a, b)));
    case Builtin::Modulo:
      return divided(op(Subtract, a, op(Multiply, b, op(Floor, op(Divide, a, b)))));
    case Builtin::Power:
      return power(a, b, span);
    case Builtin::Floor:
      return to_int(op(Floor, a), span);
    case Builtin::Ceil:
      return to_int(op(Negate, op(Floor, op(Negate, a))), span);
    case Builtin::Round: {
      // The real just below a half carries a true half over, as the sum rounds, and nothing less.
      const NodeId size = op(Floor, op(Add, op(Abs, a), graph.real(0x1.fffffffffffffp-2)));
      return to_int(graph.select(op(Less, a, zero), op(Negate, size), size), span);
    }
    case Builtin::Sqrt:
      return zero_when(op(Less, a, zero), op(Sqrt, a), Cause::SqrtDomain, span);
    case Builtin::Log:
      return zero_when(op(LessEqual, a, zero), call(MathFunction::Log), Cause::LogDomain, span);
    case Builtin::Exp:
      return clean(call(MathFunction::Exp));
    case Builtin::Sin:
      return clean(call(MathFunction::Sin));
    default:
      return clean(call(MathFunction::Cos));
  }
}

// A NaN on either side comes through, so that it is reported where it is stored.
NodeId Operations::extreme(ir::Arithmetic which, NodeId a, NodeId b) {
  if (graph.bits(a)) std::swap(a, b);
  const NodeId chosen = graph.compute(which, {b, a});
  const bool never_nan = graph[b].type != ir::Scalar::Real || graph.bits(b) || graph[b].op == Op::Load;
  return never_nan ? chosen : graph.select(graph.compute(NotEqual, {b, b}), b, chosen);
}

Scalar Operations::apply(Builtin builtin, std::span<const Scalar> operands, Span span) {
  auto& op = *this;
  const NodeId a = operands.front().value;
  const NodeId b = operands[std::min<std::size_t>(1, operands.size() - 1)].value;
  const auto after = [&](Scalar result) { return Scalar{result.value, worst(worst(operands), result.fault)}; };
  switch (builtin) {
    case Builtin::And:
      return both(operands[0], operands[1]);
    case Builtin::Or:
      return choose(operands[0], clean(graph.boolean(true)), operands[1]);
    case Builtin::DivideOr:
      return choose({op(Equal, b, graph.real(0)), worst(operands.first(2))}, operands[2], clean(op(Divide, a, b)));
    case Builtin::Ord:
      return operands[0];
    case Builtin::Not:
      return after(clean(op(Not, a)));
    case Builtin::Less:
      return after(clean(op(Less, a, b)));
    case Builtin::LessEqual:
      return after(clean(op(LessEqual, a, b)));
    case Builtin::Min:
      return after(clean(extreme(Min, a, b)));
    case Builtin::Max:
      return after(clean(extreme(Max, a, b)));
    case Builtin::Clamp:
      return after(clean(extreme(Min, extreme(Max, a, b), operands[2].value)));
    default:
      return after(graph[a].type == ir::Scalar::Int ? of_ints(builtin, a, b, span) : of_reals(builtin, a, b, span));
  }
}

Scalar Operations::draw(Builtin builtin, NodeId key, std::span<const Scalar> operands, Span span) {
  auto& op = *this;
  const NodeId fraction = graph.math(MathFunction::Uniform, ir::Scalar::Real, {key});
  if (builtin == Builtin::Random) return clean(fraction);
  const NodeId a = operands.front().value;
  const NodeId b = operands.back().value;
  const auto between = [&](NodeId low, NodeId x, NodeId high) {
    return op(And, op(LessEqual, low, x), op(LessEqual, x, high));
  };
  const auto when = [&](NodeId sound, NodeId value) {
    const Scalar result = zero_when(op(Not, sound), value, Cause::BadDraw, span);
    return Scalar{result.value, worst(worst(operands), result.fault)};
  };
  switch (builtin) {
    case Builtin::Chance:
      return {op(Less, fraction, a), operands[0].fault};
    case Builtin::Uniform:
      return {op(Add, a, op(Multiply, op(Subtract, b, a), fraction)), worst(operands)};
    case Builtin::Normal:
      return when(op(LessEqual, graph.real(0), b),
                  op(Add, a, op(Multiply, b, graph.math(MathFunction::Normal, ir::Scalar::Real, {key}))));
    case Builtin::Roll:
      return when(op(LessEqual, a, b),
                  op(Add, a, graph.math(MathFunction::Below, ir::Scalar::Int, {key, op(Subtract, b, a)})));
    case Builtin::Poisson:
      return when(between(graph.real(0), a, graph.real(1e15)),
                  graph.math(MathFunction::Poisson, ir::Scalar::Int, {key, a}));
    default:
      return when(op(And, between(graph.integer(0), a, graph.integer(std::int64_t{1} << 53)),
                     between(graph.real(0), b, graph.real(1))),
                  graph.math(MathFunction::Binomial, ir::Scalar::Int, {key, a, b}));
  }
}

NodeId Operations::curve(const model::Curve& curve, NodeId x) {
  auto& op = *this;
  const auto& points = curve.points;
  const std::size_t padded = std::bit_ceil(points.size());
  std::vector<double> xs(padded, std::numeric_limits<double>::infinity());
  std::vector<double> ys;
  std::vector<double> widths(points.size(), 1);
  std::vector<double> rises(points.size(), 0);
  for (std::size_t i = 0; i < points.size(); ++i) {
    xs[i] = points[i].first;
    ys.push_back(points[i].second);
    if (i == 0) continue;
    widths[i - 1] = xs[i] - xs[i - 1];
    rises[i - 1] = ys[i] - ys[i - 1];
  }
  x = op(Min, graph.real(points.back().first), op(Max, graph.real(points.front().first), x));
  NodeId point = graph.integer(0);
  for (std::size_t step = padded / 2; step > 0; step /= 2) {
    const NodeId further = op(Add, point, graph.integer(static_cast<std::int64_t>(step)));
    point = graph.select(op(LessEqual, graph.lookup(xs, further), x), further, point);
  }
  const NodeId y = graph.lookup(ys, point);
  if (curve.step) return y;
  const NodeId along = op(Divide, op(Subtract, x, graph.lookup(xs, point)), graph.lookup(widths, point));
  return op(Add, y, op(Multiply, along, graph.lookup(rises, point)));
}

}  // namespace oikos::graph
