#include <catch2/catch.hpp>
#include <numeric>
#include <random>

#include "runtime/core/save_fit.h"
#include "tests/unit/runtime/saves/fixture.h"

namespace oikos::sim::fixture {
namespace {

using namespace std::string_literals;
using Catch::Contains;
using rt::saves::BadSave;
using rt::saves::Save;

/// Puts a right header and checksum around any body.
std::string seal(const std::string& body, char version = 1) {
  std::string bytes = "\x89OIKOS\r\n"s + version + "\0\0\0"s;
  const auto append = [&](std::uint64_t word) {
    for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(word >> shift);
  };
  append(body.size() + 28);
  bytes += body;
  append(rt::saves::checksum(bytes));
  return bytes;
}

std::string problem(const std::string& bytes) {
  const auto result = rt::saves::read(bytes);
  return std::holds_alternative<BadSave>(result) ? std::get<BadSave>(result).message : "none";
}

/// A small world, and its bytes as docs/saves.md says they must be.
struct Small {
  Model model{{{"Good wheat iron<ore"},
               {"Pop"},
               {{"stock", Kind::Real, "", {"Good"}},
                {.name = "Pop:name", .kind = Kind::Text, .key = true},
                {.name = "Pop:boss", .kind = Kind::Row, .target = "Pop", .optional = true},
                {"Pop:likes", Kind::Enum, "Good"},
                {"Pop:old", Kind::Bool}}}};
  Content content{{"stock.wheat", "1"},   {"stock.iron", "-2"},        {"Pop", "1 4 7"},  {"Pop.name", "Zoé Al"},
                  {"Pop.boss", "1 none"}, {"Pop.likes", "wheat iron"}, {"Pop.old", "0 1"}};
  std::string body =
      "\xAC\2\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF"                  // Tick 300, seed -2
      "\1\4Good\2\4iron\3ore\5wheat\0"                          // Enums
      "\2\0\0\3Pop\0\2\1\2\2"                                   // Tables and ids
      "\1\5stock\0\0\2"                                         // The world's one value
      "\1\1\0\0\1\0\0\0\0\0\0\0\0\xC0"                          //   .iron
      "\1\1\1\0\1\0\0\0\0\0\0\0\xF0\x3F"                        //   .wheat
      "\0"                                                      // No key
      "\4\4boss\0\0\1\0\5\1\1\1\1\0\1\0\0\0\0\0\0\0"            // Pop's four values
      "\5likes\0\0\1\0\4\0\1\0\1\0"                             //
      "\4name\0\0\1\0\3\1\0\0\0\0\0\1\0\0\0\2\4Zo\xC3\xA9\2Al"  //
      "\3old\0\0\1\0\2\1\0\0\1"                                 //
      "\3"s;                                                    // Its key

  [[nodiscard]] std::string problem_with(const std::string& from, const std::string& to) const {
    return problem(seal(std::string(body).replace(body.find(from), from.size(), to)));
  }
};

TEST_CASE("the checksum matches an independent implementation") {
  std::string bytes(100, '\0');
  std::iota(bytes.begin(), bytes.end(), '\0');
  CHECK(rt::saves::checksum(bytes.substr(0, 0)) == 0x15CAA809CF794190);
  CHECK(rt::saves::checksum(bytes.substr(0, 5)) == 0x6489BEE72AEC283E);
  CHECK(rt::saves::checksum(bytes.substr(0, 32)) == 0xE89A816DB1FA0C07);
  CHECK(rt::saves::checksum(bytes.substr(0, 100)) == 0x27E280151A24487D);
}

TEST_CASE_METHOD(Small, "a save has the documented bytes") {
  CHECK(model.save(content, 300, -2) == seal(body));
  const std::string bytes = seal(body);
  const Save save = std::get<Save>(rt::saves::read(bytes));
  CHECK(save.tick == 300);
  CHECK(save.seed == -2);
  CHECK(model.show(rt::saves::fit(model.descriptor(), save).input) == content);
}

TEST_CASE_METHOD(Small, "a damaged, foreign or newer save is refused") {
  const std::string bytes = seal(body);
  CHECK_THAT(problem(""), Contains("empty"));
  for (std::size_t size = 1; size < bytes.size(); ++size)
    REQUIRE_THAT(problem(bytes.substr(0, size)), Contains("truncated"));
  for (std::size_t size = 0; size < body.size(); ++size)
    REQUIRE_THAT(problem(seal(body.substr(0, size))), Contains("corrupt"));
  for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    std::string changed = bytes;
    changed[bit / 8] ^= static_cast<char>(1 << bit % 8);
    REQUIRE_THAT(problem(changed), Contains(bit < 64 ? "not an Oikos save" : "this save is ") && !Contains("newer"));
  }
  CHECK_THAT(problem(bytes + '\n'), Contains("corrupt"));
  CHECK(problem("tick,gold\n") == "this is not an Oikos save");
  CHECK(problem(seal("any", 3)) ==
        "this save is from a newer Oikos: it has format 3, and this one reads up to format 2");
}

TEST_CASE_METHOD(Small, "a right checksum does not excuse what it covers") {
  CHECK_THAT(problem_with("\xF0\x3F", "\xF0\x7F"), Contains("not finite"));
  CHECK_THAT(problem_with("Pop\0\2"s, "Pop\0\x80\x94\xEB\xDC\3"s), Contains("counts more than it holds"));
  CHECK_THAT(problem_with("Pop\0\2\1"s, "Pop\0\2"s + std::string(8, '\xFF') + '\x7F'), Contains("id is out of range"));
  CHECK_THAT(problem_with("\xAC", std::string(9, '\xFF')), Contains("does not end"));
  CHECK_THAT(problem_with("\5\1\1\1\1\0\1"s, "\5\1\1\1\1\0\2"s), Contains("points at no row"));
  CHECK_THAT(problem_with("\5\1\1\1\1\0\1"s, "\5\1\1\1\0\0\1"s), Contains("a none has a value"));
  CHECK_THAT(problem_with("\5\1\1\1\1\0\1"s, "\5\0\1\1\1\0\1"s), Contains("no entity"));
  CHECK_THAT(problem_with("\4\0\1\0\1"s, "\4\0\1\0\2"s), Contains("no key of its enum"));
  CHECK_THAT(problem_with("\2\1\0\0\1\3"s, "\2\1\0\0\2\3"s), Contains("bool"));
  CHECK_THAT(problem_with("\1\0\0\0\2\4Z"s, "\2\0\0\0\2\4Z"s), Contains("text is missing"));
  CHECK_THAT(problem_with("\5likes", "\4boss"), Contains("repeated"));
  for (const char* bad : {"Zo\xC3!", "Zoe\xC3", "Zo\xC0\x80", "Z\xED\xA0\x80", "\xF4\x90\x80\x80", "Zoe\x80"}) {
    CHECK_THAT(problem_with("Zo\xC3\xA9", bad), Contains("UTF-8"));
  }
  CHECK(problem_with("Zo\xC3\xA9", "\xF0\x9F\x8C\xBE") == "none");
  CHECK_THAT(problem(seal(body + '\0')), Contains("after the last"));
}

TEST_CASE_METHOD(Small, "whatever is accepted starts a world that saves again") {
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string changed = body;
    for (int edits = 1 + round % 3; edits > 0; --edits) {
      const auto byte = static_cast<char>(random() % 2 == 0 ? random() % 6 : random());
      changed.replace(random() % changed.size(), random() % 8 == 0 ? 0 : 1, random() % 8 == 0 ? 0 : 1, byte);
    }
    const std::string bytes = seal(changed);
    const auto result = rt::saves::read(bytes);
    if (!std::holds_alternative<Save>(result)) continue;
    const rt::saves::Fit fit = rt::saves::fit(model.descriptor(), std::get<Save>(result));
    if (!fit.losses.empty()) continue;
    ++accepted;
    rt::World world(model.descriptor(), {.loaded = true});
    model.start(world, fit.input);
    REQUIRE(problem(rt::saves::write(world)) == "none");
  }
  CHECK(accepted > 500);
}

Spec random_spec(std::mt19937& random) {
  Spec spec{{"Good grain coal a.b", "Class serf lord", "Wide"}, {"Pop", "Town"}};
  for (int key = 0; key < 257; ++key) spec.enums[2] += " k" + std::to_string(key);
  const auto pick = [&](const std::vector<std::string>& names) { return names[random() % names.size()]; };
  for (int index = 0; index < 12; ++index) {
    Field field{pick({"", "Pop:", "Town:"}) + 'f' + std::to_string(index), rt::saves::kinds[random() % 6]};
    field.target = field.kind == Kind::Row ? "Town" : pick({"Good", "Wide"});
    field.optional = random() % 3 == 0;
    if (field.kind != Kind::Row) {
      for (auto depth = random() % 3; depth > 0; --depth) field.shape.push_back(pick({"Good", "Class", ": y x"}));
      field.delay = random() % 4 == 0 ? 3 : 1;
    }
    spec.fields.push_back(field);
  }
  return spec;
}

Content random_content(const Model& model, std::mt19937& random) {
  const rt::Descriptor& about = model.descriptor();
  const std::vector<std::size_t> rows{1, random() % 5, 1 + random() % 5};
  Content content;
  for (const std::int32_t table : {1, 2}) {
    std::size_t id = 0;
    for (std::size_t row = 0; row <= rows[table]; ++row, ++id) {
      id += random() % 4 == 0 ? random() : 0;
      content[about.tables[table].name] += (row > 0 ? " " : "") + std::to_string(id);
    }
  }
  const std::map<Kind, std::vector<std::string>> samples{
      {Kind::Real, words("0 -0 0.1 5e-324 -1.7976931348623157e+308")},
      {Kind::Int, words("0 -1 9223372036854775807 -9223372036854775808")},
      {Kind::Bool, words("0 1")},
      {Kind::Text, words("Gaul Côte 日本 x")}};
  for (std::int32_t index = 0; index < about.values.count; ++index) {
    const rt::Value& value = about.values[index];
    const auto nones = random();
    for (std::int32_t at = 0; at < value.parts.count; ++at) {
      const rt::Part& part = value.parts[at];
      std::string& cells = content[model.name_of(index, at)];
      for (std::size_t row = 0; row < rows[value.table]; ++row) {
        cells += row > 0 ? " " : "";
        if (part.present.column >= 0 && (nones >> (row + part.turn + 1) & 1) != 0) {
          cells += "none";
        } else if (part.kind == Kind::Enum) {
          const rt::List<const char*> keys = about.enums[part.target].keys;
          cells += keys[static_cast<std::int32_t>(random() % keys.count)];
        } else if (part.kind == Kind::Row) {
          cells += std::to_string(random() % rows[2]);
        } else {
          cells += samples.at(part.kind)[random() % samples.at(part.kind).size()];
        }
      }
    }
  }
  return content;
}

Spec shuffled(Spec spec, std::mt19937& random) {
  const auto shuffle_rest = [&](std::string& text) {
    std::vector<std::string> names = words(text);
    std::shuffle(names.begin() + 1, names.end(), random);
    text.clear();
    for (const std::string& name : names) text += (text.empty() ? "" : " ") + name;
  };
  std::ranges::for_each(spec.enums, shuffle_rest);
  for (Field& field : spec.fields) std::ranges::for_each(field.shape, shuffle_rest);
  spec.enums.emplace_back("Unused a b");
  std::ranges::shuffle(spec.enums, random);
  std::ranges::shuffle(spec.entities, random);
  std::ranges::shuffle(spec.fields, random);
  return spec;
}

TEST_CASE("any world comes back whole, and order changes no byte") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Spec spec = random_spec(random);
    const Model model(spec);
    const Model reordered(shuffled(spec, random));
    const Content content = random_content(model, random);
    const std::string bytes = model.save(content);
    REQUIRE(reordered.save(content) == bytes);
    const rt::saves::Fit fit = rt::saves::fit(reordered.descriptor(), std::get<Save>(rt::saves::read(bytes)));
    REQUIRE(fit.losses.empty());
    REQUIRE(reordered.show(fit.input) == content);
  }
}

}  // namespace
}  // namespace oikos::sim::fixture
