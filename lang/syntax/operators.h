// The operators, with their spelling and precedence.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace oikos::ast {

enum class UnaryOp : std::uint8_t { Negate, Not };

enum class BinaryOp : std::uint8_t {
  Or,
  And,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Coalesce,
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Modulo,
  Power,
};

/// Loosest first.
enum class Precedence : std::uint8_t { Or, And, Not, Comparison, Coalesce, Sum, Product, Cast, Negate, Power };

std::string_view spelling(UnaryOp op);
std::string_view spelling(BinaryOp op);

Precedence precedence(UnaryOp op);
Precedence precedence(BinaryOp op);

/// Whether `a op b op c` is `a op (b op c)`.
bool groups_right(BinaryOp op);

std::optional<BinaryOp> binary_operator(std::string_view text);

}  // namespace oikos::ast
