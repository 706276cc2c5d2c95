#include "lang/check/declare_guards.h"

#include <fmt/format.h>

#include "lang/check/wiring.h"
#include "lang/syntax/print.h"

namespace oikos::checking {
namespace {

/// Values are named after their text, so that their draws and their place in a hash do not depend on their order.
int add_formula(Workspace& space, const Scope& scope, const ast::Expr& expr, Role role, bool lenient) {
  const int value = space.add_value(scope, "(" + ast::print(expr) + ")", expr.span, role);
  space.plans[value].formulas.push_back({&expr, &scope, expr.span});
  space.plans[value].lenient = lenient;
  return value;
}

bool is_plain(const ast::Expr& expr) {
  return std::holds_alternative<ast::Number>(expr.node) || std::holds_alternative<ast::None>(expr.node) ||
         std::holds_alternative<ast::Text>(expr.node) || std::holds_alternative<ast::BundleLiteral>(expr.node);
}

std::vector<model::MessagePiece> own_message(Workspace& space, const Scope& scope, const ast::Guard& guard) {
  std::vector<model::MessagePiece> pieces;
  for (const ast::MessagePiece& piece : guard.message) {
    const bool lenient = guard.kind == ast::GuardKind::Expect;
    pieces.push_back({piece.text, piece.value ? add_formula(space, scope, *piece.value, Role::Hidden, lenient) : -1});
  }
  return pieces;
}

/// Says what the sides of a failed comparison were.
std::vector<model::MessagePiece> expect_message(Workspace& space, const ast::Expr& condition) {
  std::vector<model::MessagePiece> pieces{{"this expectation does not hold"}};
  const auto* binary = std::get_if<ast::Binary>(&condition.node);
  if (binary == nullptr || binary->op < ast::BinaryOp::Equal || binary->op > ast::BinaryOp::GreaterEqual) return pieces;
  for (const ast::Expr* side : {binary->left.get(), binary->right.get()}) {
    if (is_plain(*side)) continue;
    pieces.push_back({fmt::format("{} `{}` is ", pieces.size() == 1 ? ":" : ", and", space.sources.text(side->span)),
                      add_formula(space, space.top(), *side, Role::Hidden, true)});
  }
  return pieces;
}

int add_condition(Workspace& space, const Scope& scope, const ast::Guard& guard) {
  const bool expect = guard.kind == ast::GuardKind::Expect;
  auto message = own_message(space, scope, guard);
  if (message.empty()) message = expect ? expect_message(space, *guard.value) : decltype(message){{"this check fails"}};
  const int value = add_formula(space, scope, *guard.value, expect ? Role::Expect : Role::Check, expect);
  space.model.values[value].message = std::move(message);
  return value;
}

void add_conserve(Workspace& space, const Scope& scope, const ast::Guard& guard) {
  const int amount = add_formula(space, scope, *guard.value, Role::Hidden, false);
  const std::string name = "conserve " + ast::print(*guard.value);
  const int first = space.add_value(scope, name, guard.value->span, Role::Memory);
  const int change = space.add_value(scope, name, guard.value->span, Role::Hidden);
  const int holds = space.add_value(scope, name, guard.value->span, Role::Check);
  for (const int value : {first, change, holds}) {
    space.plans[value].amount = amount;
    space.plans[value].first = first;
  }
  auto message = own_message(space, scope, guard);
  message.push_back({message.empty() ? "this is not conserved: it has changed by " : ": it has changed by ", change});
  message.push_back({" from its first value of ", first});
  space.model.values[holds].message = std::move(message);
}

void add_run(Workspace& space, model::Test& test, const ast::Expr& ticks) {
  const auto* number = std::get_if<ast::Number>(&ticks.node);
  if (number != nullptr && number->whole) {
    test.steps.push_back({*number->whole});
  } else if (!std::holds_alternative<ast::Invalid>(ticks.node)) {
    space.error(Code::NotConstant, ticks.span, "`run` takes a plain whole number of ticks");
  }
}

}  // namespace

void declare_guard(Workspace& space, const Scope& scope, const ast::Guard& guard, Span span) {
  if (guard.kind == ast::GuardKind::Expect) {
    space.error(Code::Misplaced, span, "`expect` belongs in a `test`").hint("`check` tests a value in every tick");
  } else if (guard.kind == ast::GuardKind::Check) {
    add_condition(space, scope, guard);
  } else {
    if (scope.kind != nullptr && !scope.kind->is_graph) report_memory(space, scope, span);
    add_conserve(space, scope, guard);
  }
}

void declare_test(Workspace& space, const ast::TestDecl& test) {
  model::Test declared{test.name.text, test.name.span};
  for (const ast::Statement& statement : test.body) {
    const auto* guard = std::get_if<ast::Guard>(&statement.node);
    if (const auto* run = std::get_if<ast::Run>(&statement.node)) {
      add_run(space, declared, *run->ticks);
    } else if (guard != nullptr && guard->kind == ast::GuardKind::Expect) {
      if (declared.steps.empty()) declared.steps.emplace_back();
      declared.steps.back().expects.push_back(add_condition(space, space.top(), *guard));
    } else if (std::holds_alternative<ast::Broken>(statement.node)) {
      return;
    } else {
      space.error(Code::Misplaced, statement.span, "a test holds only `run` and `expect`");
      return;
    }
  }
  space.model.tests.push_back(std::move(declared));
}

}  // namespace oikos::checking
