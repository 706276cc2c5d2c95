// The grammar of statements. Any of them parses in any body; the checker says which belong where.
#pragma once

#include "lang/parse/grammar/steps.h"

namespace oikos::parse::grammar {

struct Statement;

struct Was : Node<Kind::Was, Is<"was">, MustName> {};
struct From : Node<Kind::From, Is<"from">, MustText> {};
struct Initializer : seq<Is<"=">, Expression> {};

// ---- Definitions

struct Use : Node<Kind::Use, Is<"use">,
                  Must<sor<Text, seq<Is<"std">, Is<".">, MustName>>, "a file or a module",
                       "write `use \"trade.oik\"` or `use std.math`">> {};

struct Unit : Node<Kind::Unit, Is<"unit">, MustName, opt<Is<"color">, MustText>> {};

template <class Item>
struct ListOrFile : Must<sor<Block<List<Item>>, From>, "`{` or `from`"> {};

struct Enum : Node<Kind::Enum, Is<"enum">, MustName, ListOrFile<Node<Kind::Entry, MustName, opt<Was>>>> {};

struct Point : Node<Kind::Entry, Expression, MustBe<":", "a curve's points are written `{0: 10, 5: 20}`">, Expression> {
};
struct Curve : Node<Kind::Curve, Is<"curve">, MustName, opt<Node<Kind::Stepped, Is<"step">>>, ListOrFile<Point>> {};

struct Field : Node<Kind::Binding, MustName, opt<Was>, Must<Annotation, "`:` and a type">, opt<Initializer>> {};
struct Record : Node<Kind::Record, Is<"record">, MustName, Must<Block<List<Field>>, "`{`">> {};

struct Separators : seq<JoinLines, star<Is<";">, JoinLines>> {};
struct Parameter : Node<Kind::Binding, MustName, opt<Annotation>, opt<Initializer>> {};
struct Let : Node<Kind::Let, Is<"let">, at<sor<PlainName, seq<AnyName, Is<":", "=">>>>, Name, opt<Annotation>,
                  MustBe<"=">, Expression> {};
struct Return
    : Mistake<"a function has no `return`", "its last expression is its result", Is<"return">, sor<PlainName, Number>> {
};
struct FnBlock : Block<Separators, star<Let, StatementEnd, Separators>, Must<not_at<AtCloser>, "the function's result">,
                       sor<Return, Expression>, Separators> {};
struct Fn : Node<Kind::Fn, Is<"fn">, MustName, Must<Parentheses<List<Parameter>>, "`(`">,
                 Must<sor<Initializer, FnBlock>, "`=` or `{`",
                      "write `fn double(x) = 2 * x`; the result's type is inferred">> {};

struct ViewLine : Must<Bind, "`let` or `out`", "a view changes nothing, so it has no other steps"> {};
struct View : Node<Kind::Fn, Is<"view">, MustName,
                   Must<Parentheses<List<Parameter>>, "`(`", "write `view report(viewer: Person) { }`, or `report()`">,
                   Must<Block<Separators, star<not_at<AtCloser>, ViewLine, StatementEnd, Separators>>, "`{`">> {};

// ---- Values

struct ValueClause : sor<From, Node<Kind::Column, Is<"column">, MustText>, Node<Kind::Cascade, Is<"cascade">>,
                         Node<Kind::Acyclic, Is<"acyclic">>> {};
struct Value : Node<Kind::Value, IsAmong<ast::role_words>, MustName, opt<Was>, opt<Annotation>, star<ValueClause>,
                    opt<Initializer, star<ValueClause>>> {};

struct Key : Node<Kind::Key, Is<"key">, Parentheses<at<MustName>, List<MustName>>> {};

inline constexpr Literal many_hint = "name the link that points here, as in `many towns: Town.nation`";
struct Many
    : Node<Kind::Many, Is<"many">, MustName, MustBe<":", many_hint>, MustName, MustBe<".", many_hint>, MustName> {};

// ---- Nodes, edges and entities

inline constexpr Literal instance_hint = "an instance is written `node name = Kind()`";
struct Instance
    : seq<opt<Node<Kind::Each, Brackets<MustName, MustBe<"in">, MustName>>, Must<at<Is<"=">>, "`=`", instance_hint>>,
          Is<"=">, MustCall<instance_hint>> {};
struct NodeOrInstance
    : Node<Kind::NodeOrInstance,
           sor<seq<Is<"node">, MustName, sor<Instance, BodyOf<Statement>>>,
               seq<Is<"graph">, MustName, Must<not_at<Is<"=">>, "`{`", instance_hint>, BodyOf<Statement>>>> {};

struct Arrow : Must<sor<Is<"->">, Node<Kind::Delayed, Is<"~>">>>, "`->` or `~>`",
                    "a value flows along an edge, `value -> target`, or has a name, `let x = value`"> {};
struct Edge : Node<Kind::Edge, Expression, Arrow, Expression,
                   star<sor<Node<Kind::Init, Is<"init">, Expression>, Node<Kind::After, Is<"after">, Expression>>>> {};

struct Grid : Node<Kind::Grid, Is<"grid">, Expression, MustBe<"by", "a grid is written `grid 64 by 64`">, Expression> {
};
struct Rows : sor<From, Grid, Node<Kind::Wrap, Is<"wrap">>,
                  Node<Kind::Rows, Is<"rows">, sor<AcrossLines<plus<For>>, Expression>>> {};
struct Entity : Node<Kind::Entity, Is<"entity">, MustName, opt<Was>, star<Rows>,
                     Must<at<Is<"{">>, "`from`, `rows`, `grid` or `{`">, BodyOf<Statement>> {};

struct Part : Node<Kind::Part, Is<"part">, Name, BodyOf<Statement>> {};
struct Include : Node<Kind::Include, Is<"include">, Node<Kind::Call, Name, opt<Arguments>>> {};

// ---- Guards, exchanges, rules and scripts

struct Guard : Node<Kind::Guard, IsAmong<ast::guard_words>, not_at<Is<"=">>, Expression, opt<Is<"else">, MustText>> {};

struct Exchange
    : Node<Kind::Exchange, opt<Is<"private">>, Is<"exchange">, MustName,
           Must<Parentheses<List<Parameter>>, "`(`", "write `exchange rest(who: Person) { }`, or `rest()`">, StepBody> {
};

inline constexpr Literal rule_hint = "a rule is written `when c attempt f(x) else when d attempt g(x)`";
struct ExpectedOutcome : Refuse<Code::Misplaced, "a rule cannot expect an outcome",
                                "`attempt f() is ok` belongs in a test or a scenario", Is<"is">> {};
struct Choice : Node<Kind::Choice, opt<Is<"when">, Expression>,
                     Must<seq<JoinLines, Is<"attempt">>, "`attempt`", rule_hint>, ExchangeCall, opt<ExpectedOutcome>> {
};
struct Shuffled : sor<Is<"shuffled">, seq<JoinLines, Is<"shuffled">, AtStatementEnd>> {};
struct Rule : Node<Kind::Rule, at<Is<"when", "attempt">, not_at<Is<"=">>>, Choice, star<Is<"else">, Choice>,
                   opt<Node<Kind::Shuffled, Shuffled>>> {};

struct Test : Node<Kind::Test, Is<"test">, MustText, StepBody> {};

struct Moment : Node<Kind::Moment, MustBe<"at", "a scenario's steps go within `at 0 { }`, which names their tick">,
                     Expression, StepBody> {};
struct Scenario : Node<Kind::Scenario, Is<"scenario">, MustName, BodyOf<Moment>> {};

struct AtLoneCall {
  static bool match(Cursor& in) { return in.tokens.is_lone_call(in.place.token); }
};
struct StepStart : sor<seq<AtStepKeyword, sor<IsAmong<ast::step_words>, IsAmong<ast::behaviour_words>>,
                           not_at<sor<IsA<TokenKind::Text>, Is<":">>>>,
                       AtLoneCall, Is<"for">, seq<Is<"if">, Expression, Is<"{">>> {};
struct StrayStep : Refuse<Code::Misplaced, "a step belongs in an exchange, a test or a scenario",
                          "put it in `exchange name() { }`; the rule `attempt name()` then runs that each tick",
                          not_at<HasArrow>, StepStart> {};

// ---- All of them

/// A keyword is a plain name if an expression can go on from it and an arrow follows: `state + 1 ~> state`.
struct StartsWithValue : seq<at<AnyName, sor<BinaryOperator, Is<"->", "~>", "(", "[", ".", "?.", "as">>>, HasArrow> {};

struct Statement
    : sor<seq<StartsWithValue, Edge>, Key, Value, NodeOrInstance, Use, Unit, Enum, Record, Fn, View, Curve, Many,
          Entity, Part, Include, Guard, Exchange, Rule, Test, Scenario, StrayStep, UnknownStatement, Edge> {};

struct File : Node<Kind::Body, Statements<Statement, IsA<TokenKind::End>>> {};

}  // namespace oikos::parse::grammar
