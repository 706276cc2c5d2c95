#include "lang/model/type.h"

#include <tuple>
#include <utility>

namespace oikos::model {

Unit multiply(Unit a, const Unit& b, int power) {
  for (const auto& [unit, exponent] : b) {
    a[unit] += exponent * power;
    if (a[unit] == 0) a.erase(unit);
  }
  return a;
}

Type Type::with_element(Type element) const {
  if (element.is(Kind::Error)) return element;
  return {.kind = kind, .index = index, .inner = std::make_shared<const Type>(std::move(element))};
}

Type Type::with_leaf(Type leaf) const {
  return kind == Kind::Bundle ? with_element(inner->with_leaf(std::move(leaf))) : std::move(leaf);
}

Type Type::with_core(Type core) const {
  return inner ? with_element(inner->with_core(std::move(core))) : std::move(core);
}

std::strong_ordering Type::operator<=>(const Type& other) const {
  const auto order = std::tie(kind, index, unit, bare, whole) <=>
                     std::tie(other.kind, other.index, other.unit, other.bare, other.whole);
  return std::is_eq(order) && inner ? *inner <=> *other.inner : order;
}

Type bundle_of(int keys, Type element) { return Type{Kind::Bundle, keys}.with_element(std::move(element)); }

Type array_of(Type element) { return Type{Kind::Array}.with_element(std::move(element)); }

Type optional_of(Type element) {
  if (element.is(Kind::Optional) || element.is(Kind::None)) return element;
  return Type{Kind::Optional}.with_element(std::move(element));
}

}  // namespace oikos::model
