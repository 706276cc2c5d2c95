// Checked commands: exchanges, the rules that attempt them, scripts and views.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lang/model/expr.h"
#include "lang/syntax/ast.h"

namespace oikos::model {

using ast::Behaviour;
using ast::Outcome;

/// Operands are in brackets. A target is a Read, or a Key, Field, Unwrap or Require of a target.
enum class Action : std::uint8_t {
  Require,   ///< (condition)
  Let,       ///< (value)
  LetElse,   ///< (optional), which fails if it is none
  Out,       ///< (value) for field `index` of the result
  Transfer,  ///< (amount, from, to); one of the targets may be null
  Set,       ///< (value, target)
  Spawn,     ///< (a value for each of `fields`) of entity `index`
  Remove,    ///< (row)
  Emit,      ///< (record)
  Call,      ///< (arguments) of exchange `index`
  Try,       ///< Likewise, and then `otherwise` unless it is ok
  Attempt,   ///< Likewise, from a script, which fails unless the outcome is `expected`
  Branch,    ///< (condition): `body` or `otherwise`
  Repeat,    ///< (array): `body`
  Run,       ///< (ticks)
};

struct Piece {
  std::string text;
  ExprPtr value = nullptr;
};

struct Step {
  Action action;
  Span span;
  std::vector<ExprPtr> operands{};
  int index = -1;
  int local = -1;  ///< The name that it binds.
  Behaviour behaviour = Behaviour::Plain;
  std::vector<Piece> message{};  ///< Why it failed, in place of the usual reason.
  std::uint64_t salt = 0;
  std::vector<int> fields{};
  Outcome expected = Outcome::Ok;
  std::vector<Step> body{}, otherwise{};

  [[nodiscard]] bool recovers() const { return behaviour == Behaviour::Always || behaviour == Behaviour::Failure; }
};

/// What some steps may change.
struct Changes {
  std::set<int> values{};
  std::set<int> born{}, removed{};  ///< Entities.

  void add(const Changes& other) {
    values.insert(other.values.begin(), other.values.end());
    born.insert(other.born.begin(), other.born.end());
    removed.insert(other.removed.begin(), other.removed.end());
  }
  [[nodiscard]] bool empty() const { return values.empty() && born.empty() && removed.empty(); }
};

struct ExchangeName {
  std::string name;
  bool is_private;
  int attempts;  ///< The value that counts the attempts from outside, for their draws.
};

/// An exchange for one set of argument types. Its arguments are its first locals.
struct Exchange {
  int name;
  std::vector<Step> steps{};
  Type result{};  ///< A record of its `out`s.
  Changes changes{};
};

struct Rule {
  int value;  ///< Its definition has each choice's condition and then its arguments.
  bool shuffled;
  std::vector<int> exchanges{};          ///< For each choice.
  std::vector<std::size_t> arguments{};  ///< How many each has.
};

/// A test, or one `at` of a scenario.
struct Script {
  std::string name;
  Span span;
  std::int64_t tick = 0;
  std::vector<Step> steps{};
  Changes changes{};
};

struct Scenario {
  std::string name;
  std::vector<Script> scripts{};
};

struct View {
  struct Parameter {
    std::string name;
    Type type;
    bool has_default;
  };

  std::string name;
  Span span;
  std::vector<Parameter> parameters{};
  /// A Let for each parameter, and then a Call that gives a record of the `out`s. Its first locals are the arguments;
  /// before each that has a default is whether it is given.
  ExprPtr result = nullptr;
};

/// The Read at the bottom of a target.
inline const Expr& target_root(const Expr& target) { return target.op == Op::Read ? target : target_root(target[0]); }

}  // namespace oikos::model
