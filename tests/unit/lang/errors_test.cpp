// What malformed text gets: one error for each slip, in the right place, and the rest of the file.
#include <catch2/catch.hpp>
#include <random>

#include "lang/parse/limits.h"
#include "tests/unit/lang/parsed.h"
#include "tests/unit/lang/slips.h"

namespace oikos::testing {
namespace {

using Catch::Matchers::Contains;
using Catch::Matchers::EndsWith;

TEST_CASE("the usual slips get a hint") {
  check_slips({
      {"let a = b &&\n  c", "1:11 syntax", "write `and`"},
      {"let a = b || c", "1:11 syntax", "write `or`"},
      {"let a = !b", "1:9 syntax", "write `not`"},
      {"let a = if b = 1 then 2 else 3", "1:14 syntax", "write `==`"},
      {"check a = 1", "1:9 syntax", "write `==`"},
      {"let a = 1\n// it's a (note", "2:1 syntax", "starts with `#`"},
      {"let a = 1 // the rate", "1:11 syntax", "starts with `#`"},
      {"let a = if b 1 else 2", "1:14 syntax", "expected `then`"},
      {"let a = if b then 1", "1:20 syntax", "needs an `else`"},
      {"let a = b ? 1 : 2", "1:11 syntax", "if c then a else b"},
      {"let a = “Gaul”", "1:9 syntax", "curly"},
      {"let a = b < c <= d", "1:15 syntax", "a < b and b < c"},
      {"let a = b ?? c + d", "1:11 syntax", "(a ?? b) + c"},
      {"let a = b ?? c * d", "1:11 syntax", "(a ?? b) * c"},
      {"let a = 1 +", "1:12 syntax", "expected a value"},
      {"let a = b as", "1:13 syntax", "expected a type"},
      {"let a = 5 coin", "1:11 syntax", "5 as coin"},
      {"let a = 5%", "1:11 syntax", "0.05"},
      {"let a = f(x = 1)", "1:11 syntax", "name: value"},
      {"let a = 1\n-a -> b", "2:4 syntax", "starts with a minus"},
      {"let tax-rate = 1", "1:8 syntax", "with `_`"},
      {"let if = 1", "1:5 syntax", "reserved"},
      {"stat a = 1", "1:1 syntax", "did you mean `state`?"},
      {"a = 1", "1:1 syntax", "needs a keyword"},
      {"a += 1", "1:3 syntax", "~>"},
      {"node N\n{\n  in a\n}", "1:7 syntax", "on this line"},
      {"fn f(x) { let a = x }", "1:21 syntax", "result"},
      {"let a = match b { else => 1, c => 2 }", "1:30 syntax", "put `else` last"},
      {"let a = [1, x for x in xs]", "1:15 syntax", "beside others"},
      {"a ~> b init 1 init 2", "1:15 syntax", "twice"},
      {"in a: coin/(int)", "1:13 syntax", "only units"},
      {R"(use "a\q")", "1:7 syntax", "not an escape"},
      {R"(check a else "é {b +}")", "1:21 syntax", "expected a value"},
      {R"(check a else "a { b")", "1:17 syntax", "never closed"},
  });
}

TEST_CASE("malformed numbers") {
  const std::string text = GENERATE("1.", ".5", "1e", "1__0", "1_", "0x10", "1.2.3", "12abc", "1e999");
  check_slips({{"let a = " + text, "1:9 bad-number", text}});
}

TEST_CASE("a bracket or text that is left open is shown where it starts") {
  check_slips({
      {"let a = f(1, 2", "1:10 syntax", "`(` is never closed"},
      {"let a = f(b[1)", "1:12 syntax", "`[` is never closed"},
      {"let a = (1]", "1:11 syntax", "opened here"},
      {"let a = 1)", "1:10 syntax", "closes nothing"},
      {"}", "1:1 syntax", "closes nothing"},
      {"enum E { a, b", "1:8 syntax", "`{` is never closed"},
      {"node N {\n  in a\n  out b = a\n", "1:8 syntax", "`{` is never closed"},
      {"node N {\n  out a = {x: 1\n}", "2:11 syntax", "`{` is never closed"},
      {"node N {\n  (a -> b\n  c -> d\n}", "2:3 syntax", "`(` is never closed"},
      {"key ()", "1:6 syntax", "a name"},
      {"let a = f(\"abc)", "1:11 syntax", "text is never closed"},
      {"entity E from \"e.csv {\n  in a\n}", "1:15 syntax", "text is never closed"},
  });
}

TEST_CASE("each broken statement keeps its name and spares its neighbours") {
  const Parsed parsed("node N {\n  in a: 3\n  out b = 1 1; out c = 1 < 2 < 3\n}\na + -> b\nview e {}\nin d");
  CHECK(parsed.errors() == "2:9 syntax, 3:13 syntax, 5:5 syntax, 6:8 syntax, 3:30 syntax");
  CHECK(parsed.printed() ==
        "node N {\n  <broken a>\n  <broken b>\n  out c = <invalid>\n}\n<broken>\n<broken e>\nin d\n");
  CHECK_FALSE(parsed.program.incomplete);
}

TEST_CASE("a program is incomplete when a name may have been lost") {
  const std::string text = GENERATE("a = 1", "lett a = 1", "let tax rate = 1", "let a = 1 let b = 2", "use trade",
                                    "include P Q", "node N {\nin a\nlet b = 1", "use std.nothing");
  CHECK(Parsed(text).program.incomplete);
}

TEST_CASE("text that is not UTF-8 is refused") {
  CHECK(Parsed("in a\n# caf\xE9\n").errors() == "2:6 bad-encoding");
  CHECK(Parsed(std::string("in\0a", 4)).errors() == "1:3 bad-encoding");
  CHECK_THAT(Parsed("\xFF\xFEi").report(), Contains("UTF-16"));
}

TEST_CASE("text within the limits parses, and text past them gets one error") {
  struct Shape {
    std::string lead, before, middle, after;
    int most;
  };
  for (const Shape& shape : std::vector<Shape>{
           {"let a = ", "(", "1", ")", 199},
           {"let a = ", "f(1 for x in ", "1", ")", 199},
           {"let a = ", "{k: ", "1", "}", 199},
           {"", "node N {", "", "}", 200},
           {"exchange e() ", "{", "", "}", 200},
           {"exchange e() {", "if a {} else ", "{}", "", 199},
           {"exchange e() {", "for x in xs ", "{}", "", 199},
           {"in a: ", "[", "real", "]", 199},
           {"in a: real", "", "", "[G]", 200},
           {"let a = ", "", "1", " + 1", 999},
           {"let a = ", "", "1", " ^ 1", 999},
           {"let a = ", "-", "1", "", 999},
           {"let a = ", "", "b", ".c", 999},
           {"let a = ", "if b then 1 else ", "1", "", 999},
       }) {
    const auto text = [&shape](int n) {
      const std::string close = shape.lead.ends_with('{') ? "}" : "";
      return shape.lead + repeat(shape.before, n) + shape.middle + repeat(shape.after, n) + close;
    };
    INFO(text(2));
    CHECK_THAT(canonical(text(shape.most)), !Contains("error"));
    for (const int count : {shape.most + 1, 20'000}) {
      const Parsed parsed(text(count));
      REQUIRE(parsed.diagnostics.size() == 1);
      CHECK(parsed.diagnostics[0].code == Code::Limit);
    }
  }
  CHECK(Parsed("in a: (m^50)^3").errors() == "1:8 limit");
  CHECK(Parsed(std::string(parse::most_file_bytes + 1, '\n')).errors() == "1:1 limit");
  CHECK_THAT(Parsed(repeat("@\n", 1000)).errors(), EndsWith("100:1 syntax, 101:1 limit"));
}

TEST_CASE("a long file has no limit on its statements") {
  const Parsed parsed(repeat("a ~> b;", 100'000));
  CHECK(parsed.errors().empty());
  CHECK(parsed.program.statements.size() == 100'000);
}

constexpr std::string_view sample = R"(unit coin color "gold"
enum Good { grain, coal was peat }
record Name { first: text, family: text? }
curve c step { 0: 1, 2: -3.5e2 }
fn f(x: int (coin/ton)[Good], y = 2) { let z = x ^ y; z ?? 0 }
## A node.
node N {
  in a: [coin]
  out b = if sum(a) > 1
    then match k { K.a => 1, else => 2 } else solve p in 0..9: p >= 2
}
node n[g in Good] = N(a: {h: 1 for h in Good})
entity E from "é.csv" {
  link l: E? cascade = E["x"]
  many m: E.l
  fold s = 0 for x in m if not x.l?.b: s // 2 as coin ~> n.a init 0 after 2
}
check best(e for e in E by e.id) != none else "{n.b} and \n"
when can x(1) attempt x(2)
else attempt y() shuffled
private exchange x(n: int) {
  assert require n > 0 else "{n}"
  always move (n) from a.from to b.to
  let e = spawn E(l: none)
  if a { remove e } else if b { take(n) } else { try y() else { set a = 1 } }
  failure for e in E { emit Name(first: "a") }
}
scenario s { at 1 { let r = attempt x(1) is ok } }
test "t" { run 3; expect [1, 2] == a }
)";

std::string mutate(std::mt19937& random) {
  constexpr std::string_view marks = "(){}[]\"\n\n;,:=.#\\-/ ";
  std::string text(sample);
  for (auto edits = 1 + (random() % 4); edits > 0; --edits) {
    const std::size_t at = random() % text.size();
    const std::size_t length = 1 + (random() % 12);
    const std::size_t pick = random();
    const auto edit = random() % 3;
    if (edit == 0) text.erase(at, length);
    if (edit == 1) text.insert(at, 1, marks[pick % marks.size()]);
    if (edit == 2) text.insert(at, sample.substr(pick % sample.size(), length));
  }
  return text;
}

TEST_CASE("mutated text gets errors that lie within it, or prints as text that means the same") {
  REQUIRE(Parsed(std::string(sample)).errors().empty());
  std::mt19937 random(2);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    const std::string text = mutate(random);
    INFO(text);
    const Parsed parsed(text);
    const std::string printed = parsed.printed();
    if (parsed.diagnostics.empty()) {
      ++accepted;
      REQUIRE(Parsed(printed).printed() == printed);
      REQUIRE_FALSE(parsed.program.incomplete);
    }
    for (const Diagnostic& error : parsed.diagnostics) {
      REQUIRE((error.span.begin <= error.span.end && error.span.end <= text.size()));
    }
    REQUIRE(parsed.report().empty() == parsed.diagnostics.empty());
  }
  CHECK(accepted > 100);
}

}  // namespace
}  // namespace oikos::testing
