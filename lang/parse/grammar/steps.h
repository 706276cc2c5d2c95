// The grammar of steps. Any of them parses in an exchange, a test or a scenario; the checker says which belong where.
#pragma once

#include "lang/parse/grammar/expressions.h"
#include "lang/parse/grammar/recovery.h"

namespace oikos::parse::grammar {

struct Step;
struct StepBody : BodyOf<Step> {};

struct AtStepKeyword {
  static bool match(Cursor& in) { return in.tokens.is_step_keyword(in.place.token); }
};

// ---- Steps that start with a keyword

struct Require : Node<Kind::Require, Is<"require", "expect">, Expression> {};

template <Literal Word, Literal Hint, Kind Side>
struct Account : Node<Side, MustBe<Word, Hint>, Expression> {};

inline constexpr Literal move_hint = "write `move 5 from buyer.gold to seller.gold`";
struct Transfer
    : Node<Kind::Transfer, sor<seq<Is<"add">, Expression, Account<"to", "write `add 5 to who.gold`", Kind::To>>,
                               seq<Is<"take">, Expression, Account<"from", "write `take 5 from who.gold`", Kind::From>>,
                               seq<Is<"move">, Expression, Account<"from", move_hint, Kind::From>,
                                   Account<"to", move_hint, Kind::To>>>> {};

struct SetInPlace : Mistake<"`set` gives a whole new value, after `=`", "to change an amount, use `add` or `take`",
                            IsAmong<in_place_operators>> {};
struct Set
    : Node<Kind::Set, Is<"set">, Expression, sor<SetInPlace, MustBe<"=", "write `set who.gold = 5`">>, Expression> {};

struct Spawn : seq<Is<"spawn">, MustCall<"write `spawn Item(owner: who)`, or `spawn Item()`">> {};

struct Attempt
    : seq<Is<"attempt">, ExchangeCall,
          opt<Is<"is">, Must<Node<Kind::Outcome, IsAmong<ast::outcome_words>>, "`ok`, `failed` or `aborted`">>> {};

/// `Action`, perhaps after `let result =`.
template <Kind Label, Literal Keyword, class Action>
struct Naming : Node<Label, opt<Is<"let">, Name, Is<"=">, at<Is<Keyword>, Callee>>, Action> {};

struct Bind : Node<Kind::Let, Is<"let", "out">, MustName, opt<Annotation>, MustBe<"=">, Expression> {};

/// An `else` that is not the step's closing message.
struct Otherwise : seq<Is<"else">, not_at<IsA<TokenKind::Text>>> {};
struct Try : Node<Kind::Try, Is<"try">, ExchangeCall, opt<Otherwise, StepBody>> {};

struct KeywordStep
    : sor<Require, Transfer, Set, Naming<Kind::Spawn, "spawn", Spawn>, Naming<Kind::Attempt, "attempt", Attempt>, Bind,
          Try, Node<Kind::Remove, Is<"remove">, Expression>, Node<Kind::Emit, Is<"emit">, Expression>,
          Node<Kind::Run, Is<"run">, Expression>> {};

// ---- Steps that hold steps

struct Then : Mistake<"an `if` among steps has no `then`", "write `if c { steps } else { steps }`", Is<"then">> {};
struct Branch : Node<Kind::Branch, Is<"if">, Expression, sor<Then, StepBody>,
                     opt<Otherwise, sor<seq<at<Is<"if">>, Nested<Branch>>, StepBody>>> {};

/// Each loop runs within the one before.
struct Loops : seq<For, sor<seq<at<Is<"for">>, Nested<Loops>>, StepBody>> {};

struct Compound : sor<Branch, Node<Kind::Repeat, Loops>, Node<Kind::Block, at<Is<"{">>, StepBody>> {};

// ---- All of them

struct UnknownStep {
  [[noreturn]] static bool match(Cursor& in) {
    const bool missing = in.at_line_end() || in.token().ends_body() || in.token().text == ";";
    in.fail(missing ? in.mismatch("a step") : explain_unknown_step(in.tokens, in.place.token));
  }
};

struct Step : Node<Kind::Step, opt<AtStepKeyword, Node<Kind::Behaviour, IsAmong<ast::behaviour_words>>>,
                   sor<seq<AtStepKeyword, KeywordStep>, Compound,
                       Node<Kind::Invoke, not_at<HasArrow>, Node<Kind::Call, Name, Arguments>>, UnknownStep>,
                   opt<Is<"else">, MustText>> {};

}  // namespace oikos::parse::grammar
