// `share`, `ration` and `split`.
#include <algorithm>

#include "lang/check/checker.h"

namespace oikos::checking {
namespace {

Type shape_of(const Type& type) { return type.with_leaf({Kind::Bool}); }

/// Only the order of priorities matters, and only the ratios of weights.
Type plain_number(const Type& type) { return {type.is(Kind::Int) || type.whole ? Kind::Int : Kind::Real}; }

}  // namespace

ExprPtr Checker::all_numbers(ExprPtr expr) {
  if (!expr->type.is(Kind::Array)) return numbers(expr);
  if (expr->type.element().leaf().is_number()) return expr;
  return each(expr, "", expr->span, [&](ExprPtr element) { return numbers(element); });
}

std::pair<Type, Type> Checker::division_types(Builtin builtin, ExprPtr amount, ExprPtr wants, Span span, Hint hint) {
  Type part = amount->type.core();
  if (builtin == Builtin::Ration) part = agree({amount, wants}, span, [](const Type& type) { return type.core(); });
  if (part.whole && hint != nullptr && hint->core().is(Kind::Int)) part.kind = Kind::Int;
  part.whole = false;
  if (builtin == Builtin::Ration) return {part, part};
  return {part, part.is(Kind::Int) ? plain_number(wants->type.core()) : Type{Kind::Real}};
}

bool Checker::is_among_rows(Builtin builtin, const ast::Call& node) {
  const auto names_rows = [](const ast::Argument& argument) {
    return argument.name && std::ranges::count(std::array{"among", "weight", "want"}, argument.name->text) > 0;
  };
  if (std::ranges::any_of(node.arguments, names_rows) || node.arguments.size() > (builtin == Builtin::Share ? 2 : 3))
    return true;
  if (node.arguments.size() < 2) return builtin == Builtin::Share;
  if (node.arguments[1].name) return false;
  const int draws = draws_;
  const Type second = expression(*node.arguments[1].value)->type;
  draws_ = draws;
  return !second.is(Kind::Array) && second.core().is(Kind::Row);
}

ExprPtr Checker::among_rows(Builtin builtin, const ast::Call& node, Span span, Hint hint) {
  const auto arguments = builtin == Builtin::Share
                             ? arrange(node, {"amount", "among", "weight"}, {false, true, true})
                             : arrange(node, {"amount", "among", "want", "priority"}, {false, true, false, true});
  if (!arguments) return invalid(span);
  const ExprPtr amount = numbers(expression(*(*arguments)[0], hint));
  const auto number = [&](std::size_t place, Hint wanted) {
    const bool given = place < arguments->size() && (*arguments)[place] != nullptr;
    return given ? numbers(expression(*(*arguments)[place], wanted)) : literal({Kind::Int}, 1, span);
  };
  const ExprPtr want = number(2, builtin == Builtin::Ration ? &amount->type : nullptr);
  const ExprPtr priority = number(3, nullptr);
  const auto [part, claim] = division_types(builtin, amount, want, span, hint);
  const Type shape = agree({amount, want, priority}, span, shape_of);
  if (shape.is(Kind::Error) || part.is(Kind::Error)) return invalid(span);

  Expr result{.op = Op::Among, .type = shape.with_leaf(part), .span = span, .builtin = builtin};
  result.operands = {convert(amount, result.type), convert(want, shape.with_leaf(claim)),
                     convert(priority, shape.with_leaf(plain_number(priority->type.core())))};
  const auto add_key = [&](const ast::Expr& expr) {
    const ExprPtr key = as_int(expression(expr));
    const Type& type = key->type.is(Kind::Optional) ? key->type.element() : key->type;
    const bool groups =
        std::ranges::count(std::array{Kind::Row, Kind::Enum, Kind::Int, Kind::Text, Kind::Bool}, type.kind) > 0;
    result.operands.push_back(groups ? key : mismatch(key, "a row, a key of an enum, an int, a text or a bool"));
  };
  if (const ast::Expr* among = (*arguments)[1]) {
    const auto* several = std::get_if<ast::Tuple>(&among->node);
    if (several == nullptr) add_key(*among);
    for (std::size_t i = 0; several != nullptr && i < several->elements.size(); ++i) add_key(*several->elements[i]);
  }
  return make(std::move(result));
}

ExprPtr Checker::over_keys(Builtin builtin, const ast::Call& node, Span span, Hint hint) {
  const auto arguments = builtin == Builtin::Share
                             ? arrange(node, {"amount", "weights"}, {})
                             : arrange(node, {"amount", "wants", "priorities"}, {false, false, true});
  if (!arguments) return invalid(span);
  const ExprPtr amount = numbers(expression(*(*arguments)[0], hint != nullptr ? &hint->core() : nullptr));
  const ExprPtr wants = all_numbers(expression(*(*arguments)[1], hint));
  if (amount->failed() || wants->failed()) return invalid(span);
  if (!wants->type.inner && (amount->type.inner || !is_generic())) {
    error(Code::TypeMismatch, wants->span, "expected a bundle or an array, but this is " + space_.spell(wants->type))
        .hint(builtin == Builtin::Share ? "to divide among rows, write `share(amount, among: link, weight: w)`"
                                        : "to divide among rows, write `ration(amount, among: link, want: q)`");
    return invalid(span);
  }

  // A single amount goes over all the keys of a nested bundle. A bundle of amounts goes key by key.
  Type each = shape_of(amount->type);
  Type shape = wants->type.with_core({Kind::Bool});
  const auto both = shape.inner ? join(each, shape.element()) : std::nullopt;
  const bool same_keys = each.is(Kind::Bundle) && shape.is(Kind::Bundle) && each.index == shape.index;
  const bool within_keys = same_keys && !both && !each.element().is(Kind::Bundle);
  if (!within_keys && (shape.is(Kind::Array) || each.is(Kind::Bundle))) {
    if (!both || (same_keys && !shape.element().is(Kind::Bundle))) return mismatch(amount, "a single amount");
    each = *both;
    shape = shape.with_element(each);
  }
  const auto [part, claim] = division_types(builtin, amount, wants, span, hint);
  if (part.is(Kind::Error)) return invalid(span);
  Expr result{
      .op = Op::Over, .type = shape.with_core(part), .span = span, .index = within_keys ? 0 : -1, .builtin = builtin};
  result.operands = {convert(amount, each.with_leaf(part)), convert(wants, shape.with_core(claim))};
  if (arguments->size() > 2 && arguments->back() != nullptr) {
    const Type any_unit = without_unit(decided(wants->type));
    const ExprPtr priorities = all_numbers(expression(*arguments->back(), &any_unit));
    const Type rank{.kind = plain_number(priorities->type.core()).kind, .bare = true};
    if (!priorities->type.is_number()) result.operands.push_back(coerce(priorities, shape.with_core(rank)));
  }
  return make(std::move(result));
}

ExprPtr Checker::split(const ast::Call& node, Span span) {
  const auto arguments = arrange(node, {"amount", "xs"}, {});
  if (!arguments) return invalid(span);
  const ExprPtr amount = numbers(expression(*(*arguments)[0]));
  const Type part = decided(amount->type);
  const auto weighted = [&](ExprPtr value, ExprPtr weight) {
    value = convert(value, decided(value->type));
    const Type type = division_types(Builtin::Share, amount, weight, span, nullptr).second;
    return make({Op::Scored, value->type, weight->span, {value, convert(weight, type)}});
  };
  const auto* generator = std::get_if<ast::Generator>(&arguments->back()->node);
  ExprPtr heirs = nullptr;
  if (generator != nullptr && generator->by) {
    heirs = generate(generator->clauses, arguments->back()->span, [&] {
      const ExprPtr value = element(*generator->element, nullptr);
      return weighted(value, single(numbers(expression(*generator->by))));
    });
  } else {
    heirs = expression(*arguments->back());
    if (!heirs->type.is(Kind::Array)) return mismatch(heirs, "an array or a generator");
    heirs =
        each(heirs, "", span, [&](ExprPtr heir) { return weighted(not_array(heir), literal({Kind::Int}, 1, span)); });
  }
  if (amount->failed() || heirs->failed()) return invalid(span);

  auto& records = space_.model.records;
  const Type& to = heirs->type.element();
  const auto [record, fresh] = session_.split_records.try_emplace({to, part}, records.size());
  if (fresh) records.push_back({"Part", {{"to", to}, {"part", part}}, space_.model.size(to) + space_.model.size(part)});
  return make({Op::Split, array_of({Kind::Record, record->second}), span, {convert(amount, part), heirs}});
}

ExprPtr Checker::division(Builtin builtin, const ast::Call& node, Span span, Hint hint) {
  if (builtin == Builtin::Split) return split(node, span);
  return is_among_rows(builtin, node) ? among_rows(builtin, node, span, hint) : over_keys(builtin, node, span, hint);
}

}  // namespace oikos::checking
