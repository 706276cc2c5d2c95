// The grammar of expressions. Operands and operators form a flat list; precedence is applied when the AST is built.
#pragma once

#include "lang/parse/grammar/types.h"
#include "lang/syntax/operators.h"

namespace oikos::parse::grammar {

struct Expression;

struct For : Node<Kind::For, Is<"for">, MustName, MustBe<"in">, Expression, opt<Node<Kind::Last, Is<"..">, Expression>>,
                  opt<Node<Kind::Filter, Is<"if">, Expression>>> {};

/// An expression, or a generator that starts with it.
struct Generated : seq<Expression, opt<plus<For>, opt<Node<Kind::By, Is<"by">, Expression>>>> {};
struct Item : Node<Kind::Item, Generated> {};

/// The parentheses of `among: (a, b)` are known from those of `among: (a).b` by their comma.
struct AtTuple {
  static bool match(Cursor& in) { return in.tokens.opens_list(in.place.token); }
};
struct Among : Node<Kind::Item, at<Is<"among">, Is<":">, AtTuple>, Name, Is<":">,
                    Node<Kind::Tuple, Parentheses<List<Expression>>>> {};
struct NamedWithEquals
    : Mistake<"an argument is named with `:`, not `=`", "write `name: value`, or `==` to compare", AnyName, Is<"=">> {};
struct Argument : sor<Among, NamedWithEquals, Node<Kind::Item, opt<Name, Is<":">>, Generated>> {};
struct Arguments : Parentheses<List<Argument>> {};

struct Entry
    : Node<Kind::Entry, Must<Name, "a key's name">,
           MustBe<":", "a bundle is written `{grain: 1, coal: 2}`, or `{g: 1 for g in Good}`">, Expression, opt<For>> {
};

/// A chain of `else if` is a list, so that its length is no nesting.
struct If : Node<Kind::If,
                 plus<Is<"if">, Expression, Must<Is<"then">, "`then`", "a choice is written `if c then a else b`">,
                      Expression, MustBe<"else", "an `if` gives a value either way, so it needs an `else`">>,
                 Expression> {};

struct Arm
    : Node<Kind::Arm, sor<Is<"else">, Expression>, MustBe<"=>", "an arm is written `Kind.a => value`">, Expression> {};
struct Match : Node<Kind::Match, Is<"match">, Expression, Must<Braces<List<Arm>>, "`{`">> {};

/// `solve` and `fold` are names unless a variable follows.
template <Literal Keyword, class AfterVariable>
struct Binder : seq<Is<Keyword>, at<sor<PlainName, seq<AnyName, AfterVariable>>>, Name> {};

inline constexpr Literal solve_hint = "a search is written `solve p in low..high: condition`";
struct Solve : Node<Kind::Solve, Binder<"solve", Is<"in", ":">>, opt<Annotation>, MustBe<"in", solve_hint>, Expression,
                    MustBe<"..", solve_hint>, Expression, MustBe<":", solve_hint>, Expression> {};

inline constexpr Literal fold_hint = "a loop is written `fold total = 0 for x in xs: total + x`";
struct Fold : Node<Kind::Fold, Binder<"fold", Is<"=">>, MustBe<"=", fold_hint>, Expression,
                   Must<plus<For>, "`for`", fold_hint>, MustBe<":", fold_hint>, Expression> {};

template <Literal Hint>
struct MustCall : Node<Kind::Call, MustName, Must<Arguments, "`(`", Hint>> {};
struct ExchangeCall : MustCall<"an exchange's arguments go in parentheses, even when there are none"> {};

/// The name that makes a keyword of the `can` before it. In `add can to (x).y`, there is none.
struct Callee {
  static bool match(Cursor& in) {
    return in.take_if(in.tokens.is_plain_name(in.place.token) || in.tokens.touches_arguments(in.place.token));
  }
};
struct Can : Node<Kind::Can, Is<"can">, at<Callee>, ExchangeCall> {};
struct StepAsValue : Mistake<"this is a step, so it cannot be part of a value",
                             "only `let x = spawn E(...)` and `let r = attempt f(...)` name what a step gives",
                             Is<"spawn", "attempt", "try">, Callee, Is<"(">> {};

struct Named : sor<Solve, Fold, Can, StepAsValue, Node<Kind::Call, Name, Arguments>, Name> {};
struct Primary : sor<Named, Number, Text, Node<Kind::Constant, Is<"true", "false", "none", "self">>,
                     Node<Kind::Group, Parentheses<Item>>, Node<Kind::Array, Brackets<List<Item>>>,
                     Node<Kind::Bundle, Braces<List<Entry>>>, If, Match> {};

struct Method : sor<Node<Kind::Call, at<Is<"near", "toward", "distance">, Is<"(">>, Name, Arguments>,
                    Mistake<"a function is called by its name alone", "write `f(x)`, not `x.f()`", AnyName, Is<"(">>> {
};
struct Postfix : sor<Node<Kind::Member, Is<".", "?.">, sor<Method, MustName>>,
                     Node<Kind::Index, Brackets<Expression, star<Is<",">, Expression>>>> {};

struct Operand : seq<star<Node<Kind::Prefix, Is<"-", "not">>>, Must<Primary, "a value">, star<Postfix>> {};

struct BinaryOperator {
  static bool match(Cursor& in) { return in.take_if(ast::binary_operator(in.token().text).has_value()); }
};
struct AtDeclaration {
  static bool match(Cursor& in) { return in.tokens.starts_declaration(in.place.token); }
};
/// Only here is `as` known to be an operator, after which the statement goes on.
struct Cast : Node<Kind::Cast, Is<"as">, sor<AtDeclaration, JoinLines>, CastType> {};

/// It never fails: it matches or raises.
struct Expression
    : Nested<Node<Kind::Expression, Operand, star<sor<Cast, seq<Node<Kind::Infix, BinaryOperator>, Operand>>>>> {};

}  // namespace oikos::parse::grammar
