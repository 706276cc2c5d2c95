// Text, spelling, messages and single values.
#include <algorithm>
#include <bit>
#include <catch2/catch.hpp>
#include <charconv>
#include <cmath>
#include <limits>
#include <random>

#include "runtime/sim/data/message.h"
#include "runtime/sim/data/number.h"
#include "runtime/sim/data/scalar.h"
#include "runtime/sim/data/text.h"

namespace oikos::sim {
namespace {

std::optional<double> real_of(std::string_view text, Mark mark) {
  const std::optional<Number> number = Number::read(text, mark);
  return number ? number->real() : std::nullopt;
}

/// The textbook's full table, for the banded one to agree with.
std::size_t full_edit_distance(const std::u32string& a, const std::u32string& b) {
  std::vector table(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      table[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      table[i][j] =
          std::min({table[i - 1][j] + 1, table[i][j - 1] + 1, table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        table[i][j] = std::min(table[i][j], table[i - 2][j - 2] + 1);
      }
    }
  }
  return table.back().back();
}

TEST_CASE("a real on the command line has a decimal point") {
  CHECK(parse_real("0.5") == 0.5);
  CHECK(parse_real(" -1e-9 ") == -1e-9);
  CHECK(parse_real("+.5") == 0.5);
  CHECK(parse_real("2_000_000") == 2e6);
  CHECK(parse_real("1.200") == 1.2);
  CHECK(parse_real("12.5%") == 0.125);
  CHECK(parse_real("1.1%") == 0.011);  // Not 1.1 / 100, which is the next double.
  CHECK(parse_real("5e-324") == std::numeric_limits<double>::denorm_min());
  CHECK(parse_real("0e999999999999999999999") == 0.0);
  for (const char* text : {"", "-", ".", "1,5", "1,200", "inf", "nan", "1e999", "1e-999", "1e", "0x10", "1_", "_1",
                           "1__0", "1 2", "--1", "1.2.3", "5%%", "1e99999999999999999999999"}) {
    INFO(text);
    CHECK_FALSE(parse_real(text));
  }
}

TEST_CASE("ints are exact") {
  CHECK(parse_int("9007199254740993") == 9007199254740993);
  CHECK(parse_int("9223372036854775807") == std::numeric_limits<std::int64_t>::max());
  CHECK(parse_int("-9223372036854775808") == std::numeric_limits<std::int64_t>::min());
  CHECK(parse_int("12.0") == 12);
  CHECK(parse_int("1.25e3") == 1250);
  CHECK(parse_int("300%") == 3);
  CHECK(parse_int("-0") == 0);
  CHECK(parse_int("007") == 7);
  for (const char* text : {"9223372036854775808", "1e19", "1e999999999999", "1.5", "1.00000000000000000001", "5%"}) {
    INFO(text);
    CHECK_FALSE(parse_int(text));
  }
}

TEST_CASE("bools") {
  for (const char* text : {"true", "TRUE", "Yes", "1"}) CHECK(parse_bool(text) == true);
  for (const char* text : {"false", "False", "NO", "0"}) CHECK(parse_bool(text) == false);
  for (const char* text : {"", "2", "t", "maybe"}) CHECK_FALSE(parse_bool(text).has_value());
}

TEST_CASE("every double and int reads back from its shortest form") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 3000; ++round) {
    const std::uint64_t bits = random();
    const auto integer = static_cast<std::int64_t>(bits) >> (round % 64);
    REQUIRE(parse_int(std::to_string(integer)) == integer);
    const auto real = std::bit_cast<double>(bits);
    if (!std::isfinite(real)) continue;
    std::array<char, 32> text{};
    REQUIRE(parse_real({text.data(), std::to_chars(text.begin(), text.end(), real).ptr}) == real);
  }
}

TEST_CASE("a number's spelling may show its decimal mark") {
  for (const char* text : {"12", "1 200", "1e3"}) CHECK(mark_of(text) == Mark::None);
  for (const char* text : {"1.5", "0.125", "1234.567", "1,200.5", "1,200,000", "1.200e3", "1 200.500"}) {
    CHECK(mark_of(text) == Mark::Point);
  }
  for (const char* text : {"1,5", "0,125", "1.200,5", "1.200.000", "1,2000"}) CHECK(mark_of(text) == Mark::Comma);
  for (const char* text : {"1,200", "-999.000", "1,200 %"}) CHECK(mark_of(text) == Mark::Either);
}

TEST_CASE("thousands come in whole groups with one separator") {
  for (const char* text : {"1,234,567.5", "1 234 567.5", "1'234'567.5", "1’234’567.5", "12,34,567.5"}) {
    CHECK(real_of(text, Mark::Point) == 1234567.5);
  }
  CHECK(real_of("\u22121.234,5", Mark::Comma) == -1234.5);
  CHECK(real_of("1\u202F234,5\u00A0%", Mark::Comma) == 12.345);
  for (const char* text : {"1,20", "1,2000", "1234,567", "0,123", "1,234 567", "1,234,56", "1,234,56,789", "12 34"}) {
    INFO(text);
    CHECK_FALSE(real_of(text, Mark::Point));
  }
  for (const char* text : {"1.2.2024", "01.02.03", "5,", "12:30"}) CHECK_FALSE(is_number(text));
}

TEST_CASE("text is UTF-8 in every locale") {
  CHECK(trim("\u00A0 é \t\u3000") == "é");
  CHECK(loose_name("Tax Rate") == loose_name("tax_rate"));
  CHECK(lower_case("ÉŁЖΣ") == U"éłжσ");
  CHECK(count_characters("aé中😀") == 4);
  CHECK(find_bad_byte("aé中😀") == std::string_view::npos);
  for (const char* text : {"a\xE9", "a\xC0\x80", "a\xED\xA0\x80", "a\xF4\x90\x80\x80"}) CHECK(find_bad_byte(text) == 1);
  CHECK(quote("a\x1b[0m\n\xFF") == "`a\\x1B[0m\\n\\xFF`");
  CHECK(quote(std::string(100, 'x')) == "`" + std::string(60, 'x') + "...`");
}

TEST_CASE("the banded edit distance is the full one, up to its limit") {
  std::mt19937 random(2);
  const auto word = [&random] {
    std::u32string letters(random() % 9, U'a');
    for (char32_t& letter : letters) letter += random() % 3;
    return letters;
  };
  for (std::size_t round = 0; round < 2000; ++round) {
    const std::u32string a = word();
    const std::u32string b = word();
    const std::size_t limit = round % 5;
    REQUIRE(edit_distance(a, b, limit) == std::min(full_edit_distance(a, b), limit + 1));
  }
}

TEST_CASE("only a close name is suggested") {
  const std::vector<std::string> names{"grain", "coal", "x"};
  CHECK(closest_name("Grian", names) == "grain");
  CHECK_FALSE(closest_name("silk", names));
  CHECK_FALSE(closest_name("y", names));
}

TEST_CASE("a message shows its places, labels and hint") {
  const Message message{.text = "bad cell",
                        .excerpts = {{"t.csv", 3, 4, 2, "中é,xy"}, {"t.csv", 1, 1, 4, "name", "see here"}},
                        .hint = "mend it"};
  CHECK(render(message, false) ==
        "t.csv:3:4: error: bad cell\n"
        "   3 | 中é,xy\n"
        "     |     ^^\n"
        "   1 | name\n"
        "     | ---- see here\n"
        "  hint: mend it\n");
}

}  // namespace
}  // namespace oikos::sim
