#include <catch2/catch.hpp>

#include "tests/unit/runtime/saves/fixture.h"

namespace oikos::sim::fixture {
namespace {

using Catch::Contains;
using Catch::StartsWith;
using Drops = std::vector<std::string>;

/// A save, to load into other models.
class Old {
 public:
  Old(const Spec& spec, const Content& content) : path_(folder_.put("old.save", Model(spec).save(content))) {}

  [[nodiscard]] Content load(const Spec& spec, const Drops& drops = {}) const {
    const Model model(spec);
    return model.show(load_world(model.descriptor(), path_, drops).input);
  }

  [[nodiscard]] std::string refusal(const Spec& spec, const Drops& drops = {}) const {
    return failure_of([&] { return load(spec, drops); });
  }

 private:
  Folder folder_;
  std::string path_;
};

Spec world(const std::vector<Field>& fields) { return {{"Good wheat iron", "Class serf lord"}, {}, fields}; }
Spec pops(const std::vector<Field>& fields) { return {{"Good wheat iron"}, {"Pop"}, fields}; }

TEST_CASE("renamed things carry over, and new ones are not given") {
  const Old old(
      pops({{"Pop:stock", Kind::Real, "", {"Good"}}, {"Pop:likes", Kind::Enum, "Good"}, {"king", Kind::Row, "Pop"}}),
      {{"Pop", "3 4"}, {"Pop.stock.wheat", "5"}, {"Pop.stock.iron", "7"}, {"Pop.likes", "iron"}, {"king", "0"}});
  const Content expected{
      {"Folk", "3 4"}, {"Folk.store.wheat", "5"}, {"Folk.store.steel", "7"}, {"Folk.likes", "steel"}, {"king", "0"}};
  for (const std::string type : {"Good", "Ware"}) {
    CHECK(old.load({{type + " coal steel<iron wheat"},
                    {"Town", "Folk<Pop"},
                    {{"Folk:age"},
                     {"Folk:likes", Kind::Enum, type},
                     {"Folk:store<stock", Kind::Real, "", {type}},
                     {.name = "king", .kind = Kind::Row, .target = "Folk", .optional = true, .role = Role::Param}}}) ==
          expected);
  }
}

TEST_CASE("a current name wins over a was, and what is ambiguous is refused") {
  const Old old(world({{"a"}, {"b"}}), {{"a", "1"}, {"b", "2"}});
  CHECK(old.load(world({{"a"}, {"b"}, {"c<a"}})) == Content{{"a", "1"}, {"b", "2"}});
  CHECK_THAT(old.refusal(world({{"b<a"}})), Contains("`--drop a`"));
  CHECK(old.load(world({{"b<a"}}), {"a"}) == Content{{"b", "2"}});

  const Spec swap = world({{"a<b"}, {"b<a"}});
  const Spec chain = world({{"b<a"}, {"c<b"}});
  CHECK_THAT(old.refusal(swap), Contains("two places") && Contains("`--drop a --drop b`"));
  CHECK_THAT(old.refusal(chain), Contains("two places") && Contains("`--drop b`"));
  CHECK(old.load(chain, {"b"}) == Content{{"b", "1"}});
  CHECK_THAT(old.refusal(world({{"b"}, {"c<a"}, {"d<a"}})), Contains("two places") && Contains("`--drop a`"));

  // Such models still load their own saves.
  CHECK(Old(swap, {{"a", "1"}, {"b", "2"}}).load(swap) == Content{{"a", "1"}, {"b", "2"}});
  CHECK(Old(chain, {{"b", "1"}, {"c", "2"}}).load(chain) == Content{{"b", "1"}, {"c", "2"}});

  const Field likes{"likes", Kind::Enum, "Good"};
  CHECK_THAT(Old(world({likes}), {{"likes", "iron"}}).refusal({{"Good wheat<iron iron<wheat"}, {}, {likes}}),
             Contains("two places") && Contains("`--drop Good.iron`"));
  CHECK_THAT(Old({{}, {"A", "B"}}, {{"A", "0"}, {"B", "0"}}).refusal({{}, {"A<B", "B<A"}}), Contains("two places"));
}

TEST_CASE("an int widens where it is exact, and an optional narrows where it is present") {
  const Spec ints = pops({{.name = "Pop:n", .kind = Kind::Int, .optional = true}});
  const Spec reals = pops({{"Pop:n"}});
  CHECK(Old(ints, {{"Pop", "0 1 2"}, {"Pop.n", "-3 9007199254740994"}}).load(reals).at("Pop.n") ==
        "-3 9007199254740994");
  for (const std::string unfit : {"9007199254740993", "9223372036854775807", "none"}) {
    const Old old(ints, {{"Pop", "0 1 2"}, {"Pop.n", unfit + " 4"}});
    CHECK_THAT(old.refusal(reals), Contains(unfit) && Contains("`--drop Pop.n`"));
    CHECK(old.load(reals, {"Pop.n"}).at("Pop.n") == "_ 4");
  }
}

TEST_CASE("all losses are listed with their flags") {
  const Old old({{"Good wheat silk it's"},
                 {"Pop", "Town"},
                 {{"gold"},
                  {"Pop:money"},
                  {"Pop:stock", Kind::Real, "", {"Good"}},
                  {"Pop:name", Kind::Text, "", {": first family"}},
                  {"Pop:home", Kind::Row, "Town"},
                  {.name = "smog.level~", .role = Role::Memory},
                  {.name = "attempts of buy", .kind = Kind::Int, .role = Role::Tally}}},
                {{"Pop", "0 1"},
                 {"Town", "0 1"},
                 {"gold", "1"},
                 {"Pop.money", "2"},
                 {"Pop.stock.wheat", "3"},
                 {"Pop.stock.silk", "4"},
                 {"Pop.stock.it's", "5"},
                 {"Pop.name.first", "Ada"},
                 {"Pop.name.family", "King"},
                 {"Pop.home", "0"},
                 {"smog.level~", "6"},
                 {"attempts of buy", "7"}});
  const Spec now = pops({{"Pop:money", Kind::Int},
                         {"Pop:stock", Kind::Real, "", {"Good"}},
                         {"Pop:name", Kind::Text, "", {": first"}},
                         {"Pop:home", Kind::Row, "Pop"}});
  CHECK_THAT(old.refusal(now),
             StartsWith("1 loading this save would lose data:\n"
                        "the save has `gold`, and the model does not\n"
                        "the save has a delayed edge into `smog.level`, and the model does not\n"
                        "`Pop.home` is a link to `Town` in the save, and a link to `Pop` in the model\n"
                        "`Pop.money` is a real in the save, and an int in the model\n"
                        "the save has `Pop.name.family`, and the model does not\n"
                        "the save has `Good.it's` in `Pop.stock`, and the model does not\n"
                        "the save has `Good.silk` in `Pop.stock`, and the model does not\n"
                        "the save has the entity `Town`, and the model does not "
                        "(to discard it, add `--drop gold --drop smog.level --drop Pop.home --drop Pop.money "
                        "--drop Pop.name.family --drop 'Good.it'\\''s' --drop Good.silk --drop Town`"));
  const Content kept{{"Pop", "0 1"}, {"Pop.stock.wheat", "3"}, {"Pop.name.first", "Ada"}};
  CHECK(old.load(now, words("gold smog.level Pop.home Pop.money Pop.name.family Good.it's Good.silk Town")) == kept);
  CHECK(old.load(now, words("gold smog Pop Town")) == kept);
  CHECK_THAT(old.refusal(now, words("smog Pop Town")), Contains("add `--drop gold`"));
  CHECK(old.refusal(now, {"Pop.mony"}) == "2 the save has no `Pop.mony` to drop (did you mean `Pop.money`?)");
  CHECK_THAT(old.refusal(now, {"Po"}), StartsWith("2 "));
  CHECK_THAT(old.refusal(now, {""}), StartsWith("2 "));
}

TEST_CASE("a change of shape or delay is refused") {
  const Old old(world({{"x", Kind::Real, "", {"Good"}}}), {{"x.wheat", "1"}, {"x.iron", "2"}});
  const std::map<std::string, std::vector<std::string>> shapes{
      {"a single value", {}}, {"a bundle over `Class`", {"Class"}}, {"a record", {": wheat iron"}}};
  for (const auto& [name, shape] : shapes) {
    const Spec now = world({{"x", Kind::Real, "", shape}});
    CHECK_THAT(old.refusal(now), Contains("`x` is a bundle over `Good` in the save, and " + name + " in the model"));
    CHECK(old.load(now, {"x"}).empty());
  }
  CHECK_THAT(old.refusal(world({{"x", Kind::Real, "", {"Good", "Class"}}})), Contains("`--drop x`"));

  Field memory{.name = "mail.post~", .kind = Kind::Enum, .target = "Good", .delay = 2, .role = Role::Memory};
  const Old delayed(world({memory}), {{"mail.post~@0", "wheat"}, {"mail.post~@1", "iron"}, {"mail.post~@2", "wheat"}});
  CHECK(delayed.load({{"Good wheat"}, {}, {memory}}, {"Good.iron"}) ==
        Content{{"mail.post~@0", "_"}, {"mail.post~@1", "_"}, {"mail.post~@2", "_"}});
  memory.delay = 5;
  CHECK_THAT(delayed.refusal(world({memory})),
             Contains("a delay of 2 ticks in the save, and a delay of 5 ticks") && Contains("`--drop mail.post`"));
}

TEST_CASE("an enum's key is lost only where a row holds it") {
  const Field likes{"Pop:likes", Kind::Enum, "Good"};
  const Spec now{{"Good wheat"}, {"Pop"}, {likes}};
  CHECK(Old(pops({likes}), {{"Pop", "0 1"}, {"Pop.likes", "wheat"}}).load(now).at("Pop.likes") == "wheat");
  const Old old(pops({likes}), {{"Pop", "0 1 2"}, {"Pop.likes", "iron wheat"}});
  CHECK_THAT(old.refusal(now), Contains("`--drop Good.iron`"));
  CHECK(old.load(now, {"Good.iron"}).at("Pop.likes") == "_ wheat");
}

TEST_CASE("a conserve keeps its first value only while the state is all there") {
  const Field first{.name = "conserve gold", .role = Role::Tally};
  const Field count{.name = "attempts of buy", .kind = Kind::Int, .role = Role::Tally};
  Content content{{"gold", "1"}, {"conserve gold", "2"}, {"attempts of buy", "3"}};
  const Old old(world({{"gold"}, first, first, count}), content);
  CHECK(old.load(world({{"gold"}, first, count})) == content);
  CHECK(old.load(world({{"gold"}})) == Content{{"gold", "1"}});
  content.erase("conserve gold");
  CHECK(old.load(world({{"gold"}, {"silver"}, first, count})) == content);
}

TEST_CASE("new cells come from the entity's file") {
  const Field name{.name = "Pop:name", .kind = Kind::Text, .key = true};
  const Field stock{.name = "Pop:stock", .shape = {"Good"}, .optional = true};
  const Field motto{"Pop:motto", Kind::Text};
  const Old old({{"Good wheat"}, {"Pop"}, {name, stock}},
                {{"Pop", "0 2 5 6"}, {"Pop.name", "Ada Cy Eve"}, {"Pop.stock.wheat", "1 none 3"}});
  Spec now = pops({name, stock, motto, {"Pop:ally", Kind::Row, "Pop"}});
  now.files["Pop"] = "name,stock.wheat,stock.iron,motto,ally\nCy,9,10,Hi,Bob\nBob,9,20,Ho,Ada\nAda,9,30,Ha,Cy\n";
  CHECK(old.load(now) == Content{{"Pop", "0 2 5 6"},
                                 {"Pop.name", "Ada Cy Eve"},
                                 {"Pop.stock.wheat", "1 none 3"},
                                 {"Pop.stock.iron", "30 none _"},
                                 {"Pop.motto", "Ha Hi _"},
                                 {"Pop.ally", "1 _ _"}});

  now.fields[2].required = true;
  CHECK_THAT(
      old.refusal(now),
      StartsWith(
          "1 `Pop.motto` has no start value, and neither the save nor `rows.csv` has one for the row with id 5"));
  now.files["Pop"] += "Cy,1,1,Hu,Ada\n";
  CHECK_THAT(old.refusal(now), Contains("already the key of another row"));
  now.files.clear();
  CHECK_THAT(old.refusal(now), StartsWith("1 `Pop.motto` has no start value, and the save has none"));

  const Old keyless(pops({}), {{"Pop", "0 2 5 6"}});
  CHECK(keyless.load({{}, {"Pop"}, {motto}, {{"Pop", "motto\nHa\nHo\nHi\n"}}}).at("Pop.motto") == "Ha Hi _");
  const Spec linked{{},
                    {"Pop", "Town"},
                    {{"Pop:ally", Kind::Row, "Pop"}, {"Pop:home", Kind::Row, "Town"}},
                    {{"Pop", "ally,home\n2,7\n0,8\n1,9\n"}}};
  CHECK(keyless.load(linked) == Content{{"Pop", "0 2 5 6"}, {"Pop.ally", "1 _ _"}, {"Pop.home", "7 9 _"}});
  CHECK(keyless.load({{}, {"Pop"}, {}, {{"Pop", "\xFF is never read"}}}).size() == 1);
}

}  // namespace
}  // namespace oikos::sim::fixture
