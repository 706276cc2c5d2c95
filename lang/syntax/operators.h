// The operators, with their spelling and precedence.
#pragma once

#include <cstdint>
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

std::string_view spelling(UnaryOp op);
std::string_view spelling(BinaryOp op);

}  // namespace oikos::ast
