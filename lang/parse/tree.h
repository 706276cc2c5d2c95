// What the grammar recognised: ranges of tokens, labelled and nested. The AST is built from this.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "lang/parse/reporter.h"
#include "lang/parse/tokens.h"

namespace oikos::parse {

// clang-format off
enum class Kind : std::uint8_t {
  // Single tokens
  Name, Number, Text, Constant, Prefix, Infix,
  // Types
  Type, ArrayOf, Int, Units, Factor, Per, Exponent, Keys, Optional,
  // An Expression holds operands and operators in the order written.
  Expression, Group, Tuple, Call, Array, Bundle, If, Match, Solve, Fold, Can, Member, Index, Cast,
  // Parts of expressions
  Item, Entry, Arm, For, Last, Filter, By,
  // Statements
  Broken, Use, Unit, Enum, Record, Fn, Curve, Value, Many, NodeOrInstance, Edge, Entity, Key, Part, Include,
  Guard, Exchange, Rule, Test, Scenario,
  // Parts of statements
  Body, Binding, Let, Was, From, Column, Cascade, Acyclic, Stepped, Rows, Grid, Wrap, Each, Delayed, Init, After,
  Choice, Shuffled, Moment,
  // A Step holds its Behaviour, one of these or a Let, and the Text of its message.
  Step, Require, Transfer, Set, Spawn, Remove, Emit, Invoke, Try, Attempt, Branch, Block, Repeat, Run,
  // Parts of steps
  Behaviour, To, Outcome,
};
// clang-format on

/// Nodes are stored in preorder: each is followed by its descendants.
struct TreeNode {
  Kind kind;
  std::uint32_t first_token, end_token;
  std::uint32_t size;  ///< Itself and its descendants.
};

using Tree = std::vector<TreeNode>;

/// The tree of a whole file, whose root is a Body. A statement with an error is reported, and becomes Broken.
Tree recognise_file(const Tokens& tokens, Reporter& reporter);

/// The tree of one Expression. Throws SyntaxError.
Tree recognise_expression(const Tokens& tokens);

/// A view of one node, and the range of its children.
class Syntax {
 public:
  Syntax(const Tokens& tokens, const TreeNode& node) : tokens_(&tokens), node_(&node) {}

  class Iterator {
   public:
    Iterator(const Tokens* tokens, const TreeNode* node) : tokens_(tokens), node_(node) {}
    Syntax operator*() const { return {*tokens_, *node_}; }
    void operator++() { node_ += node_->size; }
    bool operator==(const Iterator&) const = default;

   private:
    const Tokens* tokens_;
    const TreeNode* node_;
  };
  [[nodiscard]] Iterator begin() const { return {tokens_, node_ + 1}; }
  [[nodiscard]] Iterator end() const { return {tokens_, node_ + node_->size}; }

  [[nodiscard]] const Tokens& tokens() const { return *tokens_; }
  [[nodiscard]] Kind kind() const { return node_->kind; }
  [[nodiscard]] std::uint32_t first_token() const { return node_->first_token; }
  [[nodiscard]] std::uint32_t end_token() const { return node_->end_token; }

  /// The text of its first token.
  [[nodiscard]] std::string_view word() const { return tokens()[first_token()].text; }

  [[nodiscard]] Span span() const {
    Span span = tokens_->span(first_token());
    span.end = tokens_->span(end_token() - 1).end;
    return span;
  }

  /// A child that the grammar guarantees.
  Syntax operator[](int position) const {
    Iterator child = begin();
    for (; position > 0; --position) ++child;
    return *child;
  }

  /// The children of one kind.
  [[nodiscard]] std::vector<Syntax> all(Kind kind) const {
    std::vector<Syntax> found;
    for (const Syntax child : *this) {
      if (child.kind() == kind) found.push_back(child);
    }
    return found;
  }

  /// The first child of that kind.
  [[nodiscard]] std::optional<Syntax> find(Kind kind) const {
    for (const Syntax child : *this) {
      if (child.kind() == kind) return child;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has(Kind kind) const { return find(kind).has_value(); }

 private:
  const Tokens* tokens_;
  const TreeNode* node_;
};

}  // namespace oikos::parse
