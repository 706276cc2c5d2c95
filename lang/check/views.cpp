#include "lang/check/views.h"

#include <fmt/format.h>

#include <algorithm>

#include "lang/check/declare_types.h"

namespace oikos::checking {
namespace {

/// A number, a bool, a text, a key or a row, or an optional one.
bool is_simple(const Type& type) {
  const Type& value = type.is(Kind::Optional) ? type.element() : type;
  return !value.inner && !value.is(Kind::Record);
}

Type parameter_type(Workspace& space, const ast::Binding& parameter) {
  if (!parameter.type) {
    space.error(Code::CannotInfer, parameter.name.span, "a view's parameter needs a type")
        .hint(fmt::format("write it as in `{}: int`", parameter.name.text));
    return {};
  }
  Type type = resolve_type(space, *parameter.type);
  if (is_simple(type)) return type;
  space.error(Code::TypeMismatch, parameter.type->span, "a view cannot take " + space.spell(type))
      .hint("it takes rows, keys, numbers, bools and texts, which may be optional; a `fn` takes anything");
  return {};
}

}  // namespace

bool Checker::compose(ExprPtr expr, const ast::Call* call) {
  if (footprint_.may_compose) {
    if (footprint_.composed == nullptr) footprint_.composed = expr;
    return true;
  }
  if (call == nullptr) {
    error(Code::NotStorable, expr->span, "only a view can put an array within another value")
        .hint("aggregate it, or go through it with another `for`");
    return false;
  }
  const bool is_text = expr->op == Op::Format;
  error(is_text ? Code::Misplaced : Code::NotStorable, call->callee.span,
        fmt::format("`{}` cannot be called here: only a view can {}", call->callee.text,
                    is_text ? "put values into a text" : "put an array within another value"))
      .label(expr->span, "it does so here")
      .hint(is_text ? "for a plain brace, write `\\{`" : "");
  return false;
}

ExprPtr Checker::shown(ExprPtr value) {
  const Span span = value->span;
  if (!is_simple(value->type)) return mismatch(value, "a number, a bool, a text, a key or a row");
  if (value->type.is(Kind::None)) return literal({Kind::Text}, space_.intern("none"), span);
  if (!value->type.is(Kind::Optional)) return value->type.whole ? as_int(value) : value;
  return let(value, "", span, [&](ExprPtr optional) {
    const ExprPtr text = make({Op::Format, {Kind::Text}, span, {unwrap(optional, Op::Unwrap)}});
    return choose(present(optional, span), text, shown(make({Op::Zero, {Kind::None}, span})), span);
  });
}

ExprPtr Checker::interpolate(const ast::Interpolation& node, Span span) {
  if (!footprint_.may_compose) return literal({Kind::Text}, space_.intern(node.plain.value), span);
  if (node.mistake) {
    error(node.mistake->code, node.mistake->span, node.mistake->message).hint("for a plain brace, write `\\{`");
    return invalid(span);
  }
  Expr text{Op::Format, {Kind::Text}, span};
  for (const ast::MessagePiece& piece : node.pieces) {
    if (!piece.text.empty()) text.operands.push_back(literal({Kind::Text}, space_.intern(piece.text), span));
    if (piece.value) text.operands.push_back(shown(expression(*piece.value)));
  }
  return make(std::move(text));
}

ExprPtr Checker::outs(int function) {
  const ast::FnDecl& view = *space_.functions[function];
  model::Record record{"the result of " + view.name.text};
  std::vector<ExprPtr> values;
  for (const ast::Binding& binding : view.lets) {
    if (!binding.is_out) continue;
    ExprPtr value = named(binding.name, {});
    if (value->type.core().is(Kind::None)) {
      error(Code::CannotInfer, binding.name.span, "`none` alone does not say what type this is")
          .hint("give it a type, such as `: real?`");
      value = invalid(value->span);
    }
    Type core = decided(value->type).core();
    core.bare = false;
    value = convert(value, value->type.with_core(core));
    values.push_back(make({Op::Finite, value->type, binding.value->span, {value}}));
    record.fields.push_back({binding.name.text, values.back()->type});
    record.size += space_.model.size(values.back()->type);
  }
  auto& records = space_.model.records;
  const auto [entry, fresh] = session_.view_records.try_emplace({function, types_of(values)}, records.size());
  if (fresh) records.push_back(std::move(record));
  return make({Op::Record, {Kind::Record, entry->second}, view.name.span, values});
}

// Binds each parameter in turn, from the local `input` on, so that a default can read those before it.
ExprPtr Checker::take_arguments(int function, std::vector<ExprPtr> arguments, std::size_t input) {
  const ast::FnDecl& view = *space_.functions[function];
  if (arguments.size() == view.parameters.size())
    return call_with(specialise(function, arguments, {}), arguments, view.name.span);
  const ast::Binding& parameter = view.parameters[arguments.size()];
  ExprPtr value = locals_[input++].value;
  if (parameter.value) {
    const ExprPtr given = locals_[input++].value;
    name_draws(parameter.name.text);
    value = choose(value, given, coerce(expression(*parameter.value, &given->type), given->type), given->span);
  }
  return let(value, parameter.name.text, view.name.span, [&](ExprPtr local) {
    arguments.push_back(local);
    return take_arguments(function, std::move(arguments), input);
  });
}

model::View Checker::view(int function) {
  const ast::FnDecl& declaration = *space_.functions[function];
  model::View view{declaration.name.text, declaration.name.span};
  for (const ast::Binding& parameter : declaration.parameters) {
    view.parameters.push_back({parameter.name.text, parameter_type(space_, parameter), parameter.value != nullptr});
    if (parameter.value) bind("", {Kind::Bool}, parameter.name.span);
    bind("", view.parameters.back().type, parameter.name.span);
  }
  const bool too_many = std::ssize(view.parameters) > max_height;
  view.result = too_many ? make({.span = view.span, .height = max_height + 1}) : take_arguments(function, {}, 0);
  return view;
}

void check_views(Session& session, Diagnostics& diagnostics) {
  Workspace& space = session.space;
  for (const bool standard : {false, true}) {
    for (int function = 0; function < std::ssize(space.functions) && !space.over_limit; ++function) {
      const ast::Name& name = space.functions[function]->name;
      if (!space.functions[function]->is_view() || space.is_standard(name) != standard) continue;
      if (standard && std::ranges::count(space.model.views, name.text, &model::View::name) > 0) continue;
      const auto errors = std::ssize(diagnostics);
      Footprint footprint;
      footprint.may_compose = true;
      model::View view = Checker(session, space.top(), footprint).view(function);
      if (!view.result->failed() && std::ssize(diagnostics) == errors) space.model.views.push_back(std::move(view));
      if (standard && !space.over_limit) diagnostics.erase(diagnostics.begin() + errors, diagnostics.end());
    }
  }
}

}  // namespace oikos::checking
