// What the checker's passes share: the model so far, its scopes, and the syntax that is still to be checked.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "lang/diag/diagnostic.h"
#include "lang/model/model.h"
#include "lang/syntax/ast.h"

namespace oikos::checking {

using model::array_of;
using model::Builtin;
using model::Expr;
using model::ExprPtr;
using model::Kind;
using model::Op;
using model::optional_of;
using model::Role;
using model::Type;

inline constexpr std::size_t max_values = 1'000'000;
inline constexpr std::size_t max_expressions = 4'000'000;
inline constexpr std::int64_t max_scalars = 100'000;  ///< In one value.
inline constexpr int max_height = 4'000;              ///< Of an expression, with the functions that it calls.
inline constexpr int max_instance_depth = 200;
inline constexpr int max_delay = 10'000;
inline constexpr int max_unit_power = 1'000;

struct Symbol {
  enum class Is : std::uint8_t {
    Broken,
    Enum,
    Record,
    Entity,
    Function,
    Curve,
    NodeKind,
    Part,
    Exchange,
    Value,
    Instance
  };

  Is is;
  int index;
  Span span;
};

/// Such as "a function".
std::string_view describe(Symbol::Is is);

/// The top level, an entity or an instance.
struct Scope {
  int entity = model::world;
  std::string path{};  ///< Such as "smog.".
  const Scope* outer = nullptr;
  const ast::NodeDecl* kind = nullptr;  ///< Of an instance.
  Span made_at{};
  bool phantom = false;  ///< It exists only so that a node is checked even if nothing uses it.
  std::unordered_map<std::string, Symbol> names{};
  bool incomplete = false;  ///< An `include` failed, so an unknown name is no news.

  [[nodiscard]] const Symbol* find(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> all_names() const;
};

/// `node works[s in Sector]` has a member for each key, and no scope of its own.
struct Instance {
  Scope* scope = nullptr;
  int keys = -1;
  std::vector<int> members{};
};

/// A part, as one entity includes it.
struct Inclusion {
  int entity;
  const ast::Include* include;
  Span part;  ///< All its text.
};

struct KeyChoice {
  int keys;
  int key;
};

/// An expression that flows into a value.
struct Formula {
  const ast::Expr* expr;
  const Scope* scope;
  Span span;
  std::optional<KeyChoice> key{};       ///< Of the instance that it flows into.
  const ast::Name* variable = nullptr;  ///< The name of that key. With no name, a bundle gives up that key's value.
  int memory = -1;                      ///< For a delayed edge: the value to read in place of `expr`.
  const ast::Expr* family = nullptr;    ///< Where an edge into all the members ends.
  int hidden = -1;  ///< The field of a part that this is the argument for. Its name means the world's value here.
};

/// How a value is to be checked.
struct Plan {
  enum class Progress : std::uint8_t { Untouched, Waiting, Done };

  const Scope* scope;
  const ast::ValueDecl* declaration = nullptr;
  std::optional<Type> type{};
  std::vector<Formula> formulas{};
  const ast::Rule* rule = nullptr;
  const ast::EntityDecl* entity = nullptr;  ///< Of a Rows, or of a grid's side.
  int axis = -1;                            ///< Of a cell's `x` or `y`.
  int listed = -1;                          ///< Its place among the names of `rows for`.
  const ast::Include* include = nullptr;    ///< Where it was declared in a part.
  int amount = -1;                          ///< For the parts of a `conserve`: what is conserved,
  int first = -1;                           ///< and its first value.
  Progress progress = Progress::Untouched;
  std::optional<Type> guess{};  ///< What it is taken for by the values that it waits on, if they read it.

  /// A port of the type `[]`, whose edges say what it holds.
  [[nodiscard]] bool is_open_array() const { return type && type->is(Kind::Array) && type->element().is(Kind::None); }
};

struct Workspace {
  Workspace(const Sources& sources, Diagnostics& diagnostics, bool incomplete);

  /// A second error of one kind at one place is dropped. It says which `calls`, instances and `include`s lead there.
  Diagnostic& error(Code code, Span span, std::string message, const Scope* scope = nullptr,
                    std::vector<Label> calls = {});
  [[nodiscard]] bool has_errors() const { return !diagnostics_.empty(); }
  /// Adds "did you mean", if a candidate is close.
  static Diagnostic& suggest(Diagnostic& diagnostic, const std::string& name, std::vector<std::string> candidates);
  void unknown(const ast::Name& name, std::string_view what, std::vector<std::string> candidates);
  /// Quoted, for a message.
  [[nodiscard]] std::string spell(const Type& type) const;

  /// What the standard library declares is checked only where it is used: it may rely on names that a model lacks.
  [[nodiscard]] bool is_standard(const ast::Name& name) const { return sources.file(name.span.file).standard; }
  void declare(Scope& scope, const ast::Name& name, Symbol::Is is, int index);
  /// The model's own names hide the standard library's, except from the library itself.
  [[nodiscard]] const Symbol* find_global(const ast::Name& name) const;
  /// Reports a name that is missing or of another kind.
  std::optional<int> expect_global(const ast::Name& name, Symbol::Is is);
  [[nodiscard]] std::vector<std::string> global_names(std::optional<Symbol::Is> is = {}) const;
  [[nodiscard]] bool calls_exchange(const ast::Expr& expr) const;
  /// Reports a key that is missing.
  std::optional<int> expect_key(int keys, const ast::Name& name);

  int add_value(const Scope& scope, const std::string& name, Span span, Role role);
  std::int64_t intern(const std::string& text);
  Scope& top() { return scopes.front(); }

  const Sources& sources;
  model::Model model;
  std::deque<Scope> scopes;
  Scope standard;
  Scope units;
  std::vector<Scope*> entity_scopes;
  std::vector<std::unordered_map<std::string, int>> key_numbers;  ///< For each enum.
  std::vector<const ast::RecordDecl*> records;
  std::vector<const ast::FnDecl*> functions;
  std::vector<const ast::NodeDecl*> node_kinds;
  std::vector<const ast::Statement*> parts;
  std::vector<const ast::ExchangeDecl*> exchanges;
  std::vector<const ast::ScenarioDecl*> scenarios;
  std::vector<const ast::TestDecl*> tests;
  Scope scenario_names;
  std::deque<Instance> instances;
  std::deque<Plan> plans;  ///< For each value.
  std::vector<Inclusion> inclusions;
  std::map<int, std::vector<Span>> key_places;  ///< By entity: where its key names each field.
  int current_entity = model::world;            ///< Whose text is being checked, since a part's text belongs to many.
  bool over_limit = false;
  std::optional<int> muted_errors;  ///< While a guess is being tried, errors are only counted.

 private:
  /// The `include`s that put the text at `span` into the current entity, innermost first.
  [[nodiscard]] std::vector<const ast::Include*> includes_of(Span span) const;

  Diagnostics& diagnostics_;
  bool incomplete_;
  std::set<std::pair<Span, Code>> reported_;
  Diagnostic dropped_{};
  std::unordered_map<std::string, std::int64_t> text_numbers_{{"", 0}};
};

}  // namespace oikos::checking
