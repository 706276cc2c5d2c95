#include "lang/syntax/operators.h"

#include <algorithm>
#include <array>

namespace oikos::ast {
namespace {

struct Entry {
  BinaryOp op;
  std::string_view spelling;
  Precedence precedence;
};

constexpr auto table = std::to_array<Entry>({
    {BinaryOp::Or, "or", Precedence::Or},
    {BinaryOp::And, "and", Precedence::And},
    {BinaryOp::Equal, "==", Precedence::Comparison},
    {BinaryOp::NotEqual, "!=", Precedence::Comparison},
    {BinaryOp::Less, "<", Precedence::Comparison},
    {BinaryOp::LessEqual, "<=", Precedence::Comparison},
    {BinaryOp::Greater, ">", Precedence::Comparison},
    {BinaryOp::GreaterEqual, ">=", Precedence::Comparison},
    {BinaryOp::Coalesce, "??", Precedence::Coalesce},
    {BinaryOp::Add, "+", Precedence::Sum},
    {BinaryOp::Subtract, "-", Precedence::Sum},
    {BinaryOp::Multiply, "*", Precedence::Product},
    {BinaryOp::Divide, "/", Precedence::Product},
    {BinaryOp::FloorDivide, "//", Precedence::Product},
    {BinaryOp::Modulo, "%", Precedence::Product},
    {BinaryOp::Power, "^", Precedence::Power},
});

const Entry& entry(BinaryOp op) { return *std::ranges::find(table, op, &Entry::op); }

}  // namespace

std::string_view spelling(UnaryOp op) { return op == UnaryOp::Negate ? "-" : "not"; }
std::string_view spelling(BinaryOp op) { return entry(op).spelling; }

Precedence precedence(UnaryOp op) { return op == UnaryOp::Negate ? Precedence::Negate : Precedence::Not; }
Precedence precedence(BinaryOp op) { return entry(op).precedence; }

bool groups_right(BinaryOp op) { return op == BinaryOp::Power || op == BinaryOp::Coalesce; }

std::optional<BinaryOp> binary_operator(std::string_view text) {
  const auto* found = std::ranges::find(table, text, &Entry::spelling);
  return found == table.end() ? std::nullopt : std::optional(found->op);
}

}  // namespace oikos::ast
