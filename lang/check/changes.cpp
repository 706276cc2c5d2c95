// The steps that change the world.
#include <fmt/format.h>

#include <algorithm>

#include "lang/check/keys.h"
#include "lang/check/steps.h"

namespace oikos::checking {

using model::Step;

bool StepChecker::could_change(const Expr& expr, const model::Changes& changes) const {
  if (expr.op == Op::Read && space_.model.values[expr.index].stored()) {
    const bool cleared = !changes.removed.empty() && expr.type.is(Kind::Optional) && expr.type.element().is(Kind::Row);
    if (cleared || changes.values.contains(expr.index)) return true;
  } else if (expr.op == Op::Find || expr.op == Op::Nth) {
    if (!changes.removed.empty()) return true;
  } else if (expr.op == Op::Read || expr.op == Op::Call || expr.op == Op::Rows) {
    return !changes.empty();
  }
  return std::ranges::any_of(expr.operands, [&](ExprPtr operand) { return could_change(*operand, changes); });
}

void StepChecker::change(const model::Changes& changes, bool only_amounts) {
  changes_.add(changes);
  for (ExprPtr& fact : checker_.present_) {
    if (fact == nullptr) continue;
    const bool stays = only_amounts && fact->op == Op::Read && space_.model.values[fact->index].stored();
    const auto spoiled = [&](ExprPtr part) { return could_change(*part, changes); };
    if (stays ? std::ranges::any_of(fact->operands, spoiled) : spoiled(fact)) fact = nullptr;
  }
}

ExprPtr StepChecker::target(const ast::Expr& expr) {
  const ExprPtr place = checker_.expression(expr);
  ExprPtr root = place;
  while (root->op == Op::Key || root->op == Op::Field || root->op == Op::Unwrap || root->op == Op::Require)
    root = root->operands[0];
  if (place->failed()) return place;
  const model::Value* value = root->op == Op::Read ? &space_.model.values[root->index] : nullptr;
  if (value != nullptr && value->role == Role::Link && space_.model.in_key(root->index)) {
    const auto message = fmt::format("`{}` is in a key, so it cannot be changed", value->name);
    explain_fixed_key(space_, root->index, checker_.error(Code::BadTarget, expr.span, message));
    return checker_.invalid(expr.span);
  }
  if (value != nullptr &&
      (value->role == Role::State || value->role == Role::Link || (value->role == Role::Param && script_)))
    return place;

  Diagnostic& diagnostic = checker_.error(Code::BadTarget, expr.span,
                                          "only a `state` or a `link` can be changed, or one key or field of it");
  if (value != nullptr) {
    diagnostic.label(value->span, value->stored() ? "this is fixed" : "this is worked out from other values");
    if (value->role == Role::Param) diagnostic.hint("a test, a scenario or `--set` can change a param");
  } else if (place->type.is(Kind::Array)) {
    diagnostic.hint("change the rows one at a time, with `for`");
  } else if (root->op == Op::Local) {
    diagnostic.hint("a parameter or a `let` holds a copy; name the field itself");
  }
  return checker_.invalid(expr.span);
}

ExprPtr StepChecker::amount_target(const ast::Expr& expr) { return checker_.numbers(target(expr)); }

std::optional<Step> StepChecker::check(const ast::Transfer& node, const ast::Step& step) {
  const ExprPtr from = node.from ? amount_target(*node.from) : nullptr;
  const ExprPtr to = node.to ? amount_target(*node.to) : nullptr;
  const ExprPtr first = from != nullptr ? from : to;
  ExprPtr amount = checker_.expression(*node.amount, &first->type);
  if (first->failed() || (to != nullptr && to->failed())) return std::nullopt;
  if (to != nullptr && to->type != first->type) {
    const bool units = without_unit(to->type) == without_unit(from->type);
    checker_
        .error(units ? Code::UnitMismatch : Code::TypeMismatch, to->span,
               fmt::format("cannot move from {} to {}", space_.spell(from->type), space_.spell(to->type)))
        .hint("both must have one type, so that nothing is made or lost");
    return std::nullopt;
  }
  const Type flags{Kind::Bool};
  if (fits(amount->type, first->type) && !amount->failed() &&
      amount->type.with_leaf(flags) != first->type.with_leaf(flags)) {
    checker_
        .error(Code::TypeMismatch, amount->span,
               fmt::format("this amount is not for each key of {}", space_.spell(first->type)))
        .hint("name one key of the target, or give a bundle");
  }
  amount = checker_.coerce(amount, first->type);
  for (const ExprPtr place : {from, to}) {
    if (place != nullptr) change({{target_root(*place).index}}, true);
  }
  return Step{Action::Transfer, step.span, {amount, from, to}};
}

std::optional<Step> StepChecker::check(const ast::Set& node, const ast::Step& step) {
  ExprPtr place = target(*node.target);
  if (place->op == Op::Unwrap) place = place->operands[0];
  const ExprPtr given = checker_.expression(*node.value, &place->type);
  if (place->failed()) return std::nullopt;
  const ExprPtr value = checker_.coerce(given, place->type);
  change({{target_root(*place).index}});
  return Step{Action::Set, step.span, {value, place}};
}

void StepChecker::refuse_grid(int entity, Span span) {
  const model::Entity& table = space_.model.entities[entity];
  if (table.grid)
    checker_.error(Code::BadTarget, span,
                   fmt::format("`{}` is a grid, so its cells are never spawned or removed", table.name));
}

std::optional<Step> StepChecker::check(const ast::Spawn& node, const ast::Step& step) {
  const auto entity = space_.expect_global(node.call.callee, Symbol::Is::Entity);
  std::vector<int> fields;
  if (entity) {
    for (const auto& [name, symbol] : space_.entity_scopes[*entity]->names) {
      if (symbol.is == Symbol::Is::Value && space_.model.values[symbol.index].stored()) fields.push_back(symbol.index);
    }
  }
  std::ranges::sort(fields);
  std::vector<std::string> names;
  std::vector<bool> optional;
  for (const int field : fields) {
    const model::Value& value = space_.model.values[field];
    names.push_back(value.name);
    optional.push_back(value.definition != nullptr || value.type.leaf().is(Kind::Optional) ||
                       value.type.is(Kind::Error));
  }
  const auto arguments = entity ? checker_.arrange(node.call, names, optional) : std::nullopt;
  Step checked{Action::Spawn, step.span, {}, entity.value_or(-1)};
  for (std::size_t i = 0; arguments && i < fields.size(); ++i) {
    if ((*arguments)[i] == nullptr) continue;
    const Type& type = space_.model.values[fields[i]].type;
    checked.fields.push_back(fields[i]);
    checked.operands.push_back(checker_.coerce(checker_.expression(*(*arguments)[i], &type), type));
  }
  if (entity) {
    change({.born = {*entity}});
    refuse_grid(*entity, step.span);
  }
  if (node.result) checked.local = bind(*node.result, entity ? Type{Kind::Row, *entity} : Type{});
  return checked;
}

std::optional<Step> StepChecker::check(const ast::Remove& node, const ast::Step& step) {
  const ExprPtr row = checker_.required(checker_.expression(*node.row));
  if (!row->type.is(Kind::Row)) {
    checker_.mismatch(row, "a row");
    return std::nullopt;
  }
  change({.removed = {row->type.index}});
  refuse_grid(row->type.index, step.span);
  return Step{Action::Remove, step.span, {row}};
}

std::optional<Step> StepChecker::check(const ast::Emit& node, const ast::Step& step) {
  const ExprPtr record = checker_.required(checker_.expression(*node.record));
  return Step{
      Action::Emit, step.span, {record->type.is(Kind::Record) ? plain(record) : checker_.mismatch(record, "a record")}};
}

}  // namespace oikos::checking
