// The types of values, with their units.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>

namespace oikos::model {

/// The power of each declared unit; none is 0.
using Unit = std::map<int, int>;

/// a * b^power
Unit multiply(Unit a, const Unit& b, int power = 1);

enum class Kind : std::uint8_t {
  Error,  ///< Of an expression whose error has been reported. It fits anywhere.
  None,
  Bool,
  Int,
  Real,
  Text,
  Enum,
  Row,
  Record,
  Bundle,
  Array,
  Optional,
};

struct Type {
  Kind kind = Kind::Error;
  int index = -1;  ///< The enum of a key or a bundle; or the entity or record.
  Unit unit{};
  bool bare = false;   ///< A number that takes the unit that its place needs.
  bool whole = false;  ///< A real made of whole literals, which becomes an int where one is wanted.
  std::shared_ptr<const Type> inner{};

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  [[nodiscard]] bool is_number() const { return kind == Kind::Int || kind == Kind::Real; }
  [[nodiscard]] const Type& element() const { return *inner; }
  /// What lies within all its bundles.
  [[nodiscard]] const Type& leaf() const { return kind == Kind::Bundle ? inner->leaf() : *this; }
  /// What lies within all its bundles, arrays and optionals.
  [[nodiscard]] const Type& core() const { return inner ? inner->core() : *this; }
  [[nodiscard]] Type with_element(Type element) const;
  [[nodiscard]] Type with_leaf(Type leaf) const;
  [[nodiscard]] Type with_core(Type core) const;

  std::strong_ordering operator<=>(const Type& other) const;
  bool operator==(const Type& other) const { return std::is_eq(*this <=> other); }
};

Type bundle_of(int keys, Type element);
Type array_of(Type element);
/// Leaves an optional as it is.
Type optional_of(Type element);

}  // namespace oikos::model
