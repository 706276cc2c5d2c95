// Bundles, arrays and generators.
#include <fmt/format.h>

#include <algorithm>

#include "lang/check/checker.h"

namespace oikos::checking {
namespace {

/// The bundle over `keys` that a hint holds, or with no `keys` its outermost one.
const Type* bundle_within(const Type* hint, std::optional<int> keys = {}) {
  while (hint != nullptr && (!hint->is(Kind::Bundle) || hint->index != keys.value_or(hint->index)))
    hint = hint->inner.get();
  return hint;
}

const Type* element_hint(const Type* hint, int keys) {
  const Type* bundle = bundle_within(hint, keys);
  return bundle != nullptr ? &bundle->element() : hint != nullptr ? &hint->core() : nullptr;
}

/// What an array holds, if one is wanted.
const Type* item_hint(const Type* hint, const Type* otherwise) {
  if (hint != nullptr && hint->is(Kind::Optional)) hint = &hint->element();
  return hint != nullptr && hint->is(Kind::Array) ? &hint->element() : otherwise;
}

/// Keys that are left out are none where the place wants optionals, or where there is no zero.
Type with_gaps(const Type& element, const Type* wanted) {
  return (wanted != nullptr && wanted->is(Kind::Optional)) || !has_zero(element) ? optional_of(element) : element;
}

Type whole_zero() { return {.kind = Kind::Real, .bare = true, .whole = true}; }

}  // namespace

std::optional<int> Checker::find_keys(const ast::BundleLiteral& node, Span span, Hint hint) {
  const auto matches = [&](int keys) {
    return std::ranges::count_if(node.entries,
                                 [&](const auto& entry) { return space_.key_numbers[keys].contains(entry.key.text); });
  };
  for (const Type* bundle = bundle_within(hint); bundle != nullptr; bundle = bundle_within(&bundle->element())) {
    if (matches(bundle->index) == std::ssize(node.entries)) return bundle->index;
  }
  std::vector<int> candidates;
  std::optional<int> nearest;
  for (int keys = 0; keys < std::ssize(space_.key_numbers); ++keys) {
    if (matches(keys) == std::ssize(node.entries)) candidates.push_back(keys);
    if (matches(keys) > (nearest ? matches(*nearest) : 0)) nearest = keys;
  }
  if (candidates.size() == 1) return candidates[0];
  if (const Type* bundle = bundle_within(hint)) return bundle->index;
  if (candidates.empty() && nearest) return nearest;
  if (hint != nullptr && hint->is(Kind::Error)) return std::nullopt;
  if (candidates.empty()) {
    error(Code::CannotInfer, span, "no enum has these keys").hint("declare them, as in `enum Good { grain, coal }`");
  } else {
    const auto& enums = space_.model.enums;
    error(
        Code::CannotInfer, span,
        fmt::format("these keys could be those of `{}` or `{}`", enums[candidates[0]].name, enums[candidates[1]].name))
        .hint(fmt::format("give the value a type, such as `real[{}]`", enums[candidates[0]].name));
  }
  return std::nullopt;
}

ExprPtr Checker::element(const ast::Expr& expr, Hint hint) { return not_array(expression(expr, hint)); }

ExprPtr Checker::not_array(ExprPtr value) {
  if (!value->type.is(Kind::Array)) return value;
  error(Code::NotStorable, value->span, "an array cannot stand here")
      .hint("aggregate it, or go through it with another `for`");
  return invalid(value->span);
}

ExprPtr Checker::bundle(const ast::BundleLiteral& node, Span span, Hint hint) {
  const auto keys = find_keys(node, span, hint);
  if (!keys) return invalid(span);
  const Hint wanted = element_hint(hint, *keys);
  std::vector<ExprPtr> values(space_.model.enums[*keys].keys.size());
  std::vector<ExprPtr> given;
  for (const ast::BundleEntry& entry : node.entries) {
    given.push_back(expression(*entry.value, wanted == nullptr && !given.empty() ? &given[0]->type : wanted));
    const auto key = space_.expect_key(*keys, entry.key);
    if (key && values[*key] != nullptr) {
      error(Code::Duplicate, entry.key.span, fmt::format("`{}` is given twice", entry.key.text))
          .label(values[*key]->span, "first here");
    }
    if (key) values[*key] = given.back();
  }
  Type type = !given.empty() ? agree(given, span) : wanted != nullptr ? without_unit(*wanted) : whole_zero();
  if (type.is(Kind::None) && wanted != nullptr) type = optional_of(*wanted);
  if (given.size() < values.size()) type = with_gaps(type, wanted);
  const ExprPtr zero = make({Op::Zero, type, span});
  for (ExprPtr& value : values) value = value != nullptr ? convert(value, type) : zero;
  return make({Op::Bundle, bundle_of(*keys, type), span, values});
}

ExprPtr Checker::build_bundle(const ast::BundleBuilder& node, Span span, Hint hint) {
  const ExprPtr source = iterable(node.clause);
  if (source->op != Op::Keys) return mismatch(source, "an enum");
  if (node.key.text != node.clause.variable.text) {
    error(Code::UnknownName, node.key.span, fmt::format("the key here must be `{}`", node.clause.variable.text));
  }
  const int keys = source->type.element().index;
  const Hint wanted = element_hint(hint, keys);
  const Nested nested(*this);
  const ExprPtr key = bind(node.clause.variable.text, source->type.element(), node.clause.variable.span);
  const ExprPtr filter = node.clause.filter ? single(bools(expression(*node.clause.filter))) : nullptr;
  if (filter != nullptr) assume(filter, true);
  ExprPtr value = expression(*node.value, wanted);
  if (filter != nullptr) value = choose(filter, value, make({Op::Zero, with_gaps(value->type, wanted), span}), span);
  return make({Op::Build, bundle_of(keys, value->type), span, {value}, key->index});
}

ExprPtr Checker::one(ExprPtr element) { return make({Op::Array, array_of(element->type), element->span, {element}}); }

ExprPtr Checker::array(const ast::ArrayLiteral& node, Span span, Hint hint) {
  const Hint wanted = item_hint(hint, nullptr);
  std::vector<ExprPtr> elements;
  elements.reserve(node.elements.size());
  for (const ast::ExprPtr& expr : node.elements) elements.push_back(expression(*expr, wanted));
  const Type type = !elements.empty() ? agree(elements, span) : wanted != nullptr ? *wanted : whole_zero();
  for (ExprPtr& value : elements) value = convert(value, type);
  return make({Op::Array, array_of(type), span, elements});
}

ExprPtr Checker::each(ExprPtr array, const std::string& name, Span span, const Body& body) {
  array = convert(array, decided(array->type));
  const Nested nested(*this);
  const ExprPtr item = bind(name, array->failed() ? Type{} : array->type.element(), array->span);
  ExprPtr result = body(item);
  if (!result->type.is(Kind::Array)) result = one(result);
  return make({Op::Each, result->type, span, {array, result}, item->index});
}

ExprPtr Checker::iterable(const ast::ForClause& clause) {
  ExprPtr source = expression(*clause.source);
  if (clause.last) {
    const Type any_int{.kind = Kind::Int, .bare = true};
    const ExprPtr first = required(source);
    const ExprPtr last = required(expression(*clause.last));
    const Type type{.kind = Kind::Int, .unit = agree({first, last}, first->span).unit};
    return make({Op::Range, array_of(type), first->span, {coerce(first, any_int), coerce(last, any_int)}});
  }
  if (source->type.is(Kind::Optional) && source->type.element().inner) source = required(source);
  if (source->type.is_number() && is_generic()) return one(source);
  if (source->type.is(Kind::Bundle))
    return make({Op::Elements, array_of(source->type.element()), source->span, {source}});
  return source->type.is(Kind::Array) ? source : mismatch(source, "an array, an entity, an enum or a range");
}

ExprPtr Checker::generate(std::span<const ast::ForClause> clauses, Span span, const std::function<ExprPtr()>& innermost,
                          ExprPtr (Checker::*source)(const ast::ForClause&)) {
  if (clauses.empty()) return one(innermost());
  const ast::ForClause& clause = clauses[0];
  return each((this->*source)(clause), clause.variable.text, span, [&](ExprPtr) {
    if (!clause.filter) return generate(clauses.subspan(1), span, innermost, source);
    const ExprPtr filter = single(bools(expression(*clause.filter)));
    assume(filter, true);
    const ExprPtr rest = generate(clauses.subspan(1), span, innermost, source);
    return make({Op::Where, rest->type, span, {filter, rest}});
  });
}

ExprPtr Checker::generator(const ast::Generator& node, Span span, Hint hint) {
  if (node.by) error(Code::BadArguments, node.by->span, "`by` belongs in `best`, `pick` or `top`");
  const Hint wanted = item_hint(hint, hint);
  return generate(node.clauses, span, [&] { return expression(*node.element, wanted); });
}

}  // namespace oikos::checking
