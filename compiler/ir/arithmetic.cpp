#include "compiler/ir/arithmetic.h"

#include <array>
#include <bit>
#include <cmath>

namespace oikos::ir {
namespace {

using enum Arithmetic;

template <class T>
std::optional<std::int64_t> compare(Arithmetic op, T a, T b) {
  switch (op) {
    case Equal:
      return a == b;
    case NotEqual:
      return a != b;
    case Less:
      return a < b;
    case LessEqual:
      return a <= b;
    default:
      return std::nullopt;
  }
}

std::optional<std::int64_t> bits_of(double value) {
  if (std::isnan(value)) return std::nullopt;
  return std::bit_cast<std::int64_t>(value);
}

std::optional<std::int64_t> evaluate_real(Arithmetic op, double a, double b) {
  switch (op) {
    case Add:
      return bits_of(a + b);
    case Subtract:
      return bits_of(a - b);
    case Multiply:
      return bits_of(a * b);
    case Divide:
      return bits_of(a / b);
    case Min:
      return bits_of(a < b ? a : b);
    case Max:
      return bits_of(a > b ? a : b);
    case Negate:
      return bits_of(-a);
    case Abs:
      return bits_of(std::fabs(a));
    case Sqrt:
      return bits_of(std::sqrt(a));
    case Floor:
      return bits_of(std::floor(a));
    case RealBits:
      return bits_of(a);
    case ToInt:
      return a >= -0x1p63 && a < 0x1p63 ? std::optional(static_cast<std::int64_t>(a)) : std::nullopt;
    default:
      return compare(op, a, b);
  }
}

std::optional<std::int64_t> evaluate_int(Arithmetic op, std::int64_t a, std::int64_t b) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  std::int64_t product = 0;
  switch (op) {
    case Add:
      return x + y;
    case Subtract:
      return x - y;
    case Multiply:
      return x * y;
    case Min:
      return a < b ? a : b;
    case Max:
      return a > b ? a : b;
    case Quotient:
      return b == 0 || b == -1 ? std::nullopt : std::optional(a / b);
    case Remainder:
      return b == 0 || b == -1 ? std::nullopt : std::optional(a % b);
    case MultiplyOverflows:
      return __builtin_mul_overflow(a, b, &product);
    case ShiftLeft:
      return x << (y & 63U);
    case ShiftRight:
      return x >> (y & 63U);
    case ShiftRightSigned:
      return a >> (y & 63U);
    case And:
      return x & y;
    case Or:
      return x | y;
    case Xor:
      return x ^ y;
    case Not:
      return a == 0;
    case ToReal:
      return bits_of(static_cast<double>(a));
    case RealFromBits:
      return bits_of(std::bit_cast<double>(a));
    default:
      return compare(op, a, b);
  }
}

}  // namespace

std::string_view name(Arithmetic op) {
  static constexpr auto names = std::to_array<std::string_view>({"add",
                                                                 "subtract",
                                                                 "multiply",
                                                                 "min",
                                                                 "max",
                                                                 "divide",
                                                                 "negate",
                                                                 "abs",
                                                                 "sqrt",
                                                                 "floor",
                                                                 "quotient",
                                                                 "remainder",
                                                                 "multiply_overflows",
                                                                 "shift_left",
                                                                 "shift_right",
                                                                 "shift_right_signed",
                                                                 "and",
                                                                 "or",
                                                                 "xor",
                                                                 "not",
                                                                 "equal",
                                                                 "not_equal",
                                                                 "less",
                                                                 "less_equal",
                                                                 "select",
                                                                 "to_real",
                                                                 "to_int",
                                                                 "real_bits",
                                                                 "real_from_bits"});
  static_assert(names.size() == static_cast<std::size_t>(RealFromBits) + 1);
  return names[static_cast<std::size_t>(op)];
}

Scalar result_type(Arithmetic op, Scalar operand) {
  switch (op) {
    case MultiplyOverflows:
    case Equal:
    case NotEqual:
    case Less:
    case LessEqual:
      return Scalar::Bool;
    case ToReal:
    case RealFromBits:
      return Scalar::Real;
    case ToInt:
    case RealBits:
      return Scalar::Int;
    default:
      return operand;
  }
}

Simpler simplify(Arithmetic op, Scalar scalar, std::span<const std::optional<std::int64_t>> bits) {
  const auto a = bits.front();
  const auto b = bits.back();
  if (op == Select) return a ? Simpler{.operand = *a != 0 ? 1 : 2} : Simpler{};
  if (a && b && scalar == Scalar::Real) {
    return {.bits = evaluate_real(op, std::bit_cast<double>(*a), std::bit_cast<double>(*b))};
  }
  if (a && b) return {.bits = evaluate_int(op, *a, *b)};
  if (scalar == Scalar::Real || (!a && !b)) return {};

  const std::int64_t known = a ? *a : b.value_or(0);
  const Simpler other{.operand = a ? 1 : 0};
  const bool is_true = scalar == Scalar::Bool && known == 1;
  if (known == 0 && (op == Add || op == Or || op == Xor || (op == Subtract && b))) return other;
  if ((known == 1 && op == Multiply) || (is_true && op == And)) return other;
  if ((known == 0 && (op == And || op == Multiply)) || (is_true && op == Or)) return {.bits = known};
  return {};
}

}  // namespace oikos::ir
