// Exchanges, rules, tests and scenarios: what they mean, and what their slips get.
#include <catch2/catch.hpp>

#include "tests/unit/lang/parsed.h"
#include "tests/unit/lang/slips.h"

namespace oikos::testing {
namespace {

std::string in_exchange(const std::string& steps) { return "exchange e() {\n  " + steps + "\n}"; }

const ast::Steps& steps_of(const Parsed& parsed) { return parsed.statement<ast::ExchangeDecl>(0).steps; }

template <class Node>
bool parses_as(const std::string& step) {
  const Parsed parsed(in_exchange(step));
  return parsed.diagnostics.empty() && std::holds_alternative<Node>(steps_of(parsed).at(0).node);
}

TEST_CASE("every step parses with any behaviour, and with or without a message") {
  for (const std::string step : {
           "require can f(x, n: 1)",
           "expect a",
           "let x: int = other(a)",
           "out x = a",
           "add 1 to a.b",
           "take {coal: 1} from a.b",
           "move n from a.from to b.to[g]",
           "set a.b = none",
           "spawn E(owner: who)",
           "let x = spawn E()",
           "remove x",
           "emit Found(who: x)",
           "other(a, 2)",
           "try other(a)",
           "try other(a) else {remove a; f()}",
           "attempt f()",
           "attempt f() is ok",
           "let r = attempt f(1) is aborted",
           "run 3",
           "{}",
           "{f(); {g()}}",
           "if a {f()}",
           "if a {f()} else if b {g()} else {h()}",
           R"(if a {} else {if b {} else "inner"})",
           "for x in xs if x.alive for i in 1..n {remove x}",
       }) {
    for (const std::string behaviour : {"", "assert ", "always ", "failure "}) {
      for (const std::string message : {"", R"( else "")", R"( else "short by {(a - b)}")"}) {
        const std::string text = behaviour + step + message;
        const Parsed parsed(in_exchange(text));
        INFO(parsed.report());
        REQUIRE(steps_of(parsed).size() == 1);
        CHECK(ast::print(steps_of(parsed)[0]) == text);
        CHECK(parsed.sources.text(steps_of(parsed)[0].span) == text);
      }
    }
  }
}

TEST_CASE("the parts of a step land where the checker looks for them") {
  const Parsed parsed(in_exchange("failure take n from f; always let r = attempt g(1) is failed else \"no {r}\""));
  const ast::Steps& steps = steps_of(parsed);
  const auto& take = std::get<ast::Transfer>(steps.at(0).node);
  CHECK(steps[0].behaviour == ast::Behaviour::Failure);
  CHECK(ast::print(*take.from) == "f");
  CHECK_FALSE(take.to);

  const auto& attempt = std::get<ast::Invoke>(steps.at(1).node);
  CHECK(steps[1].behaviour == ast::Behaviour::Always);
  CHECK(attempt.mode == ast::Invoke::Mode::Attempt);
  CHECK(attempt.expected == ast::Outcome::Failed);
  CHECK(attempt.result.value().text == "r");
  CHECK(ast::print(attempt.call) == "g(1)");
  CHECK(steps[1].message.value().at(0).text == "no ");
  CHECK(parses_as<ast::Bind>("let r = other(1)"));
}

TEST_CASE("exchanges, rules and scripts parse") {
  for (const std::string text : {
           "private exchange pay(who: Person, n: int = 1) {\n  f()\n  g()\n}",
           "attempt f(self)",
           "when a attempt f() else when can g() attempt g() else attempt h() shuffled",
           R"(invariant (a <= 150) else "purse full")",
           "test \"t\" {\n  set a = 1\n}",
           "scenario s {\n  at 1 {\n    f()\n  }\n  at (n + 1) {\n  }\n}",
           "param rate was tax = 1",
       }) {
    CHECK(canonical(text) == text);
  }
  CHECK(Parsed("invariant a").statement<ast::Guard>(0).kind == ast::GuardKind::Invariant);
}

TEST_CASE("rules and steps go on over lines") {
  for (const auto& [text, meaning] : Examples{
           {"when a\n  and b\n  attempt f()\nelse when c\n  attempt g()\nelse\n  attempt h()\nshuffled",
            "when (a and b) attempt f() else when c attempt g() else attempt h() shuffled"},
           {"attempt f()\nattempt g()\nshuffled + 1 ~> shuffled",
            "attempt f()\nattempt g()\n(shuffled + 1) ~> shuffled"},
           {in_exchange("if a {\nf()\n}\nelse {\ng()\n}\nelse \"m\""), in_exchange("if a {f()} else {g()} else \"m\"")},
           {in_exchange("require a\n{\nf()\n}"), in_exchange("require a\n  {f()}")},
       }) {
    CHECK(canonical(text) == meaning);
  }
}

TEST_CASE("the words of steps are legal names") {
  const std::string word = GENERATE("to", "from", "add", "set", "take", "move", "can", "is", "when", "attempt", "try",
                                    "spawn", "remove", "emit", "run", "always", "assert", "failure", "let", "out", "at",
                                    "ok", "shuffled", "exchange", "private", "step", "solve", "fold");
  for (const std::string& pattern : std::vector<std::string>{
           "exchange @(@: T) {\n  @(@)\n  always @() else \"m\"\n  try @(@: @)\n}",
           in_exchange("move @ from @.@ to @"),
           in_exchange("add (@ as int) to @[@]"),
           in_exchange("set @ = @"),
           in_exchange("let @ = @\n  let @ = spawn @(@)\n  let @ = attempt @(@) is ok"),
           in_exchange("if @ {for @ in @ {remove @}}"),
           "when @ attempt @(@) else when can @(@) attempt @() shuffled",
           "scenario @ {\n  at @ {\n  }\n}",
           "@ ~> @",
       }) {
    CHECK(canonical(with_word(pattern, word)) == with_word(pattern, word));
  }
}

TEST_CASE("a keyword before parentheses is a call only if nothing else can be meant") {
  CHECK(parses_as<ast::Invoke>("take (x)"));
  CHECK(parses_as<ast::Transfer>("take (a + b) from x.gold"));
  CHECK(parses_as<ast::Transfer>("add(can) to(x).gold"));
  CHECK(parses_as<ast::Transfer>("add can to (x).gold"));
  CHECK(parses_as<ast::Transfer>("add n as int to x"));
  CHECK(parses_as<ast::Set>("set (a ?? b).c = 1"));
  CHECK(parses_as<ast::Invoke>("remove(x)"));
  CHECK(parses_as<ast::Remove>("remove (a ?? b)"));
  CHECK(parses_as<ast::Run>("run(2) * 3"));
  CHECK(parses_as<ast::Require>("require(a > 0) else \"m\""));
  CHECK(parses_as<ast::Require>("expect -a < 0"));
}

TEST_CASE("slips among steps get a hint") {
  std::vector<Slip> slips{
      {"x = 1", "2:3 syntax", "`set x = value`"},
      {"move.x = 1", "2:3 syntax", "`set x = value`"},
      {"who.gold += 1", "2:3 syntax", "`add n to x`"},
      {"take -= 1", "2:3 syntax", "`take n from x`"},
      {"set x += 1", "2:9 syntax", "`add` or `take`"},
      {"set x to 1", "2:9 syntax", "`set who.gold = 5`"},
      {"min(x, 1) ~> x", "2:3 syntax", "an edge is no step"},
      {"if c then f() else g()", "2:8 syntax", "no `then`"},
      {"if c\n{\nf()\n}", "2:7 syntax", "on this line"},
      {"when c { f() }", "2:3 syntax", "did you mean `if`?"},
      {"assert x > 0", "2:10 syntax", "`assert require c`"},
      {"assert always f()", "2:10 syntax", "at most one"},
      {"always", "2:9 syntax", "expected a step"},
      {"requier x", "2:3 syntax", "did you mean `require`?"},
      {"take 5", "2:9 syntax", "`take 5 from who.gold`"},
      {"move 5 to b from a", "2:10 syntax", "expected `from`"},
      {"spawn Item", "2:13 syntax", "`spawn Item()`"},
      {"set a = spawn Item()", "2:11 syntax", "`let x = spawn E(...)`"},
      {"require can f", "2:16 syntax", "in parentheses"},
      {"attempt f() is good", "2:18 syntax", "`ok`, `failed` or `aborted`"},
      {"require a else f()", "2:18 syntax", "a text in double quotes"},
      {"f() else \"{a +}\"", "2:17 syntax", "expected a value"},
      {"state x = 1", "2:3 misplaced", "outside the braces"},
      {"f()\n  ; // a note here", "3:5 syntax", "starts with `#`"},
  };
  for (Slip& slip : slips) slip.text = in_exchange(slip.text);
  check_slips(slips);
}

TEST_CASE("slips around steps get a hint") {
  check_slips({
      {"take 1 from a", "1:1 misplaced", "in an exchange"},
      {"entity E { always add 1 to a }", "1:12 misplaced", "in an exchange"},
      {"give(a, b)", "1:1 misplaced", "`attempt name()`"},
      {"if a {\n  set b = 1\n}", "1:1 misplaced", "in an exchange"},
      {"expect a", "1:1 misplaced", "a test"},
      {"exchange e { }", "1:12 syntax", "`rest()`"},
      {"when a { f() }", "1:8 syntax", "`when c attempt f(x)"},
      {"attempt f() is ok", "1:13 misplaced", "in a test"},
      {"attempt f() else attempt g()", "1:18 syntax", "never taken"},
      {"scenario s { set a = 1 }", "1:14 syntax", "`at 0 { }`"},
  });
}

TEST_CASE("a broken step keeps its name and behaviour, and spares its neighbours") {
  const Parsed parsed(in_exchange("assert let a = 1 1; f()\n  if b { x = 1; g() }\n  require 1 < 2 < 3"));
  CHECK(parsed.errors() == "2:20 syntax, 3:10 syntax, 4:17 syntax");
  CHECK(parsed.printed() ==
        in_exchange("assert <broken a>\n  f()\n  if b {<broken>; g()}\n  require <invalid>") + "\n");
  CHECK_FALSE(parsed.program.incomplete);
}

}  // namespace
}  // namespace oikos::testing
