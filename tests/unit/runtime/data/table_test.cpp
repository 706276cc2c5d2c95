// An entity's file.
#include <algorithm>
#include <catch2/catch.hpp>
#include <random>

#include "tests/unit/runtime/data/fixture.h"

namespace oikos::sim::fixture {
namespace {

using Catch::Contains;
using Catch::StartsWith;
using rt::Kind;
using namespace std::string_literals;

/// Field `a` of the file, with the optional real `b` if it has that column; or its errors.
std::string outcome(Kind kind, std::string_view file) {
  const Model model({{"a", kind}, {"b", Kind::Real, Need::Optional}});
  const std::string problems = errors(model, file);
  return problems == "no error" ? model.show(file) : problems;
}

std::string reals(std::string_view file) { return outcome(Kind::Real, file); }
std::string ints(std::string_view file) { return outcome(Kind::Int, file); }
std::string texts(std::string_view file) { return outcome(Kind::Text, file); }

TEST_CASE("a spreadsheet's file gives the clean file's rows") {
  const std::string rows = "North|Gaul|100|1.5|2|\nCoast|Côte d'Or, Upper|40|0|10|\nSouth|Gaul|1200|3|_|\n";
  CHECK(territories().show("name,nation,people,stock.grain,stock.coal\nNorth,Gaul,100,1.5,2\n"
                           "Coast,\"Côte d'Or, Upper\",40,0,10\nSouth,Gaul,1200,3,\n") == rows);
  CHECK(territories().show("\xEF\xBB\xBFTerritories of 1836;;;;;\r\n;;;;;\r\n"
                           "Nation;Name;People;Stock.Coal;Stock (grain);Notes\r\nGaul;North;100;2;1,5;\"cold; wet\"\r\n"
                           "Côte d'Or, Upper;Coast;40;10;0;\r\n;;;;;\r\nGaul; South ;1.200;;3;\r\n;;;;;\r\n") == rows);
}

TEST_CASE("a statistical download has rows of details, years for headers and trailing commas") {
  const Model model({{.name = "name", .kind = Kind::Text, .header = "Country Name"},
                     {.name = "people", .kind = Kind::Int, .need = Need::Optional, .header = "2016"}});
  CHECK(model.show("\"Source\",\"Survey\",\n\n\"Updated\",\"2016\",\n\n\"Country Name\",\"2015\",\"2016\",\n"
                   "\"Gaul, Rep.\",\"1.5\",\"7\",\n\"Thule\",\"\",\"\",\n") == "Gaul, Rep.|7|\nThule|_|\n");
}

TEST_CASE("any dialect gives the same rows") {
  std::mt19937 random(3);
  const auto pick = [&random](const std::vector<std::string>& choices) { return choices[random() % choices.size()]; };
  const Model model({{"name", Kind::Text}, {"head_count", Kind::Int}, {"rate"}});
  for (int round = 0; round < 500; ++round) {
    const std::string separator = pick({",", ";", "\t"});
    const std::string mark = pick({".", ","});
    const std::string group = pick({"", " ", "'", "\u00A0", mark == "." ? "," : "."});
    const bool quote_all = random() % 2 == 0;
    const std::string padding = pick({"", " "});
    const std::string line_end = pick({"", separator}) + pick({"\n", "\r\n", "\r", "\r\r\n"});
    const std::size_t turn = random() % 4;
    std::string file = pick({"", "\xEF\xBB\xBF"}) + pick({"", "sep=" + separator + "\n"}) +
                       pick({"", "Name\n", "Rates, 1836; \"final\"\n\n", "# rate,1\n"});
    const auto write = [&](std::vector<std::string> cells) {
      std::rotate(cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(turn), cells.end());
      for (std::size_t column = 0; column < cells.size(); ++column) {
        std::string escaped;
        for (const char byte : cells[column]) escaped.append(byte == '"' ? 2 : 1, byte);
        const bool quoted = quote_all || escaped.find_first_of("\"\n" + separator) != std::string::npos;
        file += (column > 0 ? separator : "") + padding + (quoted ? '"' + escaped + '"' : escaped) + padding;
      }
      file += line_end + pick({"", "", line_end, separator + separator + line_end});
    };

    write({pick({"name", "NAME"}), pick({"head_count", "Head Count"}), "rate", "notes"});
    std::string expected;
    for (int row = 0; row < 4; ++row) {
      const std::string name = pick({"Gaul", "rate", "a,b;c\td", "5\" nail", "two\nlines", "Ωμέγα", "12"});
      const std::string thousands = std::to_string(1 + (random() % 999));
      const std::string units = std::to_string(100 + (random() % 900));
      const std::string rate = std::to_string(random() % 50);
      write({name, thousands + group + units, rate + mark + "25", pick({"", "name", "1,5", "a; b"})});
      expected += name + "|" + thousands + units + "|" + rate + ".25|\n";
    }
    INFO(file);
    REQUIRE(model.show(file) == expected);
  }
}

TEST_CASE("encodings") {
  CHECK(texts("\xFF\xFE"
              "a\0\n\0\xE9\0/\0\x3D\xD8\x00\xDE"s) == "é/😀|\n");
  CHECK(texts("\xFE\xFF\0a\0\n\0\xE9"s) == "é|\n");
  CHECK_THAT(texts("\xFF\xFE"
                   "a\0\n"s),
             Contains("UTF-16"));
  CHECK_THAT(texts("\xFF\xFE"
                   "a\0\n\0\x3D\xD8"
                   "a\0"s),
             Contains("UTF-16"));
  CHECK_THAT(texts("a\nC\xF4te\n"), StartsWith("2:2 this file is not UTF-8") && Contains("CSV UTF-8"));
  CHECK_THAT(texts("PK\3\4\0"s), Contains("workbook"));
  CHECK(texts(" \n,,\n") == "0:0 this file is empty\n");
}

TEST_CASE("the column, then the file, settles a decimal mark") {
  CHECK(reals("a;b\n1,200;\n2,5;\n") == "1.2|_|\n2.5|_|\n");
  CHECK(reals("a;b\n1,200;\n2.5;\n") == "1200|_|\n2.5|_|\n");
  CHECK(reals("a;b\n1,200;0,5\n1,000,000;\n") == "1200|0.5|\n1000000|_|\n");
  CHECK(reals("a;b\n1.200;0,5\n") == "1200|0.5|\n");
  CHECK(reals("a,b\n\"1,200\",0.5\n") == "1200|0.5|\n");
  CHECK(reals("a;unused\n1.200;0,5\n") == "1200|\n");
  CHECK(reals("a\n1.125\n") == "1.125|\n");
  CHECK(reals("a\n\"1,200\"\n40\n") == "1200|\n40|\n");
  CHECK(reals("a\n1,5\n2\n") == "1.5|\n2|\n");
  CHECK(ints("a\n\"1,234\"\n") == "1234|\n");
  CHECK(ints("a;\n1.234;\n") == "1234|\n");
}

TEST_CASE("a number that nothing settles is refused") {
  CHECK(reals("a,b\n\"1,200\",\n") ==
        "2:2 `1,200` in `a` is ambiguous "
        "(write `1200` if the mark separates thousands, or `1,2000` if it starts decimals)\n");
  for (const char* file : {"a;b\n1,200;3\n", "a;b\n1.200;3\n40;3\n", "a\tb\n1.200\t3\n", "a;section\n1.200;1.1\n",
                           "a,list\n1.125,\"1,2\"\n", "a\n1,200\n"}) {
    CHECK_THAT(reals(file), Contains("is ambiguous"));
  }
  CHECK_THAT(ints("a;b\n1,200;3\n"), Contains("is ambiguous"));
  CHECK_THAT(reals("a;b\n2.5;\n1,20;\n"), StartsWith("3:1 `1,20` in `a` does not have the decimal mark"));
}

TEST_CASE("a bad cell names its place and its field") {
  CHECK_THAT(errors(territories(), "name,nation,people\r\n\"Nörth\nMarch\",Gaul,1\r\nSüd,Gaul,#N/A\r\n"),
             StartsWith("4:10 `#N/A` in `people` is not a number"));
  CHECK(reals("a,b\n,1\n") == "2:1 this cell is blank, but `a` needs a value\n");
  CHECK(reals("a\n\"\"\n") == "2:2 this cell is blank, but `a` needs a value\n");
  CHECK(reals("a\n1e999\n") == "2:1 `1e999` in `a` is out of the range of a real\n");
  CHECK(ints("a\n1.500\n") == "2:1 `1.500` in `a` is not a whole number\n");
  CHECK(ints("a\n1e19\n") == "2:1 `1e19` in `a` is out of the range of an int\n");
  CHECK_THAT(outcome(Kind::Bool, "a\nmaybe\n"), StartsWith("2:1 `maybe` in `a` is not a bool"));
  CHECK(outcome(Kind::Enum, "a\ngrian\n") == "2:1 `grian` in `a` is not a key of the enum (did you mean `grain`?)\n");
  CHECK_THAT(outcome(Kind::Enum, "a\nsilk\n"), Contains("the keys are `grain`, `coal`, `iron_ore`"));
}

TEST_CASE("ten errors are shown, and then their count") {
  std::string file = "a\n";
  for (int row = 0; row < 25; ++row) file += "x\n";
  const std::string shown = reals(file);
  CHECK(std::ranges::count(shown, '\n') == 11);
  CHECK_THAT(shown, Contains("11:1 `x`") && Contains("this file has 25 errors, of which 10 are shown"));
}

TEST_CASE("each kind of cell") {
  CHECK(outcome(Kind::Bool, "a\nTRUE\nno\n") == "1|\n0|\n");
  CHECK(outcome(Kind::Enum, "a\ncoal\nIron Ore\n") == "1|\n2|\n");
  CHECK(texts("a\n007\n\"x\r\ny \"\"z\"\"\"\n") == "007|\nx\ny \"z\"|\n");
  CHECK(reals("a,b\n12.5%,none\n\u22123,\n") == "0.125|<none>|\n-3|_|\n");
  CHECK_THAT(reals("a\nnone\n"), Contains("is not a number"));
  CHECK(reals("a,b\n").empty());
}

TEST_CASE("a link is given as its target's key is shown") {
  const auto link_to = [](TableId target) { return Model({{.name = "to", .kind = Kind::Row, .target = target}}); };
  CHECK(link_to(KeyedByText).show("to\n1.0\nGaul\nGaul\n") == "1.0|\nGaul|\nGaul|\n");
  CHECK(link_to(KeyedByInt).show("to\n\"1,836\"\n7.0\n") == "1836|\n7|\n");
  CHECK(link_to(KeyedByEnum).show("to\nIron Ore\n2\n") == "iron_ore|\n2|\n");
  CHECK(link_to(Keyless).show("to\n3.0\n") == "3|\n");
  CHECK(link_to(Keyless).read("id,note\n0,x\n1,y\n", Keyless).rows == 2);
  CHECK_THAT(errors(link_to(Keyless), "id,note\n1,x\n2,y\n", Keyless), StartsWith("2:1 this row's id is 0"));
}

TEST_CASE("a row whose cells may have shifted is refused") {
  CHECK_THAT(reals("a,b\n1,200,3\n"), StartsWith("2:7 `3` lies past the table's last column"));
  CHECK_THAT(reals("a,b,\n1,200,3\n"), StartsWith("2:7 `3` lies past"));
  CHECK_THAT(reals("a,b\n5,\n1,200,\n"), StartsWith("3:1 this row has more cells than the others, so `1,200`"));
  CHECK(reals("a,b\n5,1,\n1,200,\n") == "5|1|\n1|200|\n");
  CHECK_THAT(texts("a,b\nx,1\nSource: census\n"), StartsWith("3:1 this row ends after 1 of the table's 2 columns"));
  CHECK(texts("a,notes\nx\n") == "x|\n");
  CHECK_THAT(texts("a,b\n\"x,1\ny,2\n"), StartsWith("2:1 this quote is not closed"));
  CHECK_THAT(texts("a,b\n\"x,1\n\"y\",2\n"), StartsWith("2:1 this quote is not closed"));
  CHECK_THAT(texts("a,\"b\nx,1\n"), StartsWith("1:3 this quote is not closed"));
  CHECK_THAT(texts("```csv\na\nx\n```\n"), StartsWith("4:1 this is a Markdown code fence"));
  CHECK_THAT(texts("sep=x\na\n"), StartsWith("1:1 the separator must be"));
}

TEST_CASE("a row of totals is not a row") {
  CHECK_THAT(texts("a;b\nx;1,5\ny;2\nTotal;3,5\n"), StartsWith("4:1 this row holds the totals"));
  CHECK(texts("a,b\nShell,1\nTotal,5\n") == "Shell|1|\nTotal|5|\n");
}

TEST_CASE("a column that seems meant for a missing field is an error") {
  const auto with = [](const std::string& columns) { return errors(territories(), "name,nation,people," + columns); };
  CHECK_THAT(with("stock.grian"), StartsWith("1:20 the column `stock.grian`") && Contains("mean `stock.grain`?"));
  for (const char* columns : {"stok.coal", "stock_graim", "coal", "stock.coal (tons)"}) {
    CHECK_THAT(with(columns), Contains("did you mean"));
  }
  CHECK_THAT(with("stock"), Contains("`stock` has several parts"));
  CHECK_THAT(with("People"), StartsWith("1:20 there are two columns for `people`"));
  for (const char* columns : {"notes,notes", "stock.wool", "peoples", "stock.grain,stock.grian", "stock.coal,stock"}) {
    CHECK(with(columns) == "no error");
  }
  CHECK(errors(territories(), "name,nation\n") ==
        "1:1 there is no column `people`, and `people` has no start value (the columns are `name`, `nation`)\n");
  CHECK_THAT(errors(Model({{"people", Kind::Real, Need::HasStart, {""}, "Population"}}), "people\n1\n"),
             Contains("did you mean `Population`?"));
}

TEST_CASE("headers") {
  CHECK(Model({{"k"}, {"K"}}).show("K,k\n1,2\n") == "2|1|\n");
  CHECK(Model({{.name = "a", .header = "x"}, {.name = "b", .header = "x"}}).show("x\n1\n") == "1|1|\n");
  CHECK(reals(",a\n0,5\n") == "5|\n");
  CHECK_THAT(errors(territories(), "North,Gaul,100\nSouth,Gaul,5\n"), StartsWith("1:1 this row should be the header"));

  const Model model(
      {{"from", Kind::Text}, {"grain", Kind::Real, Need::HasStart}, {"coal", Kind::Real, Need::HasStart}});
  CHECK(model.show("from,buys,sells\nx,grain,coal\n") == "x|\n");
}

TEST_CASE("cells that a world refused are found in their file") {
  using Cause = rt::BadCell::Cause;
  const Model model = territories();
  const TableFile file{Subject, "t.csv", "Title\n\nname,nation,people\nNorth,Gual,1\n\nNorth,Gaul,2\n"};
  const rt::Input input{model.read(file.bytes), model.read("name\nThule\nGaul\n", KeyedByText)};
  std::vector<rt::BadCell> cells{{Cause::UnknownTarget, Subject, 1, 0, 0}, {Cause::DuplicateKey, Subject, 0, 0, 1, 0}};

  const std::vector<Message> messages = explain_cells(model.descriptor(), file, cells, input);
  CHECK(brief(messages) ==
        "4:7 `Gual` in `nation` names no row of `Nation` (did you mean `Gaul`?)\n"
        "6:1 `North` in `name` is already the key of another row\n");
  CHECK(messages[1].excerpts.at(0).file == "t.csv");
  CHECK(messages[1].excerpts.at(1).line == 4);

  cells.resize(30, {Cause::Missing, Subject, 2, 0, 0});
  CHECK_THAT(brief(explain_cells(model.descriptor(), file, cells, input)),
             Contains("`people` needs a value") && Contains("has 30 errors"));
}

TEST_CASE("a damaged file gives rows or errors, and nothing else") {
  std::mt19937 random(4);
  const std::string_view alphabet = "\",;\t\r\n .%#e01\xC3";
  const Model model = territories();
  for (int round = 0; round < 3000; ++round) {
    std::string file = "Title\n\nname,nation,people,stock.coal\n\"a\",b,\"1,200\",2.5\nTotal,d,1200,\n";
    for (int edit = 0; edit <= round % 6; ++edit) {
      file.replace(random() % file.size(), random() % 3, 1, alphabet[random() % alphabet.size()]);
    }
    INFO(file);
    try {
      const rt::TableInput input = model.read(file);
      for (const rt::InputColumn& column : input.columns) REQUIRE(std::ssize(column.cells) == input.rows);
    } catch (const Failure& failure) {
      REQUIRE_THAT(render(failure.messages.at(0), false), StartsWith("t.csv:"));
    }
  }
}

}  // namespace
}  // namespace oikos::sim::fixture
