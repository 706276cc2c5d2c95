// The pure operations that the graph and the IR share.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace oikos::ir {

/// Int is 64 bits, signed. Real is an IEEE double, rounded to nearest and never contracted.
enum class Scalar : std::uint8_t { Void, Bool, Int, Real, Pointer };

enum class Arithmetic : std::uint8_t {
  // Ints, which wrap, or reals
  Add,
  Subtract,
  Multiply,
  Min,  ///< a < b ? a : b
  Max,  ///< a > b ? a : b

  // Reals
  Divide,
  Negate,
  Abs,
  Sqrt,
  Floor,

  // Ints
  Quotient,           ///< Rounds toward zero. The divisor is neither 0 nor -1.
  Remainder,          ///< Of that division.
  MultiplyOverflows,  ///< A bool.
  ShiftLeft,          ///< Shifts are by 0..63.
  ShiftRight,         ///< Brings in zeros.
  ShiftRightSigned,

  // Ints, bit by bit, or bools
  And,
  Or,
  Xor,
  Not,  ///< Bools only.

  // Ints or reals, to a bool. Only NotEqual holds of a NaN.
  Equal,
  NotEqual,
  Less,
  LessEqual,

  Select,  ///< (bool, a, b) of bools, ints or reals.
  ToReal,  ///< Rounds to nearest.
  ToInt,   ///< Of a whole real that an int can hold.
  RealBits,
  RealFromBits,
};

std::string_view name(Arithmetic op);

/// The type of the result, from that of the last operand.
Scalar result_type(Arithmetic op, Scalar operand);

/// What an operation comes to, when that is plain from its constant operands: one of its operands, or a constant.
struct Simpler {
  std::optional<std::size_t> operand{};
  std::optional<std::int64_t> bits{};
};

/// `bits` holds those of each constant operand, and the last operand has type `scalar`. A NaN is never folded, since
/// its bits differ among machines.
Simpler simplify(Arithmetic op, Scalar scalar, std::span<const std::optional<std::int64_t>> bits);

}  // namespace oikos::ir
