#include "lang/check/declare_guards.h"

#include "lang/check/wiring.h"
#include "lang/syntax/print.h"

namespace oikos::checking {
namespace {

/// Values are named after their text, so that their draws and their place in a hash do not depend on their order.
int add_formula(Workspace& space, const Scope& scope, const ast::Expr& expr, Role role) {
  const int value = space.add_value(scope, "(" + ast::print(expr) + ")", expr.span, role);
  space.plans[value].formulas.push_back({&expr, &scope, expr.span});
  return value;
}

std::vector<model::MessagePiece> own_message(Workspace& space, const Scope& scope, const ast::Guard& guard) {
  std::vector<model::MessagePiece> pieces;
  for (const ast::MessagePiece& piece : guard.message) {
    pieces.push_back({piece.text, piece.value ? add_formula(space, scope, *piece.value, Role::Hidden) : -1});
  }
  return pieces;
}

void name_instance(const Scope& scope, std::vector<model::MessagePiece>& message) {
  if (!scope.path.empty()) message.push_back({", in `" + scope.path.substr(0, scope.path.size() - 1) + "`"});
}

void add_condition(Workspace& space, const Scope& scope, const ast::Guard& guard) {
  const bool check = guard.kind == ast::GuardKind::Check;
  auto message = own_message(space, scope, guard);
  if (message.empty()) message.push_back({check ? "this check fails" : "this invariant does not hold"});
  name_instance(scope, message);
  const int value = add_formula(space, scope, *guard.value, check ? Role::Check : Role::Invariant);
  space.model.values[value].message = std::move(message);
}

void add_conserve(Workspace& space, const Scope& scope, const ast::Guard& guard) {
  const int amount = add_formula(space, scope, *guard.value, Role::Hidden);
  const std::string name = "conserve " + ast::print(*guard.value);
  const int first = space.add_value(scope, name, guard.value->span, Role::Tally);
  const int change = space.add_value(scope, name, guard.value->span, Role::Hidden);
  const int holds = space.add_value(scope, name, guard.value->span, Role::Check);
  for (const int value : {first, change, holds}) {
    space.plans[value].amount = amount;
    space.plans[value].first = first;
  }
  auto message = own_message(space, scope, guard);
  message.push_back({message.empty() ? "this is not conserved: it has changed by " : ": it has changed by ", change});
  message.push_back({" from its first value of ", first});
  name_instance(scope, message);
  space.model.values[holds].message = std::move(message);
}

}  // namespace

void declare_guard(Workspace& space, const Scope& scope, const ast::Guard& guard, Span span) {
  if (guard.kind != ast::GuardKind::Check && scope.kind != nullptr && !scope.kind->is_graph)
    report_memory(space, scope, span);
  if (guard.kind == ast::GuardKind::Conserve) return add_conserve(space, scope, guard);
  add_condition(space, scope, guard);
}

}  // namespace oikos::checking
