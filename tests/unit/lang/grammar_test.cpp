// What well-formed text means.
#include <catch2/catch.hpp>

#include "tests/unit/lang/parsed.h"

namespace oikos::testing {
namespace {

void check_all(const std::string& lead, const Examples& examples) {
  for (const auto& [text, meaning] : examples) CHECK(canonical(lead + text) == lead + meaning);
}

TEST_CASE("operators bind as the reference says") {
  check_all("let v = ", {
                            {"a or b and not c == d", "(a or (b and (not (c == d))))"},
                            {"a < b ?? c", "(a < (b ?? c))"},
                            {"a ?? b ?? c", "(a ?? (b ?? c))"},
                            {"a + b ?? (c + d)", "((a + b) ?? (c + d))"},
                            {"a ?? -1 as coin", "(a ?? ((-1) as coin))"},
                            {"a - b - c * d // e % f", "((a - b) - (((c * d) // e) % f))"},
                            {"a * b as coin / c", "((a * (b as coin)) / c)"},
                            {"-a ^ b ^ c", "(-(a ^ (b ^ c)))"},
                            {"2 ^ -a * 3", "((2 ^ (-a)) * 3)"},
                            {"-a.b[c, 1]?.d", "(-a.b[c, 1]?.d)"},
                            {"(a < b) == c", "((a < b) == c)"},
                            {"1 + if a then b else c + 2", "(1 + (if a then b else (c + 2)))"},
                            {"if a then 1 else if b then 2 else 3", "(if a then 1 else (if b then 2 else 3))"},
                        });
}

TEST_CASE("every form of expression parses") {
  check_all(
      "let v = ",
      {
          {"[2_000, 0.50, 1e-9, 1E3, true, false, none, self,]", "[2000, 0.5, 1e-09, 1000.0, true, false, none, self]"},
          {R"("Côte \"d\" # {\\\n")", R"("Côte \"d\" # \{\\\n")"},
          {R"(f("{", "}"))", R"(f("\{", "}"))"},
          {R"("a{f("b{c + 1}", {k: 2})}d")", R"("a{f("b{(c + 1)}", {k: 2})}d")"},
          {"f(1, rate: 2)", "f(1, rate: 2)"},
          {"top(3, x for x in xs if c for i in 1..n by x.w)", "top(3, [x for x in xs if c for i in 1..n by x.w])"},
          {"quantile(x for x in xs, 0.5)", "quantile([x for x in xs], 0.5)"},
          {"[x for x in xs]", "[x for x in xs]"},
          {"{a: 1, b: {}}", "{a: 1, b: {}}"},
          {"{g: g + 1 for g in Good}", "{g: (g + 1) for g in Good}"},
          {"match k { K.a => if c then 1 else 2, else => 3 }", "(match k {K.a => (if c then 1 else 2), else => 3})"},
          {"solve p: int coin in 0..1.5: p >= 1", "(solve p: int coin in 0..1.5: (p >= 1))"},
          {"fold s = 0 for x in xs if c: s + x", "(fold s = 0 for x in xs if c: (s + x))"},
          {"größe * α", "(größe * α)"},
      });
}

TEST_CASE("a number is whole only without a point or exponent, and if it fits") {
  const auto whole = [](const std::string& text) {
    return std::get<ast::Number>(Parsed("let v = " + text).statement<ast::ValueDecl>(0).value->node).whole;
  };
  CHECK(whole("9_223_372_036_854_775_807") == INT64_MAX);
  CHECK_FALSE(whole("9223372036854775808"));
  CHECK_FALSE(whole("1.0"));
  CHECK_FALSE(whole("1e3"));
}

TEST_CASE("types and units") {
  check_all("in v: ", {
                          {"int", "int"},
                          {"1/person", "(person^-1)"},
                          {"int (coin/ton)", "int (coin*ton^-1)"},
                          {"coin/(ton/day)^2*m^-3", "(coin*ton^-2*day^2*m^-3)"},
                          {"[(int coin)[Good]?]", "[int coin[Good]?]"},
                          {"int column \"A\"", "int column \"A\""},
                          {"int column", "int column"},
                      });

  const Parsed parsed("in v: real[Class][Good]");
  const auto& outer = std::get<ast::BundleType>(parsed.statement<ast::ValueDecl>(0).type->node);
  CHECK(outer.keys.text == "Class");
  CHECK(std::get<ast::BundleType>(outer.element->node).keys.text == "Good");
}

TEST_CASE("every form of statement parses") {
  for (const std::string text : {
           R"(unit coin color "goldenrod")",
           "enum Good {coal, steel was iron}",
           R"(enum Good from "goods.csv")",
           "record Name {first: text, family: text? = none}",
           "fn net(income: coin, rate = 0.2) = income",
           "fn f(x) {let a: int = x; let b = a; b}",
           "curve c step {0: 10, 10: (-2)}",
           R"(curve oil from "oil.csv")",
           R"(param weight: ton[Good] from "goods.csv")",
           R"(link owner was lord: Person cascade column "Owner" = Person[0])",
           "many towns: Town.nation",
           "graph G {\n  in a\n  node N {\n    out b = 1\n  }\n}",
           "node works[s in Sector] = Industry(labour: staff[s])",
           "a -> n.x",
           "a ~> n.x init 0 after 5",
           "entity A was B from \"a.csv\" {\n  key name: text\n}",
           "entity A rows n {\n}",
           R"(check a else "{Land["Gaul"].size} is \{ not {(b + 1)}")",
           "conserve a",
           "test \"it works\" {\n  run 3\n  expect a\n}",
       }) {
    CHECK(canonical(text) == text);
  }
}

TEST_CASE("a statement goes on over lines only where the reference says") {
  check_all("", {
                    {"let a = 1 +\n\n  # why\n  2", "let a = (1 + 2)"},
                    {"let a:\n int =\n 1", "let a: int = 1"},
                    {"let a = 1\n - 2\n // b\n or c", "let a = ((1 - (2 // b)) or c)"},
                    {"let a = if b\n then 1\n else\n 2", "let a = (if b then 1 else 2)"},
                    {"let a = f(\nx for x\nin xs\n)[\n1\n]", "let a = f([x for x in xs])[1]"},
                    {"let a = match b {\nK.a\n=> {\nx: 1\n}\n}", "let a = (match b {K.a => {x: 1}})"},
                    {"let a = b\n as coin as\n ton", "let a = ((b as coin) as ton)"},
                    {"a\n ~> b\nc ->\n d", "a ~> b\nc -> d"},
                    {"let a = b\n(-c) -> d", "let a = b\n(-c) -> d"},
                    {"let a = b\n[c] -> d\n{e: 1} -> d", "let a = b\n[c] -> d\n{e: 1} -> d"},
                    {"link a: B?\nin c: int\nd -> e", "link a: B?\nin c: int\nd -> e"},
                    {"a ~> b\ninit + 1 ~> init", "a ~> b\n(init + 1) ~> init"},
                    {"enum E {\n a\n b,\n c\n}", "enum E {a, b, c}"},
                    {"fn f() {\n let a = 1\n\n (a)\n}", "fn f() {let a = 1; a}"},
                    {";in a;; in b;", "in a\nin b"},
                    {"\xEF\xBB\xBFin a # one\r\nin b\rin c", "in a\nin b\nin c"},
                });
}

TEST_CASE("every keyword that is not reserved is a legal name") {
  const std::string word = GENERATE("state", "unit", "from", "class", "solve", "fold", "by", "as", "init", "after",
                                    "run", "let", "out", "key", "node", "check", "test", "use", "int", "was", "rows",
                                    "step", "when", "part", "view", "can", "set", "private", "return", "column");
  for (const auto& [text, meaning] : Examples{
           {"state @ = @\n@ + 1 ~> @", "state @ = @\n(@ + 1) ~> @"},
           {"in @\n@ ~> @.@ init @ after @", "in @\n@ ~> @.@ init @ after @"},
           {"@ - 1 -> a; @[1] -> a; @(1) -> a; @ as b -> a", "(@ - 1) -> a\n@[1] -> a\n@(1) -> a\n(@ as b) -> a"},
           {"let a = best(@ for @ in @ by @)", "let a = best([@ for @ in @ by @])"},
           {"let a = solve @ in @..@: fold @ = @ for @ in @: @",
            "let a = (solve @ in @..@: (fold @ = @ for @ in @: @))"},
           {"fn @(@) { let @ = {@: f(@: @)}; @ }", "fn @(@) {let @ = {@: f(@: @)}; @}"},
           {"enum @ { @ was @ }; entity @ rows @ {}", "enum @ {@ was @}\nentity @ rows @ {\n}"},
       }) {
    CHECK(canonical(with_word(text, word)) == with_word(meaning, word));
  }
}

TEST_CASE("a keyword stays one before a bracket or a minus") {
  CHECK(canonical("check (a) > 1; invariant -a < 0") == "check (a > 1)\ninvariant ((-a) < 0)");
}

TEST_CASE("spans and documentation") {
  const Parsed parsed("## First.\n# aside\n##  Second.\nlet a = (b + c) * -d ## trailing\n####\nin e");
  CHECK(parsed.program.statements.at(0).doc == "First.\nSecond.");
  CHECK(parsed.program.statements.at(1).doc.empty());
  CHECK(parsed.sources.text(parsed.program.statements[0].span) == "let a = (b + c) * -d");

  const ast::Expr& value = *parsed.statement<ast::ValueDecl>(0).value;
  const auto& product = std::get<ast::Binary>(value.node);
  CHECK(parsed.sources.text(value.span) == "(b + c) * -d");
  CHECK(parsed.sources.text(product.left->span) == "b + c");
  CHECK(parsed.sources.text(product.op_span) == "*");
  CHECK(parsed.sources.text(product.right->span) == "-d");
}

}  // namespace
}  // namespace oikos::testing
