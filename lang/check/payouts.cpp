#include "lang/check/payouts.h"

#include <fmt/format.h>

#include <unordered_set>

namespace oikos::checking {
namespace {

class Payouts {
 public:
  explicit Payouts(Workspace& space) : space_(space), model_(space.model), divisions_(model_.values.size()) {
    for (const int index : model_.order) {
      const model::Value& value = model_.values[index];
      if (!value.stored() && value.definition != nullptr) divisions_[index] = division_in(*value.definition);
    }
  }

  void check(const std::vector<model::Step>& steps) {
    for (const model::Step& step : steps) {
      for (const ExprPtr operand : step.operands) check(operand);
      for (const model::Piece& piece : step.message) check(piece.value);
      check(step.body);
      check(step.otherwise);
    }
  }

 private:
  /// The first `share` or `ration` that it depends on, or null.
  ExprPtr division_in(const Expr& expr) {
    if (expr.op == Op::Among || expr.op == Op::Over) return &expr;
    if (expr.op == Op::Read && divisions_[expr.index] != nullptr) return divisions_[expr.index];
    for (const ExprPtr operand : expr.operands) {
      const bool shared = expr.op == Op::Call && operand == expr.operands.back();
      if (shared && !in_bodies_.contains(operand)) in_bodies_.emplace(operand, division_in(*operand));
      if (const ExprPtr found = shared ? in_bodies_[operand] : division_in(*operand)) return found;
    }
    return nullptr;
  }

  // A step may itself divide over a bundle or an array: what it gets is a snapshot.
  void check(ExprPtr expr) {
    if (expr == nullptr || !seen_.insert(expr).second) return;
    constexpr auto hint = "it would change as it is paid out: have the rule pass it as an argument";
    if (expr->op == Op::Among) {
      space_.error(Code::ShareInExchange, expr->span, "an exchange cannot divide among the rows of a table")
          .hint("have the rule pass this row's part as an argument, or use `split`");
    } else if (const ExprPtr division = expr->op == Op::Read ? divisions_[expr->index] : nullptr) {
      space_
          .error(Code::ShareInExchange, expr->span,
                 fmt::format("an exchange cannot read `{}`, which depends on `{}`",
                             model_.full_name(model_.values[expr->index]),
                             division->builtin == Builtin::Share ? "share" : "ration"))
          .label(division->span, "it depends on this")
          .hint(hint);
    }
    for (const ExprPtr operand : expr->operands) check(operand);
  }

  Workspace& space_;
  const model::Model& model_;
  std::vector<ExprPtr> divisions_;  ///< For each value.
  std::map<ExprPtr, ExprPtr> in_bodies_;
  std::unordered_set<ExprPtr> seen_;
};

}  // namespace

void check_payouts(Workspace& space) {
  if (space.over_limit || space.model.exchanges.empty()) return;
  Payouts payouts(space);
  for (const model::Exchange& exchange : space.model.exchanges) payouts.check(exchange.steps);
}

}  // namespace oikos::checking
