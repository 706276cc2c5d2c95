#include "lang/check/values.h"

#include <fmt/format.h>

#include <algorithm>

#include "lang/check/value_data.h"
#include "lang/syntax/print.h"

namespace oikos::checking {
namespace {

int bundle_depth(const Type& type) { return type.is(Kind::Bundle) ? 1 + bundle_depth(type.element()) : 0; }

/// One attempt at one value.
class ValueChecker {
 public:
  ValueChecker(Session& session, int index)
      : session_(session),
        space_(session.space),
        index_(index),
        plan_(space_.plans[index]),
        value_(space_.model.values[index]),
        own_(session, *plan_.scope, footprint_) {
    for (const model::Read& read : value_.reads) footprint_.add(read);
  }

  void run() {
    space_.current_entity = value_.entity;
    if (value_.entity != model::world && !plan_.scope->phantom) {
      footprint_.add({space_.model.entities[value_.entity].rows, value_.span});
    }
    const ExprPtr definition = plan_.amount >= 0 ? conserved() : by_role();
    value_.reads = footprint_.reads;
    if (!session_.pending.empty()) return;
    value_.definition = definition;
    if (plan_.entity != nullptr) plan_.type = Type{Kind::Int};
    value_.type = plan_.type && !plan_.is_open_array() ? *plan_.type
                  : definition != nullptr              ? definition->type
                                                       : Type{};
    check_storage();
  }

 private:
  ExprPtr invalid() { return own_.make({.span = value_.span}); }

  /// Checks a formula where it was written, and passes the result to `finish`.
  ExprPtr evaluate(const Formula& formula, const Type* wanted, const std::function<ExprPtr(Checker&, ExprPtr)>& finish,
                   std::string draw_name = "") {
    Checker checker(session_, *formula.scope, footprint_);
    checker.name_draws(std::move(draw_name));
    checker.hide(formula.hidden);
    if (formula.memory >= 0) return finish(checker, checker.read(formula.memory, nullptr, formula.span));
    if (formula.variable != nullptr) checker.alias(*formula.variable, checker.key_literal(*formula.key, formula.span));
    if (!formula.key || formula.variable != nullptr) return finish(checker, checker.expression(*formula.expr, wanted));

    // An edge into all the members of `works[s in Sector]` gives each its own key of a bundle.
    const Type port = wanted == nullptr ? Type{Kind::Real} : wanted->is(Kind::Array) ? wanted->element() : *wanted;
    const Type spread = bundle_of(formula.key->keys, port);
    ExprPtr source = checker.expression(*formula.expr, &spread);
    if (source->draws) {
      const std::string edge =
          space_.model.entities[value_.entity].name + " " + formula.scope->path + ast::print(*formula.expr);
      source = checker.make({.op = Op::Shared,
                             .type = source->type,
                             .span = source->span,
                             .operands = {source},
                             .salt = model::salt_of(edge, model::salt_of(ast::print(*formula.family)))});
    }
    const Type& type = source->type;
    const bool as_a_whole =
        port.is(Kind::Bundle) && port.index == type.index && bundle_depth(port) >= bundle_depth(type);
    if (type.is(Kind::Bundle) && type.index == formula.key->keys && !as_a_whole) {
      source = checker.make(
          {Op::Key, type.element(), source->span, {source, checker.key_literal(*formula.key, source->span)}});
    }
    return finish(checker, source);
  }

  ExprPtr evaluate_as(const Formula& formula, const Type& type) {
    return evaluate(formula, &type, [&](Checker& checker, ExprPtr expr) {
      // A start value may be optional, such as `Nation["Gaul"]`.
      const Type& from = expr->type;
      if (value_.role == Role::Next && from.is(Kind::Array)) {
        checker.error(Code::NotStorable, expr->span, "a delayed edge cannot store an array")
            .hint("aggregate it first, with `sum` or the like");
        return invalid();
      }
      if (value_.stored() && from.leaf().is(Kind::Optional) && !fits(from, type))
        expr = checker.unwrap(expr, Op::Require);
      return checker.coerce(expr, type);
    });
  }

  ExprPtr infer(const Formula& formula) {
    return evaluate(formula, nullptr, [&](Checker& checker, ExprPtr expr) {
      Type core = expr->type.core();
      if (value_.role == Role::In || value_.role == Role::Hidden) {
        return expr->op == Op::Literal ? expr : checker.convert(expr, decided(expr->type));
      }
      if (core.is(Kind::None)) {
        checker.error(Code::CannotInfer, value_.span, "`none` alone does not say what type this is")
            .hint("give it a type, such as `: real?`");
        return invalid();
      }
      if (value_.role == Role::Key && core.whole) core.kind = Kind::Int;
      if ((value_.role == Role::State || value_.role == Role::Param) && core.is_number()) core.kind = Kind::Real;
      core.bare = core.whole = false;
      return checker.convert(expr, expr->type.with_core(core));
    });
  }

  /// The edges go in order of their text, so that the order in which they are written cannot change a sum.
  ExprPtr gather(const Type& array) {
    std::multimap<std::string, const Formula*> sorted;
    for (const Formula& formula : plan_.formulas) {
      sorted.emplace(formula.memory >= 0 ? space_.model.values[formula.memory].name : ast::print(*formula.expr),
                     &formula);
    }
    std::vector<ExprPtr> parts;
    std::map<std::string, int> repeats;
    for (const auto& [text, formula] : sorted) {
      const auto as_array = [&](Checker& checker, ExprPtr expr) {
        if (expr->type.is(Kind::Array)) return checker.coerce(expr, array);
        return checker.make({Op::Array, array, expr->span, {checker.coerce(expr, array.element())}});
      };
      parts.push_back(evaluate(*formula, &array, as_array, fmt::format("{} {}", text, repeats[text]++)));
    }
    return own_.make({Op::Concat, array, value_.span, parts});
  }

  /// Whole literals make ints, which serve wherever reals do.
  Type infer_array() {
    if (plan_.scope->kind != nullptr && plan_.scope->made_at == Span{}) return {};
    std::vector<ExprPtr> edges;
    edges.reserve(plan_.formulas.size());
    for (const Formula& formula : plan_.formulas) {
      edges.push_back(evaluate(formula, nullptr, [](Checker& checker, ExprPtr expr) {
        return expr->type.is(Kind::Array) ? checker.make({Op::Zero, expr->type.element(), expr->span}) : expr;
      }));
    }
    Type element = edges.empty() ? Type{.kind = Kind::Int, .bare = true} : own_.agree(edges, edges.back()->span);
    if (element.core().whole)
      element = element.with_core({.kind = Kind::Int, .unit = element.core().unit, .bare = element.core().bare});
    return array_of(element);
  }

  ExprPtr computed() {
    const ast::ValueDecl* declaration = plan_.declaration;
    if (plan_.formulas.empty() && declaration->value) {
      plan_.formulas.push_back({declaration->value.get(), plan_.scope, declaration->value->span});
    }
    if (plan_.type && plan_.type->is(Kind::Array)) {
      const Type array = plan_.is_open_array() ? infer_array() : *plan_.type;
      return array.is(Kind::Array) ? gather(array) : invalid();
    }
    if (plan_.formulas.empty()) return invalid();
    // What flows into a port that nothing is known to feed could be of any type.
    if (value_.role == Role::In && !plan_.type && plan_.scope->kind != nullptr && plan_.scope->made_at == Span{}) {
      infer(plan_.formulas[0]);
      return invalid();
    }
    return plan_.type ? evaluate_as(plan_.formulas[0], *plan_.type) : infer(plan_.formulas[0]);
  }

  ExprPtr start_value() {
    if (!plan_.type && plan_.formulas.empty()) {
      const bool real = value_.role == Role::State || value_.role == Role::Param;
      plan_.type = real ? Type{Kind::Real} : Type{};
      if (!real)
        own_.error(Code::CannotInfer, value_.span, fmt::format("`{}` needs a type or a start value", value_.name));
    }
    ExprPtr start = nullptr;
    if (!plan_.formulas.empty())
      start = plan_.type ? evaluate_as(plan_.formulas[0], *plan_.type) : infer(plan_.formulas[0]);
    if (plan_.declaration != nullptr && plan_.declaration->file && plan_.scope == &space_.top()) {
      return read_value_data(space_, own_, *plan_.declaration, plan_.type ? *plan_.type : start->type, start);
    }
    if (start == nullptr && !plan_.type->leaf().is(Kind::Optional) && !plan_.type->is(Kind::Error) && !can_be_given()) {
      own_.error(Code::MissingStart, value_.span, fmt::format("`{}` has no start value", plan_.declaration->name.text))
          .hint(plan_.include != nullptr ? fmt::format("add the argument `{}: ...` to the `include`", value_.name)
                                         : "add `= ...`, or make it optional with `?`");
    }
    return start;
  }

  [[nodiscard]] bool can_be_given() const {
    if (value_.entity == model::world) return value_.role == Role::Param || plan_.scope->phantom;
    const model::Entity& entity = space_.model.entities[value_.entity];
    if (plan_.scope->kind != nullptr && !entity.file) return false;
    return entity.file || (space_.plans[entity.rows].formulas.empty() && entity.listed.empty() && !entity.grid);
  }

  ExprPtr link() {
    if (!plan_.type || !(plan_.type->is(Kind::Optional) ? plan_.type->element() : *plan_.type).is(Kind::Row)) {
      if (!plan_.type || !plan_.type->is(Kind::Error)) {
        own_.error(Code::BadLink, value_.span, "a link's type must be an entity").hint("as in `link nation: Nation`");
      }
      return nullptr;
    }
    if (const Type own = optional_of({Kind::Row, value_.entity}); value_.acyclic && *plan_.type != own) {
      own_.error(Code::BadLink, value_.span, "an `acyclic` link is optional, and points at its own entity")
          .hint("as in `link liege: Person? acyclic` within `Person`");
    }
    // A cell in a file may name any row of the target by its key.
    const model::Entity& target = space_.model.entities[plan_.type->core().index];
    footprint_.add({target.rows, value_.span});
    for (const int field : target.key) footprint_.add({field, value_.span});
    return plan_.listed < 0 ? start_value() : nullptr;
  }

  /// A name of `rows for` has no start value of its own. Unless it is declared again, its source gives its type.
  ExprPtr listed() {
    const int rows = space_.model.entities[value_.entity].rows;
    if (!plan_.type) {
      if (own_.type_of(rows) == nullptr) return nullptr;
      const ExprPtr list = space_.model.values[rows].definition;
      const bool known = list != nullptr && !list->failed();
      plan_.type = known ? space_.model.records[list->type.core().index].fields[plan_.listed].type : Type{};
    }
    if (plan_.declaration == nullptr && !plan_.type->core().is(Kind::Row)) value_.role = Role::Const;
    return value_.role == Role::Link ? link() : nullptr;
  }

  ExprPtr next() {
    const Type* type = own_.type_of(value_.target);
    if (type == nullptr) return nullptr;
    if (const model::Value& target = space_.model.values[value_.target];
        target.role == Role::Const && !type->is(Kind::Error)) {
      own_.error(Code::BadEdge, plan_.formulas[0].span,
                 fmt::format("`{}` is a const, so it cannot take an edge", target.name))
          .hint(fmt::format("declare it in the entity as `state {}`", target.name));
    }
    return evaluate_as(plan_.formulas[0], *type);
  }

  ExprPtr many() {
    if (value_.target < 0) return invalid();
    footprint_.add({value_.target, value_.span});
    const model::Value& link = space_.model.values[value_.target];
    const Type* type = own_.type_of(value_.target);
    if (type == nullptr || type->is(Kind::Error)) return invalid();
    const Type& target = type->core();
    if (!target.is(Kind::Row) && link.role == Role::Link) return invalid();
    if (!target.is(Kind::Row) || target.index != value_.entity) {
      own_.error(Code::BadLink, value_.span,
                 fmt::format("`{}` does not point at `{}`", space_.model.full_name(link),
                             space_.model.entities[value_.entity].name))
          .label(link.span, (target.is(Kind::Row) ? "it points at " : "it is a const of ") + space_.spell(target));
      return invalid();
    }
    return own_.make({Op::Members, array_of({Kind::Row, link.entity}), value_.span, {}, value_.target});
  }

  ExprPtr row_count() {
    if (!plan_.entity->loops.empty()) return own_.list_rows(value_.target, plan_.entity->loops, value_.span);
    if (plan_.formulas.empty()) return nullptr;
    return evaluate(plan_.formulas[0], nullptr, [&](Checker& checker, ExprPtr count) {
      const Type any_int{.kind = Kind::Int, .bare = true};
      const Type any_real{.kind = Kind::Real, .bare = true};
      if (fits(count->type, any_int)) return checker.convert(count, any_int);
      return checker.apply(Builtin::Round, count->span, {{checker.coerce(count, any_real), any_real}}, any_int);
    });
  }

  ExprPtr conserved() {
    const ExprPtr amount = own_.numbers(own_.read(plan_.amount, nullptr, value_.span));
    if (index_ == plan_.first) return amount;
    const ExprPtr first = own_.read(plan_.first, nullptr, value_.span);
    if (value_.role == Role::Hidden) return own_.arithmetic(ast::BinaryOp::Subtract, amount, first, value_.span);
    return own_.make({Op::Conserved, amount->type.with_leaf({Kind::Bool}), value_.span, {amount, first}});
  }

  ExprPtr by_role() {
    if (plan_.listed >= 0) return listed();
    if (plan_.entity != nullptr) return row_count();
    if (plan_.axis >= 0) {
      const ExprPtr cell = own_.make({Op::Self, {Kind::Row, value_.entity}, value_.span});
      return own_.make({Op::Axis, {Kind::Int}, value_.span, {cell}, plan_.axis});
    }
    switch (value_.role) {
      case Role::Link:
        return link();
      case Role::Many:
        return many();
      case Role::Next:
        return next();
      case Role::Rule:
        return own_.decide(*plan_.rule, value_.span);
      case Role::Check:
      case Role::Invariant:
        return evaluate(plan_.formulas[0], nullptr, [](Checker& checker, ExprPtr expr) { return checker.bools(expr); });
      default:
        return value_.stored() ? start_value() : computed();
    }
  }

  void check_storage() {
    const Type& type = value_.type;
    if (holds_array(space_.model, type) &&
        (value_.stored() || value_.role == Role::Out || value_.role == Role::Hidden)) {
      own_.error(Code::NotStorable, value_.span,
                 value_.stored() ? "an array cannot be stored" : "an array cannot be reported")
          .hint("aggregate it with `sum` or the like; a `let` may hold an array");
    } else if (value_.stored() && value_.role != Role::Link && holds_row(space_.model, type)) {
      own_.error(Code::NotStorable, value_.span, "a row can be stored only in a `link`")
          .hint("a link follows its target through births and deaths");
    }
  }

  Session& session_;
  Workspace& space_;
  int index_;
  Plan& plan_;
  model::Value& value_;
  Footprint footprint_;
  Checker own_;
};

}  // namespace

void check_value(Session& session, int value) {
  std::vector<int> stack{value};
  while (!stack.empty() && !session.space.over_limit) {
    Plan& plan = session.space.plans[stack.back()];
    if (plan.progress == Plan::Progress::Done) {
      stack.pop_back();
      continue;
    }
    plan.progress = Plan::Progress::Waiting;
    ValueChecker(session, stack.back()).run();
    if (session.pending.empty()) plan.progress = Plan::Progress::Done;
    stack.insert(stack.end(), session.pending.rbegin(), session.pending.rend());
    session.pending.clear();
    session.provisional_calls.clear();
  }
}

}  // namespace oikos::checking
