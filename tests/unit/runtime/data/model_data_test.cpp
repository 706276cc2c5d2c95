// The files of enums, bundles and curves.
#include "runtime/sim/data/model_data.h"

#include <unistd.h>

#include <catch2/catch.hpp>
#include <fstream>

#include "tests/unit/runtime/data/fixture.h"

namespace oikos::sim::fixture {
namespace {

using Catch::Contains;
using Catch::StartsWith;
using Keys = std::vector<std::string>;
using Points = std::vector<std::pair<double, double>>;
using Data = std::vector<std::vector<std::optional<Datum>>>;

class GoodsFile {
 public:
  explicit GoodsFile(std::string_view bytes) {
    std::filesystem::create_directory(folder_);
    std::ofstream(path(), std::ios::binary) << bytes;
  }
  ~GoodsFile() { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::filesystem::path path() const { return folder_ / "goods.csv"; }

 private:
  std::filesystem::path folder_ = std::filesystem::temp_directory_path() / ("oikos-data-" + std::to_string(getpid()));
};

Keys keys(std::string_view bytes) { return read_enum_keys(GoodsFile(bytes).path()); }
Points points(std::string_view bytes) { return read_curve_points(GoodsFile(bytes).path()); }

Data bundle(std::string_view bytes, const std::vector<WantedColumn>& columns = {{"weight", rt::Kind::Real}}) {
  return read_bundle(GoodsFile(bytes).path(), Keys{"grain", "iron_ore"}, columns);
}

std::string refusal(auto read, std::string_view bytes) {
  return errors_of([&] { return read(bytes); });
}

TEST_CASE("an enum's keys are below a header that is found by its shape") {
  const char* file = GENERATE("item\ngrain\ncoal", "item\ngrain\n\ncoal\n", "good\n\ngrain\ncoal\n",
                              "Goods, 1836\n\nGood\ngrain\ncoal\n", "# From the census\nitem\ngrain\ncoal\n",
                              "Wares;\n;\nitem;weight\ngrain;1,5\ncoal;2,5\n", "Wares\nitem,class\ngrain,a\ncoal,b\n",
                              "Source,Census\nUpdated,May\n\nitem,weight\ngrain,1\ncoal,2\n",
                              "Wares,\n,\nitem,notes\ngrain,\ncoal,\n", ",weight\ngrain,1\ncoal,2\n",
                              ",item,2016\n,grain,1\n,coal,2\n", "Details,Values\ngood,weight\ngrain,1\ncoal,2\n");
  INFO(file);
  CHECK(keys(file) == Keys{"grain", "coal"});
}

TEST_CASE("an enum never loses a key to doubt about its header") {
  CHECK_THAT(refusal(keys, "Wares\n\ngrain\ncoal\n"), StartsWith("1:1 cannot tell whether this row is a title"));
  CHECK_THAT(refusal(keys, "grain,1\ncoal,2\n"), StartsWith("1:1 this row should be the header"));
  CHECK_THAT(refusal(keys, "item\ngrain\n\ncoal,x\nsilk\n"), StartsWith("4:6 `x` lies past"));
  CHECK_THAT(refusal(keys, "item,notes\ngrain,a,b\ncoal,c,d\n"), StartsWith("2:9 `b` lies past"));
}

TEST_CASE("an enum has at least one key, and each once") {
  CHECK(refusal(keys, "good\n") == "1:1 there are no keys below this header\n");
  CHECK(refusal(keys, "# good\n") == "0:0 this file has only comments\n");
  CHECK(refusal(keys, "good,weight\ngrain,1\n,2\nGrain,3\n") ==
        "3:1 this cell is blank, but the key needs a value\n4:1 the key `Grain` has a row already\n");
  CHECK_THAT(errors_of([] { return read_enum_keys("no/such.csv"); }), Contains("cannot read this file"));
}

TEST_CASE("a curve's header is optional") {
  const char* file = GENERATE("0,1.5\n10,-2", "x,y\n0,1.5\n10,-2\n", "0;1,5\n10;-2,0\n", "Oil\n0\t1.5\n10\t-2\n",
                              "Source,Census\n\nyear,price,notes\n\n0,150%,low\n10,-2,\n", ",x,y\n,0,1.5\n,10,-2\n");
  INFO(file);
  CHECK(points(file) == Points{{0, 1.5}, {10, -2}});
}

TEST_CASE("a curve is two columns of numbers, in rising order") {
  CHECK_THAT(refusal(points, "0,#N/A\n1,2\n"), StartsWith("1:3 `#N/A` in the curve's y is not a number"));
  CHECK_THAT(refusal(points, "x,y\nzero,ten\n1,2\n"), StartsWith("2:1 `zero` in the curve's x"));
  CHECK_THAT(refusal(points, "1,2\n1,3\n"), StartsWith("2:1 the curve's x must rise, but `1` follows `1`"));
  CHECK_THAT(refusal(points, "x,low,high\n1,2,3\n"), StartsWith("2:5 a curve has two columns of numbers"));
  CHECK_THAT(refusal(points, "x\n1\n"), StartsWith("2:1 this row ends after 1"));
  CHECK_THAT(refusal(points, "x,y\n"), Contains("this file has none"));
}

TEST_CASE("a bundle's rows are found by key") {
  const std::vector<WantedColumn> columns{{"weight", rt::Kind::Real},
                                          {"count", rt::Kind::Int, {}, false},
                                          {"class", rt::Kind::Enum, {"food", "ore"}},
                                          {"label", rt::Kind::Text},
                                          {"absent", rt::Kind::Bool, {}, false}};
  CHECK(bundle("Good;Label;Class;Count;Weight\nIron Ore;Ore;ore;1.200;4,5\ngrain;Corn;food;;1\n", columns) ==
        Data{{1.0, 4.5},
             {std::nullopt, std::int64_t{1200}},
             {std::int64_t{0}, std::int64_t{1}},
             {"Corn", "Ore"},
             {std::nullopt, std::nullopt}});
  CHECK(bundle("good,weight\niron_ore,2\n", {{"weight", rt::Kind::Real, {}, false}}) == Data{{std::nullopt, 2.0}});
}

TEST_CASE("a bundle has one row for each key") {
  const auto weights = [](std::string_view bytes) { return bundle(bytes); };
  CHECK(refusal(weights, "good,weight\ngrain,1\n") ==
        "0:0 there is no row for `iron_ore`, but `weight` needs a value\n");
  CHECK(refusal(weights, "good,weight\ngrian,1\niron_ore,\niron_ore,2\n") ==
        "2:1 `grian` in the first column is not a key of the enum (did you mean `grain`?)\n"
        "3:10 this cell is blank, but `weight` needs a value\n"
        "4:1 the key `iron_ore` has a row already\n");
  CHECK_THAT(refusal(weights, "good,wieght\ngrain,1\n"), StartsWith("1:6 the column `wieght` is not used"));
}

}  // namespace
}  // namespace oikos::sim::fixture
