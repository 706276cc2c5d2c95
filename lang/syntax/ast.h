// A model as it was written. Nothing here is resolved or checked.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lang/diag/diagnostic.h"
#include "lang/source/source.h"
#include "lang/syntax/operators.h"

namespace oikos::ast {

struct Name {
  std::string text;
  Span span;
};

/// A quoted text with its escapes decoded.
using Quoted = Name;

// ---- Types

struct TypeExpr;
using TypePtr = std::unique_ptr<TypeExpr>;

struct UnitFactor {
  Name name;
  int power = 1;
};

/// `real`, `Good`, `coin/ton`, `1/person`, `ton^2`, `int coin`. Plain `int` has no factors.
struct NamedType {
  bool is_int = false;
  std::vector<UnitFactor> factors;
};
/// `real[Class][Good]` is a bundle over Class of bundles over Good.
struct BundleType {
  TypePtr element;
  Name keys;
};
struct ArrayType {
  TypePtr element;  ///< Null for `[]`.
};
struct OptionalType {
  TypePtr element;
};

struct TypeExpr {
  Span span;
  std::variant<NamedType, BundleType, ArrayType, OptionalType> node;
};

// ---- Expressions

struct Expr;
using ExprPtr = std::unique_ptr<Expr>;

/// Stands for an expression whose syntax error has been reported.
struct Invalid {};
struct Number {
  double value = 0;
  std::optional<std::int64_t> whole;  ///< Set when it has no point or exponent, and fits.
};
struct Bool {
  bool value = false;
};
struct None {};
struct Self {};
struct Text {
  std::string value;
};
struct Identifier {
  std::string name;
};
struct Unary {
  UnaryOp op;
  ExprPtr operand;
};
struct Binary {
  BinaryOp op;
  Span op_span;
  ExprPtr left, right;
};
struct Cast {
  ExprPtr operand;
  TypePtr type;
};
struct If {
  ExprPtr condition, then, otherwise;
};
struct MatchArm {
  ExprPtr pattern;  ///< Null for `else`, which comes last.
  ExprPtr result;
};
struct Match {
  ExprPtr subject;
  std::vector<MatchArm> arms;
};
struct Argument {
  std::optional<Name> name;
  ExprPtr value;
};
struct Call {
  Name callee;
  std::vector<Argument> arguments;
};
struct Member {
  ExprPtr object;
  Name name;
  bool optional = false;  ///< `?.`
  /// Of a grid's cell, such as `near(3)`. The name then ends in "()", so that no field has it.
  std::optional<Call> method{};
};
struct Index {
  ExprPtr object;
  std::vector<ExprPtr> indices;
};
/// `can scavenge(who)`
struct Can {
  Call call;
};
/// `for x in xs if c`, or `for i in 1..n`, where `last` is set.
struct ForClause {
  Name variable;
  ExprPtr source, last, filter;
};
/// `e for x in xs if c by score`, as a call's last argument or within `[ ]`.
struct Generator {
  ExprPtr element;
  std::vector<ForClause> clauses;
  ExprPtr by;
};
struct ArrayLiteral {
  std::vector<ExprPtr> elements;
};
/// `(market, good)`, after `among:`.
struct Tuple {
  std::vector<ExprPtr> elements;
};

struct BundleEntry {
  Name key;
  ExprPtr value;
};
struct BundleLiteral {
  std::vector<BundleEntry> entries;
};
/// `{g: value for g in Good}`
struct BundleBuilder {
  Name key;
  ExprPtr value;
  ForClause clause;
};
struct Solve {
  Name variable;
  TypePtr type;
  ExprPtr low, high, condition;
};
struct Fold {
  Name accumulator;
  ExprPtr start;
  std::vector<ForClause> clauses;
  ExprPtr next;
};

/// `"short by {need - have}"`: each piece is a text, then an expression or null.
struct MessagePiece {
  std::string text;
  ExprPtr value;
};
using Message = std::vector<MessagePiece>;

/// A text that has a `{...}`. Only some places put values into it.
struct Interpolation {
  Text plain;
  Message pieces{};
  std::shared_ptr<const Diagnostic> mistake{};  ///< Why it has no pieces.
};

struct Expr {
  Span span;
  std::variant<Invalid, Number, Bool, None, Self, Text, Identifier, Unary, Binary, Cast, If, Match, Member, Index, Call,
               Can, Generator, ArrayLiteral, Tuple, BundleLiteral, BundleBuilder, Solve, Fold, Interpolation>
      node;
};

// ---- Steps. Any of them parses in an exchange, a test or a scenario; the checker says which belong where.

struct Step;
using Steps = std::vector<Step>;

/// A record's field, a parameter, or a `let` or `out` within a function, a view or an exchange.
struct Binding {
  Name name;
  TypePtr type;
  ExprPtr value;
  std::optional<Name> was{};  ///< Only of a record's field.
  bool is_out = false;
};
/// A statement or step whose syntax error has been reported. It keeps the name that it meant to declare, if any.
struct Broken {
  std::optional<Name> name;
};
/// `require c`, or `expect c`
struct Require {
  bool expects = false;
  ExprPtr condition;
};
/// `let x = e`, or `out x = e`
struct Bind {
  Binding binding;
};
/// `add n to g`, `take n from f` or `move n from f to g`
struct Transfer {
  ExprPtr amount, from, to;
};
struct Set {
  ExprPtr target, value;
};
/// `spawn E(field: v)`, or `let result = spawn E(...)`
struct Spawn {
  std::optional<Name> result;
  Call call;
};
struct Remove {
  ExprPtr row;
};
struct Emit {
  ExprPtr record;
};

enum class Outcome : std::uint8_t { Ok, Failed, Aborted };

/// `other(args)`; `try other(args) else { }`; or `attempt other(args) is failed`, perhaps after `let result =`.
struct Invoke {
  enum class Mode : std::uint8_t { Nested, Try, Attempt };

  Mode mode;
  Call call;
  std::optional<Name> result;
  std::optional<Outcome> expected;
  Steps otherwise;
};
/// `if c { } else { }`; `else if` is an `otherwise` of one step. A plain block has no condition.
struct Branch {
  ExprPtr condition;
  Steps then, otherwise;
};
struct Repeat {
  std::vector<ForClause> clauses;
  Steps body;
};
/// `run n`
struct Run {
  ExprPtr ticks;
};

enum class Behaviour : std::uint8_t { Plain, Assert, Always, Failure };

struct Step {
  Span span;
  Behaviour behaviour = Behaviour::Plain;
  std::optional<Message> message;  ///< From a closing `else "..."`.
  std::variant<Broken, Require, Bind, Transfer, Set, Spawn, Remove, Emit, Invoke, Branch, Repeat, Run> node;
};

// ---- Statements. Any of them parses in any body; the checker says which belong where.

struct Statement;
using Body = std::vector<Statement>;

/// `use "trade.oik"`, or `use std.market`, where `path` is "market".
struct Use {
  Name path;
  bool standard = false;
};
struct UnitDecl {
  Name name;
  std::optional<Quoted> color;
};
struct EnumKey {
  Name name;
  std::optional<Name> was;
};
struct EnumDecl {
  Name name;
  std::vector<EnumKey> keys;
  std::optional<Quoted> file;
};
struct RecordDecl {
  Name name;
  std::vector<Binding> fields;
};
/// A function, or a view, which is a function whose result is a record of its `out`s.
struct FnDecl {
  Name name;
  std::vector<Binding> parameters;
  std::vector<Binding> lets;  ///< With the `out`s.
  ExprPtr result;             ///< Null in a view.

  [[nodiscard]] bool is_view() const { return result == nullptr; }
};
struct CurvePoint {
  ExprPtr x, y;
};
struct CurveDecl {
  Name name;
  bool step = false;
  std::vector<CurvePoint> points;
  std::optional<Quoted> file;
};

enum class Role : std::uint8_t { Param, Const, State, Link, Key, Let, In, Out };

/// `ROLE name was old: type cascade column "Header" from "file.csv" = value`; all but the name may be absent.
struct ValueDecl {
  Role role;
  Name name;
  std::optional<Name> was;
  TypePtr type;
  bool cascade = false, acyclic = false;
  std::optional<Quoted> column, file;
  ExprPtr value;
};
/// `many name: Entity.link`
struct ManyDecl {
  Name name, entity, link;
};
/// `node Kind { }` or `graph Kind { }`
struct NodeDecl {
  Name name;
  bool is_graph = false;
  Body body;
};
/// `node name = Kind(...)`, or `node name[variable in keys] = Kind(...)`
struct InstanceDecl {
  Name name;
  std::optional<Name> variable, keys;
  Name kind;
  std::vector<Argument> arguments;
};
/// `source -> target`, or `source ~> target init v after n`
struct Edge {
  bool delayed = false;
  ExprPtr source, target, init, after;
};
/// `grid 64 by 64 wrap`
struct Grid {
  ExprPtr width, height;
  bool wrap;
};
struct EntityDecl {
  Name name;
  std::optional<Name> was;
  std::optional<Quoted> file;
  ExprPtr rows;
  std::vector<ForClause> loops;  ///< Of `rows for`.
  Body body;
  std::optional<Grid> grid{};
};
/// `key (seller, buyer)`
struct KeyDecl {
  std::vector<Name> fields;
};
struct PartDecl {
  Name name;
  Body body;
};
/// `include Stock`, or `include Stock(name: value)`
struct Include {
  Name part;
  std::vector<Argument> arguments;
};

enum class GuardKind : std::uint8_t { Check, Conserve, Invariant };

/// `check c else "message"`, `conserve e` or `invariant c`; the message may be empty.
struct Guard {
  GuardKind kind;
  ExprPtr value;
  Message message;
};
struct ExchangeDecl {
  Name name;
  bool is_private = false;
  std::vector<Binding> parameters;
  Steps steps;
};
struct Choice {
  ExprPtr condition;  ///< May be null.
  Call call;
};
/// `when c attempt a() else when d attempt b() else attempt z() shuffled`
struct Rule {
  std::vector<Choice> choices;
  bool shuffled = false;
};
struct TestDecl {
  Quoted name;
  Steps steps;
};
/// `at tick { steps }`
struct Moment {
  ExprPtr tick;
  Steps steps;
};
struct ScenarioDecl {
  Name name;
  std::vector<Moment> moments;
};

struct Statement {
  Span span;
  std::string doc;  ///< From the `##` lines before it.
  std::variant<Broken, Use, UnitDecl, EnumDecl, RecordDecl, FnDecl, CurveDecl, ValueDecl, ManyDecl, NodeDecl,
               InstanceDecl, Edge, EntityDecl, KeyDecl, PartDecl, Include, Guard, ExchangeDecl, Rule, TestDecl,
               ScenarioDecl>
      node;
};

/// The top level of a model's file and of every file that it uses.
struct Program {
  Body statements;
  /// A file, or a statement that may have declared names, could not be read: an unknown name is then no news.
  bool incomplete = false;
};

}  // namespace oikos::ast
