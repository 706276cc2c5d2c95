#include "lang/check/payouts.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace oikos::checking {
namespace {

class Payouts {
 public:
  explicit Payouts(Workspace& space) : space_(space), model_(space.model), divisions_(model_.values.size()) {
    for (const int index : model_.order) {
      const model::Value& value = model_.values[index];
      if (!value.stored() && value.definition != nullptr) divisions_[index] = division_in(*value.definition);
      for (const int other : value.recursion >= 0 ? model_.recursions[value.recursion].values : std::vector<int>{}) {
        const ExprPtr division = division_in(*model_.values[other].definition);
        if (divisions_[index] == nullptr) divisions_[index] = division;
      }
    }
  }

  /// A scenario may read them, but not while it pays out in a loop.
  void check_script(const std::vector<model::Step>& steps, bool in_loop = false) {
    for (const model::Step& step : steps) {
      if (in_loop && step.action == model::Action::Transfer) check(step.operands[0], "a loop that pays out");
      check_script(step.body, in_loop || step.action == model::Action::Repeat);
      check_script(step.otherwise, in_loop);
    }
  }

  void check(const std::vector<model::Step>& steps) {
    for (const model::Step& step : steps) {
      if (step.action == model::Action::Spawn) check_birth(step);
      for (const ExprPtr operand : step.operands) check(operand);
      for (const model::Piece& piece : step.message) check(piece.value);
      check(step.body);
      check(step.otherwise);
    }
  }

 private:
  void check_birth(const model::Step& spawn) {
    for (int index = 0; index < std::ssize(model_.values); ++index) {
      const model::Value& field = model_.values[index];
      if (field.entity != spawn.index || !field.stored() || field.definition == nullptr) continue;
      const ExprPtr division = std::ranges::count(spawn.fields, index) == 0 ? division_in(*field.definition) : nullptr;
      if (division == nullptr || division->op != Op::Among) continue;
      space_
          .error(Code::ShareInExchange, spawn.span,
                 fmt::format("the start value of `{}` depends on a division among rows, which an exchange cannot read",
                             model_.full_name(field)))
          .label(division->span, "it depends on this")
          .hint("give it a value in the `spawn`, or a start value that does not");
    }
  }

  /// A `share` or `ration` that it depends on, or null. One among rows comes before any other.
  ExprPtr division_in(const Expr& expr) {
    if (expr.op == Op::Among) return &expr;
    ExprPtr division = expr.op == Op::Over ? &expr : expr.op == Op::Read ? divisions_[expr.index] : nullptr;
    for (const ExprPtr operand : expr.operands) {
      const bool shared = expr.op == Op::Call && operand == expr.operands.back();
      if (shared && !in_bodies_.contains(operand)) in_bodies_.emplace(operand, division_in(*operand));
      const ExprPtr found = shared ? in_bodies_[operand] : division_in(*operand);
      if (division == nullptr || (found != nullptr && found->op == Op::Among)) division = found;
    }
    return division;
  }

  // A step may itself divide over a bundle or an array: what it gets is a snapshot.
  void check(ExprPtr expr, const char* reader = "an exchange") {
    if (expr == nullptr || !seen_.insert(expr).second) return;
    constexpr auto hint = "it would change as it is paid out: have a rule pass it as an argument, or use `split`";
    if (expr->op == Op::Among) {
      space_.error(Code::ShareInExchange, expr->span, "an exchange cannot divide among the rows of a table")
          .hint("have the rule pass this row's part as an argument, or use `split`");
    } else if (const ExprPtr division = expr->op == Op::Read ? divisions_[expr->index] : nullptr) {
      space_
          .error(Code::ShareInExchange, expr->span,
                 fmt::format("{} cannot read `{}`, which depends on `{}`", reader,
                             model_.full_name(model_.values[expr->index]),
                             division->builtin == Builtin::Share ? "share" : "ration"))
          .label(division->span, "it depends on this")
          .hint(hint);
    }
    for (const ExprPtr operand : expr->operands) check(operand, reader);
  }

  Workspace& space_;
  const model::Model& model_;
  std::vector<ExprPtr> divisions_;  ///< For each value.
  std::map<ExprPtr, ExprPtr> in_bodies_;
  std::unordered_set<ExprPtr> seen_;
};

}  // namespace

void check_payouts(Workspace& space) {
  const model::Model& model = space.model;
  if (space.over_limit || (model.exchanges.empty() && model.scenarios.empty())) return;
  Payouts payouts(space);
  for (const model::Exchange& exchange : model.exchanges) payouts.check(exchange.steps);
  for (const model::Scenario& scenario : model.scenarios) {
    for (const model::Script& script : scenario.scripts) payouts.check_script(script.steps);
  }
}

}  // namespace oikos::checking
