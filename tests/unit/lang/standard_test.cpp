// The standard library is checked, and joins the model, only where the model uses it.
#include <catch2/catch.hpp>
#include <iterator>

#include "lang/check/check.h"
#include "lang/parse/parse.h"
#include "tests/unit/lang/parsed.h"

namespace oikos::testing {
namespace {

using Catch::Contains;

constexpr const char* shop = R"(
record Sale { good: Good }
fn worth(good: Good) = price[good]
node Till { out total = takings }
exchange cancel(order: Order) { remove order }
exchange sell(good: Good) { add 1 to sold; emit Sale(good) }
part Seller { state worth = 2; out shown = worth; attempt sell(Good.grain) }
)";

/// A model with `shop` as a standard module.
struct WithShop : Parsed {
  explicit WithShop(std::string text) : Parsed(std::move(text)), model(check_with_shop()) {}

  model::Model check_with_shop() {
    ast::Program library = parse_file(sources, sources.add("std/shop.oik", shop, true), diagnostics);
    std::ranges::move(library.statements, std::back_inserter(program.statements));
    return check(program, sources, diagnostics);
  }

  model::Model model;
};

TEST_CASE("what a model never uses of the standard library costs it nothing") {
  const WithShop unused("out a = 1");
  CHECK(unused.report().empty());
  CHECK(unused.model.values.size() == 1);
  CHECK(unused.model.exchange_names.empty());
  CHECK(unused.model.changes.empty());
}

TEST_CASE("a standard part reads the model's names, and brings in the exchanges that it attempts") {
  const WithShop used("enum Good { grain }\nstate sold = 0\nexchange rest() { }\ninclude Seller\nout mine = worth");
  CHECK(used.report().empty());
  REQUIRE(used.model.exchange_names.size() == 2);
  CHECK(used.model.exchange_names[used.model.exchanges[used.model.rules[0].exchanges[0]].name].name == "sell");
  CHECK(used.model.changes.removed.empty());
}

TEST_CASE("a name that the standard library needs is missed once it is used") {
  CHECK_THAT(WithShop("node till = Till()").report(), Contains("`takings`") && Contains("the model to declare"));
}

}  // namespace
}  // namespace oikos::testing
