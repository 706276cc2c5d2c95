// Expressions: applies precedence to the flat list of operands and operators, and bounds the height of the result.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lang/parse/build.h"

namespace oikos::parse {
namespace {

using ast::Precedence;

Span join(Span first, Span last) { return {first.file, first.begin, last.end}; }

/// An expression on its way into a larger one.
struct Operand {
  ast::ExprPtr expr;
  int height;
  Span span;  ///< With its parentheses, which `expr->span` leaves out.

  /// The precedence of its operator, unless it has none or is in parentheses.
  [[nodiscard]] std::optional<Precedence> bare_precedence() const {
    const auto* binary = std::get_if<ast::Binary>(&expr->node);
    return binary != nullptr && span == expr->span ? std::optional(precedence(binary->op)) : std::nullopt;
  }
};

Operand build(Syntax syntax);

/// Builds one node of the AST. Its children pass through here, so that its height is known.
class Parent {
 public:
  ast::ExprPtr adopt(Operand child) {
    height_ = std::max(height_, child.height + 1);
    return std::move(child.expr);
  }
  ast::ExprPtr adopt(Syntax child) { return adopt(build(child)); }

  /// The expression in a clause such as `by score`, or null.
  ast::ExprPtr adopt_clause(Syntax owner, Kind kind) {
    const auto clause = owner.find(kind);
    return clause ? adopt((*clause)[0]) : nullptr;
  }

  std::vector<ast::ExprPtr> adopt_all(Syntax owner) {
    std::vector<ast::ExprPtr> children;
    for (const Syntax child : owner) children.push_back(adopt(child));
    return children;
  }

  std::vector<ast::ForClause> adopt_loops(Syntax owner) {
    std::vector<ast::ForClause> loops;
    for (const Syntax loop : owner.all(Kind::For)) {
      loops.push_back(
          {build_name(loop[0]), adopt(loop[1]), adopt_clause(loop, Kind::Last), adopt_clause(loop, Kind::Filter)});
    }
    // Each loop runs within the one before.
    height_ += static_cast<int>(loops.size());
    return loops;
  }

  ast::Call adopt_call(Syntax call) {
    ast::Call node{build_name(call[0]), {}};
    for (const Syntax item : call.all(Kind::Item))
      node.arguments.push_back({name_if(item.find(Kind::Name)), adopt(item)});
    return node;
  }

  template <class Node>
  [[nodiscard]] Operand finish(Span span, Node node) const {
    if (height_ > most_height) {
      fail(Code::Limit, span, fmt::format("this expression is more than {} operations deep", most_height),
           "name its parts with `let`, or use `sum([a, b, c])` for a long sum");
    }
    return {std::make_unique<ast::Expr>(ast::Expr{span, std::move(node)}), height_, span};
  }

 private:
  int height_ = 1;
};

/// Dijkstra's shunting yard. It needs no recursion, however long the list is.
class Folder {
 public:
  Operand fold(Syntax expression) {
    for (const Syntax item : expression) {
      switch (item.kind()) {
        case Kind::Prefix:
          waiting_.push_back(item);
          break;
        case Kind::Infix:
          apply_tighter_than(precedence_of(item), !groups_right(binary_op(item)));
          waiting_.push_back(item);
          break;
        case Kind::Cast:
          apply_tighter_than(Precedence::Cast, true);
          [[fallthrough]];
        case Kind::Member:
        case Kind::Index:
          operands_.push_back(apply_postfix(item));
          break;
        default:
          operands_.push_back(build(item));
      }
    }
    apply_tighter_than(Precedence::Or, true);
    return pop();
  }

 private:
  static ast::UnaryOp unary_op(Syntax op) { return op.word() == "-" ? ast::UnaryOp::Negate : ast::UnaryOp::Not; }
  static ast::BinaryOp binary_op(Syntax op) { return *ast::binary_operator(op.word()); }
  static Precedence precedence_of(Syntax op) {
    return op.kind() == Kind::Prefix ? precedence(unary_op(op)) : precedence(binary_op(op));
  }

  Operand pop() {
    Operand top = std::move(operands_.back());
    operands_.pop_back();
    return top;
  }

  void apply_tighter_than(Precedence level, bool or_equal) {
    for (; !waiting_.empty(); waiting_.pop_back()) {
      const Syntax op = waiting_.back();
      if (precedence_of(op) < level || (precedence_of(op) == level && !or_equal)) return;
      operands_.push_back(op.kind() == Kind::Prefix ? apply_prefix(op) : apply_infix(op));
    }
  }

  Operand apply_prefix(Syntax op) {
    const Span span = join(op.span(), operands_.back().span);
    Parent parent;
    return parent.finish(span, ast::Unary{unary_op(op), parent.adopt(pop())});
  }

  Operand apply_infix(Syntax op) {
    Operand right = pop();
    Operand left = pop();
    require_clear_grouping(left, op, right);
    const Span span = join(left.span, right.span);
    Parent parent;
    return parent.finish(
        span, ast::Binary{binary_op(op), op.span(), parent.adopt(std::move(left)), parent.adopt(std::move(right))});
  }

  Operand apply_postfix(Syntax op) {
    const Span span = join(operands_.back().span, op.span());
    Parent parent;
    ast::ExprPtr operand = parent.adopt(pop());
    if (op.kind() == Kind::Cast) return parent.finish(span, ast::Cast{std::move(operand), build_type(op[0])});
    if (op.kind() == Kind::Index) return parent.finish(span, ast::Index{std::move(operand), parent.adopt_all(op)});
    const bool calls = op[0].kind() == Kind::Call;
    ast::Member member{std::move(operand), build_name(calls ? op[0][0] : op[0]), op.word() == "?."};
    if (calls) {
      member.name.text += "()";
      member.method = parent.adopt_call(op[0]);
    }
    return parent.finish(span, std::move(member));
  }

  static void require_clear_grouping(const Operand& left, Syntax op, const Operand& right) {
    if (precedence_of(op) == Precedence::Comparison && left.bare_precedence() == Precedence::Comparison) {
      fail(Code::Syntax, op.span(), "comparisons cannot be chained", "join them with `and`, as in `a < b and b < c`");
    }
    const auto inner = right.bare_precedence();
    if (precedence_of(op) == Precedence::Coalesce && (inner == Precedence::Sum || inner == Precedence::Product)) {
      const std::string_view other = spelling(std::get<ast::Binary>(right.expr->node).op);
      fail(Code::Syntax, join(op.span(), right.span), fmt::format("`??` before `{}` needs parentheses", other),
           fmt::format("write `(a ?? b) {0} c` or `a ?? (b {0} c)`", other));
    }
  }

  std::vector<Operand> operands_;
  std::vector<Syntax> waiting_;
};

Operand build_constant(Syntax constant) {
  if (constant.word() == "none") return Parent().finish(constant.span(), ast::None{});
  if (constant.word() == "self") return Parent().finish(constant.span(), ast::Self{});
  return Parent().finish(constant.span(), ast::Bool{constant.word() == "true"});
}

Operand build_item(Syntax item) {
  if (const auto tuple = item.find(Kind::Tuple)) {
    Parent parent;
    return parent.finish(tuple->span(), ast::Tuple{parent.adopt_all(*tuple)});
  }
  const Syntax element = *item.find(Kind::Expression);
  if (!item.has(Kind::For)) return build(element);
  Parent parent;
  return parent.finish(
      join(element.span(), item.span()),
      ast::Generator{parent.adopt(element), parent.adopt_loops(item), parent.adopt_clause(item, Kind::By)});
}

Operand build_group(Syntax group) {
  Operand inner = build(group[0]);
  inner.span = group.span();
  return inner;
}

/// The child of `list` that has a `for`, which must then be the only one.
std::optional<Syntax> find_loop(Syntax list) {
  for (const Syntax child : list) {
    const auto loop = child.find(Kind::For);
    if (!loop) continue;
    if (list.all(child.kind()).size() == 1) return child;
    fail(Code::Syntax, loop->span(), "a `for` makes all the values, so it cannot stand beside others");
  }
  return std::nullopt;
}

Operand build_array(Syntax array) {
  if (find_loop(array)) {
    Operand generator = build_group(array);
    generator.expr->span = array.span();
    return generator;
  }
  Parent parent;
  return parent.finish(array.span(), ast::ArrayLiteral{parent.adopt_all(array)});
}

Operand build_bundle(Syntax bundle) {
  Parent parent;
  if (const auto entry = find_loop(bundle)) {
    return parent.finish(bundle.span(), ast::BundleBuilder{build_name((*entry)[0]), parent.adopt((*entry)[1]),
                                                           std::move(parent.adopt_loops(*entry).front())});
  }
  ast::BundleLiteral literal;
  for (const Syntax entry : bundle) literal.entries.push_back({build_name(entry[0]), parent.adopt(entry[1])});
  return parent.finish(bundle.span(), std::move(literal));
}

Operand build_if(Syntax chain) {
  const std::vector<Syntax> parts = chain.all(Kind::Expression);
  Operand result = build(parts.back());
  for (std::size_t next = parts.size() - 1; next > 0; next -= 2) {
    const Syntax condition = parts[next - 2];
    const Span keyword = chain.tokens().span(condition.first_token() - 1);
    Parent parent;
    result = parent.finish(join(keyword, chain.span()), ast::If{parent.adopt(condition), parent.adopt(parts[next - 1]),
                                                                parent.adopt(std::move(result))});
  }
  return result;
}

Operand build_match(Syntax match) {
  Parent parent;
  ast::Match node{parent.adopt(match[0]), {}};
  for (const Syntax arm : match.all(Kind::Arm)) {
    if (!node.arms.empty() && !node.arms.back().pattern) {
      fail(Code::Syntax, arm.span(), "this arm comes after `else`, so it is never taken", "put `else` last");
    }
    const bool is_else = arm.word() == "else";
    node.arms.push_back({is_else ? nullptr : parent.adopt(arm[0]), parent.adopt(arm[is_else ? 0 : 1])});
  }
  if (node.arms.empty()) fail(Code::Syntax, match.span(), "a `match` needs at least one arm");
  return parent.finish(match.span(), std::move(node));
}

Operand build_solve(Syntax solve) {
  const auto type = solve.find(Kind::Type);
  const std::vector<Syntax> parts = solve.all(Kind::Expression);
  Parent parent;
  return parent.finish(solve.span(),
                       ast::Solve{build_name(solve[0]), type ? build_type(*type) : nullptr, parent.adopt(parts[0]),
                                  parent.adopt(parts[1]), parent.adopt(parts[2])});
}

Operand build_fold(Syntax fold) {
  const std::vector<Syntax> parts = fold.all(Kind::Expression);
  Parent parent;
  return parent.finish(fold.span(), ast::Fold{build_name(fold[0]), parent.adopt(parts[0]), parent.adopt_loops(fold),
                                              parent.adopt(parts[1])});
}

Operand build_call_value(Syntax call) {
  Parent parent;
  return parent.finish(call.span(), parent.adopt_call(call));
}

Operand build_can(Syntax can) {
  Parent parent;
  return parent.finish(can.span(), ast::Can{parent.adopt_call(can[0])});
}

Operand build_text_value(Syntax text) {
  Parent parent;
  ast::Interpolation node{{build_text(text).text}};
  try {
    node.pieces = build_pieces(text, [&](Syntax hole) { return parent.adopt(hole); });
    if (node.pieces.empty() || !node.pieces[0].value) return parent.finish(text.span(), std::move(node.plain));
  } catch (const SyntaxError& error) {
    node.mistake = std::make_shared<const Diagnostic>(error.diagnostic);
  }
  return parent.finish(text.span(), std::move(node));
}

Operand build_leaf(Syntax leaf) {
  switch (leaf.kind()) {
    case Kind::Name:
      return Parent().finish(leaf.span(), ast::Identifier{std::string(leaf.word())});
    case Kind::Number:
      return Parent().finish(leaf.span(), build_number(leaf));
    case Kind::Text:
      return build_text_value(leaf);
    default:
      return build_constant(leaf);
  }
}

Operand build(Syntax syntax) {
  switch (syntax.kind()) {
    case Kind::Expression:
      return Folder().fold(syntax);
    case Kind::Item:
      return build_item(syntax);
    case Kind::Group:
      return build_group(syntax);
    case Kind::Call:
      return build_call_value(syntax);
    case Kind::Can:
      return build_can(syntax);
    case Kind::Array:
      return build_array(syntax);
    case Kind::Bundle:
      return build_bundle(syntax);
    case Kind::If:
      return build_if(syntax);
    case Kind::Match:
      return build_match(syntax);
    case Kind::Solve:
      return build_solve(syntax);
    case Kind::Fold:
      return build_fold(syntax);
    default:
      return build_leaf(syntax);
  }
}

}  // namespace

ast::ExprPtr build_expression(Syntax expression) { return build(expression).expr; }

ast::Call build_call(Syntax call) { return Parent().adopt_call(call); }

std::vector<ast::ForClause> build_loops(Syntax owner) { return Parent().adopt_loops(owner); }

}  // namespace oikos::parse
