#include "lang/check/type_rules.h"

#include <algorithm>

namespace oikos::checking {
namespace {

using model::Kind;

bool can_be_int(const Type& type) { return type.is(Kind::Int) || type.whole; }

bool has_keys(const Type& type, int keys) {
  return type.is(Kind::Bundle) && (type.index == keys || has_keys(type.element(), keys));
}

std::optional<Type> within(const Type& holder, const std::optional<Type>& element) {
  return element ? std::optional(holder.with_element(*element)) : std::nullopt;
}

std::optional<Type> join_numbers(const Type& a, const Type& b) {
  if (!a.bare && !b.bare && a.unit != b.unit) return std::nullopt;
  const bool whole = a.whole && b.whole;
  const Kind kind = can_be_int(a) && can_be_int(b) && !whole ? Kind::Int : Kind::Real;
  return Type{.kind = kind, .unit = a.bare ? b.unit : a.unit, .bare = a.bare && b.bare, .whole = whole};
}

/// A bundle's value is repeated along the keys that only the other has.
std::optional<Type> join_bundles(const Type& a, const Type& b) {
  if (!b.is(Kind::Bundle)) return within(a, join(a.element(), b));
  if (!a.is(Kind::Bundle)) return within(b, join(a, b.element()));
  if (a.index == b.index) return within(a, join(a.element(), b.element()));
  if (has_keys(a, b.index)) return within(a, join(a.element(), b));
  if (has_keys(b, a.index)) return within(b, join(a, b.element()));
  return std::nullopt;
}

}  // namespace

std::optional<Type> join(const Type& a, const Type& b) {
  if (a.is(Kind::Error) || b.is(Kind::Error)) return Type{};
  if (a.is(Kind::None)) return optional_of(b);
  if (b.is(Kind::None)) return optional_of(a);
  if (a.is(Kind::Optional) || b.is(Kind::Optional)) {
    const auto joined = join(a.is(Kind::Optional) ? a.element() : a, b.is(Kind::Optional) ? b.element() : b);
    return within(Type{Kind::Optional}, joined);
  }
  if (a.is(Kind::Array) != b.is(Kind::Array)) return std::nullopt;
  if (a.is(Kind::Array)) return within(a, join(a.element(), b.element()));
  if (a.is(Kind::Bundle) || b.is(Kind::Bundle)) return join_bundles(a, b);
  if (a.is_number() && b.is_number()) return join_numbers(a, b);
  return a == b ? std::optional(a) : std::nullopt;
}

bool fits(const Type& from, const Type& to) {
  if (from.is(Kind::Error) || to.is(Kind::Error)) return true;
  if (to.is(Kind::Optional)) {
    return from.is(Kind::None) || fits(from.is(Kind::Optional) ? from.element() : from, to.element());
  }
  if (from.is(Kind::Array) || to.is(Kind::Array)) return from.kind == to.kind && fits(from.element(), to.element());
  if (to.is(Kind::Bundle)) {
    if (from.is(Kind::Bundle) && from.index == to.index) return fits(from.element(), to.element());
    return !from.is(Kind::None) && fits(from, to.element());
  }
  if (from.is_number() && to.is_number()) {
    return (to.is(Kind::Real) || can_be_int(from)) && (from.bare || to.bare || from.unit == to.unit);
  }
  return from == to;
}

Type without_unit(const Type& type) {
  const Type& core = type.core();
  return core.is_number() ? type.with_core({.kind = core.kind, .bare = true, .whole = core.whole}) : type;
}

Type decided(const Type& type) {
  Type core = type.core();
  core.whole = false;
  return type.with_core(core);
}

bool has_zero(const Type& type) {
  const Type& leaf = type.leaf();
  return !leaf.is(Kind::Enum) && !leaf.is(Kind::Row) && !leaf.is(Kind::Record);
}

bool holds_row(const model::Model& model, const Type& type) {
  const Type& core = type.core();
  if (!core.is(Kind::Record)) return core.is(Kind::Row);
  return std::ranges::any_of(model.records[core.index].fields,
                             [&](const model::Field& field) { return holds_row(model, field.type); });
}

bool nests_array(const model::Model& model, const Type& type) {
  if (type.inner) return holds_array(model, type.element());
  return type.is(Kind::Record) && std::ranges::any_of(model.records[type.index].fields, [&](const model::Field& field) {
           return holds_array(model, field.type);
         });
}

bool holds_array(const model::Model& model, const Type& type) {
  return type.is(Kind::Array) || nests_array(model, type);
}

}  // namespace oikos::checking
