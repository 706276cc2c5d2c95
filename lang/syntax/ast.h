// A model as it was written. Nothing here is resolved or checked.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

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
  TypePtr element;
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
struct Member {
  ExprPtr object;
  Name name;
  bool optional = false;  ///< `?.`
};
struct Index {
  ExprPtr object;
  std::vector<ExprPtr> indices;
};
struct Argument {
  std::optional<Name> name;
  ExprPtr value;
};
struct Call {
  Name callee;
  std::vector<Argument> arguments;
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

struct Expr {
  Span span;
  std::variant<Invalid, Number, Bool, None, Self, Text, Identifier, Unary, Binary, Cast, If, Match, Member, Index, Call,
               Generator, ArrayLiteral, BundleLiteral, BundleBuilder, Solve, Fold>
      node;
};

/// `"short by {need - have}"`: each piece is a text, then an expression or null.
struct MessagePiece {
  std::string text;
  ExprPtr value;
};
using Message = std::vector<MessagePiece>;

// ---- Statements. Any of them parses in any body; the checker says which belong where.

struct Statement;
using Body = std::vector<Statement>;

/// A statement whose syntax error has been reported. It keeps the name that it meant to declare, if any.
struct Broken {
  std::optional<Name> name;
};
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
/// A record's field, or a function's parameter or `let`.
struct Binding {
  Name name;
  TypePtr type;
  ExprPtr value;
};
struct RecordDecl {
  Name name;
  std::vector<Binding> fields;
};
struct FnDecl {
  Name name;
  std::vector<Binding> parameters;
  std::vector<Binding> lets;
  ExprPtr result;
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
  bool cascade = false;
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
struct EntityDecl {
  Name name;
  std::optional<Name> was;
  std::optional<Quoted> file;
  ExprPtr rows;
  Body body;
};

enum class GuardKind : std::uint8_t { Check, Conserve, Expect };

/// `check c else "message"`, `conserve e` or `expect c`; the message may be empty.
struct Guard {
  GuardKind kind;
  ExprPtr value;
  Message message;
};
/// `run n`, in a test.
struct Run {
  ExprPtr ticks;
};
struct TestDecl {
  Quoted name;
  Body body;
};

struct Statement {
  Span span;
  std::string doc;  ///< From the `##` lines before it.
  std::variant<Broken, Use, UnitDecl, EnumDecl, RecordDecl, FnDecl, CurveDecl, ValueDecl, ManyDecl, NodeDecl,
               InstanceDecl, Edge, EntityDecl, Guard, Run, TestDecl>
      node;
};

/// The top level of a model's file and of every file that it uses.
struct Program {
  Body statements;
  /// A file, or a statement that may have declared names, could not be read: an unknown name is then no news.
  bool incomplete = false;
};

}  // namespace oikos::ast
