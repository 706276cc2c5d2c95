// A checked model: a list of named values, each with one typed expression. Instances have been flattened into the
// entities that hold them, and delayed edges and guards are values too.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lang/model/steps.h"

namespace oikos::model {

inline constexpr int world = 0;

struct Enum {
  std::string name;
  std::vector<std::string> keys{};
  std::vector<std::string> was{};  ///< For each key: its old name, or "".
};

struct Field {
  std::string name;
  Type type;
  std::string was{};  ///< Or "".
};

struct Record {
  std::string name;
  std::vector<Field> fields{};
  std::int64_t size = 0;
};

struct Curve {
  bool step = false;
  std::vector<std::pair<double, double>> points{};
};

struct Grid {
  int width, height;  ///< Consts of the world.
  bool wrap;
};

struct Entity {
  std::string name;
  Span span{};
  std::optional<std::string> file{};
  int rows = -1;  ///< The value that counts its rows. Whatever needs them to exist reads it.
  std::vector<int> key{};
  std::optional<std::string> was{};
  /// The fields that `rows for` names. The definition of `rows` is then an array, with a record of them for each row.
  std::vector<int> listed{};
  std::optional<Grid> grid{};
};

enum class Role : std::uint8_t {
  // Stored. The definition is the start value, and may be missing.
  Param,
  Const,
  State,
  Link,
  Key,
  Memory,  ///< What a delayed edge into a port holds.
  Tally,   ///< The first value of a `conserve`, or a count of attempts.
  Rows,

  // Computed
  Let,
  In,
  Port,  ///< An instance's `out`.
  Out,
  Many,
  Next,  ///< What a delayed edge sends to `target`.
  Check,
  Invariant,
  Rule,
  Hidden,  ///< A part of a guard or of its message.
};

struct Read {
  int value;
  Span span;
};

struct MessagePiece {
  std::string text;
  int value = -1;
};

struct Value {
  std::string name;  ///< Within its entity, such as "smog.next".
  Span span;
  int entity;
  Role role;
  Type type{};
  ExprPtr definition = nullptr;
  std::vector<Read> reads{};
  int target = -1;  ///< Of a Next; the link of a Many; the entity of a Rows.
  int delay = 1;    ///< Of a Memory, in ticks.
  bool cascade = false, acyclic = false;
  int recursion = -1;  ///< The one that it is a part of.
  std::optional<std::string> header{}, was{};
  std::vector<MessagePiece> message{};
  std::string node{};  ///< The instance that holds it, such as "works.farm.", or "".

  [[nodiscard]] bool stored() const { return role <= Role::Rows; }
};

/// Values that read each other in the rows above or below their own, along an acyclic link. Their `reads` leave those
/// out: the first has all that any of them reads elsewhere, and each of the others has the one before it.
struct Recursion {
  int link;
  bool upward;              ///< They read their members, so the data flows up.
  std::vector<int> values;  ///< Each comes after those that it reads in its own row.
};

struct Model {
  Model() = default;
  Model(Model&&) noexcept = default;

  std::vector<std::string> units;
  std::vector<std::string> texts{""};
  std::vector<Enum> enums;
  std::deque<Record> records;  ///< Checking an expression may add one.
  std::vector<Curve> curves;
  std::vector<std::string> data_files;  ///< Those that enums, curves and bundles came from.
  std::vector<Entity> entities{{"the world"}};
  std::deque<Value> values;
  std::vector<int> order;  ///< Of all values: each comes after those that it reads.
  std::vector<Recursion> recursions;
  std::vector<ExchangeName> exchange_names;
  std::deque<Exchange> exchanges;
  std::vector<Rule> rules;
  std::vector<Scenario> scenarios;
  std::vector<Script> tests;
  std::vector<View> views;
  Changes changes;  ///< Of all but the tests.
  std::deque<Expr> expressions;

  [[nodiscard]] int key_count(const Type& type) const { return static_cast<int>(enums[type.index].keys.size()); }
  /// The scalars in a value. An optional is a bool followed by its contents. An array within another value is one
  /// scalar: the number of an array that the runtime has made.
  [[nodiscard]] std::int64_t size(const Type& type) const;
  [[nodiscard]] bool in_key(int value) const;
  /// Whether it is all of an entity, a Near or a `many`. Each has its rows in order of id.
  [[nodiscard]] bool lists_rows(const Expr& array) const;
  /// As it is written in a model.
  [[nodiscard]] std::string spell(const Type& type) const;
  /// With its entity, such as "Pop.money".
  [[nodiscard]] std::string full_name(const Value& value) const;
};

std::string print(const Model& model);

}  // namespace oikos::model
