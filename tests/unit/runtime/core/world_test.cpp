#include "runtime/core/world.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <map>
#include <random>
#include <set>
#include <string>

#include "runtime/core/hasher.h"
#include "runtime/core/state_hash.h"
#include "tests/unit/runtime/core/realm.h"

namespace oikos::rt::realm {
namespace {

using Integers = std::vector<std::int64_t>;
using Names = std::vector<std::string>;

InputColumn cells_for(ValueId value, const std::vector<Cell>& cells) {
  return {value, 0, std::vector(cells.size(), Given::Value), cells};
}

InputColumn texts_for(ValueId value, const Names& texts) {
  InputColumn column{value};
  for (const std::string& text : texts) {
    column.given.push_back(text.empty() ? Given::No : Given::Value);
    column.cells.push_back({column.texts.add(text)});
  }
  return column;
}

TableInput nations(const Names& names = {"Rome", "Gaul"}) {
  return {Nation, std::ssize(names), {texts_for(Name, names), cells_for(Wealth, std::vector(names.size(), Cell{}))}};
}

TableInput towns(const Names& links) { return {Town, std::ssize(links), {texts_for(NationLink, links)}}; }

TableInput params(const std::map<ValueId, std::int64_t>& values) {
  TableInput input{Earth, 1};
  for (const auto& [value, number] : values) input.columns.push_back(cells_for(value, {{number}}));
  return input;
}

/// By id, with -1 for none.
Integers read(const World& world, ValueId id) {
  const Value& value = world.model().values[id];
  Integers all;
  for (std::int64_t row = 0; row < world.rows(value.table); ++row) {
    all.push_back(world.reader(value.parts[0])[row].value_or(Cell{-1}).integer);
  }
  return all;
}

Refusal refusal_of(const Input& input, const Settings& settings = {}) {
  Realm realm;
  const std::optional<Refusal> refusal = World(realm.descriptor(), settings).start(input);
  REQUIRE(refusal);
  return *refusal;
}

std::uint64_t hash_of(Realm& realm, const Input& input, std::int64_t ticks = 2, const Settings& settings = {}) {
  World world(realm.descriptor(), settings);
  REQUIRE_FALSE(world.start(input));
  world.run(ticks);
  return state_hash(world);
}

TEST_CASE("a world starts, ticks and regroups") {
  Realm realm;
  World world(realm.descriptor(), {.seed = 9, .threads = 4});
  REQUIRE_FALSE(world.start({nations()}));
  CHECK(world.seed() == 9);
  CHECK(read(world, Gaul) == Integers{1});
  CHECK(read(world, Money) == Integers{0, 1, 2, 3, 4, 5});
  CHECK(read(world, Ally) == Integers{0, 1, -1, 0, 1, -1});

  world.run(1);
  CHECK(read(world, Purse) == Integers{0 + 3, 1 + 4, 2 + 5});
  CHECK(read(world, Roll) == Integers{14, 25});
  world.run(1);
  CHECK(read(world, Roll) == Integers{36, 14});
  CHECK(read(world, Money) == Integers{20, 21, 22, 23, 24, 25});
  CHECK(world.tick() == 2);
  CHECK(world.faults().count == 0);
  CHECK(world.threads_started() == 0);
}

TEST_CASE("clustered rows lie in order of their parent's slot, then of id") {
  Realm realm;
  World world(realm.descriptor());
  REQUIRE_FALSE(world.start({nations()}));
  // Town 1 is Rome's and comes first. The others are Gaul's.
  const PartReader money = world.reader(realm.parts[Money][0]);
  CHECK(Integers(money.value.as<std::int64_t>(), money.value.as<std::int64_t>() + 6) == Integers{1, 4, 0, 3, 2, 5});
}

TEST_CASE("columns are aligned, padded with zeros and spread over the cache") {
  const std::int64_t count = GENERATE(0, 1, 8, 504, 4096, 4097);
  Realm realm;
  realm.columns[column_of(Money)].keys = 16;
  Storage storage(realm.descriptor(), 1 << 30);
  REQUIRE(storage.allocate(Person, count));
  CHECK(storage.rows(Blocks) == (count == 4097 ? 2 : std::min<std::int64_t>(count, 1)));
  CHECK(storage.cells()[rows_cell(Person)].integer == count);
  const std::int64_t stride = storage.cells()[rows_cell(Person) + 1].integer;
  CHECK(stride >= count + max_lanes);
  const std::int64_t* money = ints(storage.cells(), Money);
  CHECK(std::count(money, money + 16 * stride, 0) == 16 * stride);

  std::set<std::uintptr_t> lines;
  for (std::int32_t key = 0; key < 16; ++key) {
    const auto address = reinterpret_cast<std::uintptr_t>(storage.strip({column_of(Money), key}).data);
    CHECK(address % 64 == 0);
    lines.insert(address % 4096);
  }
  CHECK(lines.size() == 16);
}

TEST_CASE("a column of the world takes its second buffer's cells") {
  Realm realm;
  Storage storage(realm.descriptor(), 0);
  storage.strip({given_of(Price), 1}).set(0, {7});
  storage.swap(present_of(Price), given_of(Price));
  CHECK(storage.strip({present_of(Price), 1}).get(0).integer == 7);
}

TEST_CASE("the start frees its own columns") {
  Realm realm;
  World world(realm.descriptor());
  REQUIRE_FALSE(world.start({nations()}));
  Part part = realm.parts[Money][0];
  part.value = part.given;
  CHECK(world.reader(part).value.data == nullptr);
}

TEST_CASE("a link is given by key, or by id unless keys are numbers") {
  Realm realm;
  World world(realm.descriptor());
  SECTION("texts") {
    REQUIRE_FALSE(world.start({nations(), towns({"Rome", "1", ""})}));
    CHECK(read(world, NationLink) == Integers{0, 1, 1});
    CHECK(world.keys().find_key(Nation, "1") == -1);
    CHECK(world.keys().find_key_or_id(Nation, "2") == -1);
    CHECK(world.keys().find_key_or_id(Nation, "-1") == -1);
  }
  SECTION("texts that are numbers") {
    REQUIRE_FALSE(world.start({nations({"1", "Gaul"}), towns({"1", "Gaul", "1"})}));
    CHECK(read(world, NationLink) == Integers{0, 1, 0});
    CHECK(world.keys().find_key_or_id(Nation, "0") == -1);
  }
  SECTION("ints and enums") {
    const bool is_enum = GENERATE(false, true);
    realm.parts[Name][0].kind = is_enum ? Kind::Enum : Kind::Int;
    realm.parts[Name][0].target = 0;
    TableInput input = nations();
    input.columns[0] = cells_for(Name, {{1}, {0}});
    REQUIRE_FALSE(world.start({input, is_enum ? towns({"coal", "grain", "1"}) : towns({"1", "0", "0"})}));
    CHECK(read(world, NationLink) == Integers{0, 1, 1});
    CHECK(world.keys().name_of(Nation, 0) == (is_enum ? "coal" : "1"));
    CHECK(read(world, Gaul) == Integers{0});
  }
}

TEST_CASE("bad cells refuse the start") {
  const auto check = [](const Input& input, BadCell::Cause cause, ValueId value, std::int64_t row, std::int64_t other) {
    const Refusal refusal = refusal_of(input);
    REQUIRE(refusal.cells.size() == 1);
    const BadCell& cell = refusal.cells[0];
    CHECK((cell.cause == cause && cell.value == value && cell.row == row && cell.other_row == other));
  };
  check({nations({"Rome", "Gaul", "Rome"})}, BadCell::Cause::DuplicateKey, Name, 2, 0);
  check({nations({"Rome", ""})}, BadCell::Cause::Missing, Name, 1, -1);
  check({{Nation, 2, {texts_for(Name, {"a", "b"})}}}, BadCell::Cause::Missing, Wealth, 0, -1);
  check({nations(), towns({"Rome", "Gual", "Gaul"})}, BadCell::Cause::UnknownTarget, NationLink, 1, -1);
}

TEST_CASE("a table's size has limits") {
  CHECK(refusal_of({nations(), params({{People, -1}})}).cause == Refusal::Cause::RowCount);
  CHECK(refusal_of({nations(), params({{People, max_rows + 1}})}).cause == Refusal::Cause::RowCount);
  // A person has 19 bytes of state, and needs 29 more for handles, groups, second buffers and being moved.
  const Refusal refusal = refusal_of({nations(), params({{People, 100'000}})}, {.memory_limit = 4'700'000});
  CHECK((refusal.cause == Refusal::Cause::Memory && refusal.table == Person && refusal.rows == 100'000));
}

TEST_CASE("an error refuses the start, even when it leaves links into an empty table") {
  const std::int64_t count = GENERATE(0, 2);
  Realm realm;
  World world(realm.descriptor());
  const std::optional<Refusal> refusal = world.start({nations(), params({{Towns, count}})});
  REQUIRE((refusal && refusal->cause == Refusal::Cause::Error));
  CHECK(world.faults().first_error->row == count);
}

TEST_CASE("a fault at the start keeps its row and values through clustering") {
  Realm realm;
  realm.before_cluster(each_row<check_person>, Person);
  realm.columns[column_of(Excess)].lifetime = Lifetime::Start;
  World world(realm.descriptor());
  REQUIRE_FALSE(world.start({nations(), params({{Cap, 4}})}));
  CHECK(world.faults().count == 2);
  CHECK(world.faults().first->row == 4);
  CHECK(world.faults().first->shown.at(0).cell->integer == 4);
}

TEST_CASE("a run ends with its first faulty tick, whose first fault has the lowest id") {
  Realm realm;
  World world(realm.descriptor());
  REQUIRE_FALSE(world.start({nations(), params({{Cap, 23}})}));
  world.run(100);
  CHECK(world.tick() == 3);
  CHECK(world.faults().count == 3);
  const Fault& first = *world.faults().first;
  CHECK((first.tick == 2 && first.row == 3 && first.shown.at(0).cell->integer == 23));
}

TEST_CASE("a lower guard comes before a lower id") {
  Faults faults;
  faults.add({.guard = 2, .row = 0, .error = true});
  faults.add({.guard = 1, .row = 9});
  faults.add({.guard = 1, .row = 10});
  CHECK((faults.count == 3 && faults.first->row == 9 && faults.first_error->guard == 2));
}

TEST_CASE("watching keeps only the faults that are wanted, and changes no state") {
  Realm realm;
  World world(realm.descriptor());
  REQUIRE_FALSE(world.start({nations()}));
  const std::uint64_t before = state_hash(world);
  world.watch([](const Guard& guard, std::int64_t row) { return guard.value == Ratio && row == 1; });
  CHECK((world.faults().count == 1 && world.faults().first->row == 1));
  CHECK(state_hash(world) == before);
  world.run(1);
  CHECK(world.faults().count == 0);
}

TEST_CASE("the hash follows the state and not its layout") {
  Realm realm;
  const std::uint64_t hash = hash_of(realm, {nations()});
  const std::set others{hash,
                        hash_of(realm, {nations()}, 3),
                        hash_of(realm, {nations()}, 2, {.seed = 1}),
                        hash_of(realm, {nations({"Roma", "Gaul"})}),
                        hash_of(realm, {nations(), params({{Cap, 0}})}, 0),
                        hash_of(realm, {nations()}, 0),
                        hash_of(realm, {nations(), params({{Staple, 1}})}),
                        hash_of(realm, {nations(), towns({"Gaul", "Gaul", "Rome"})})};
  CHECK(others.size() == 8);

  SECTION("slots") { realm.tables[Town].home = -1; }
  SECTION("the order of declarations") { std::swap(realm.values[Tax], realm.values[Treasury]); }
  SECTION("the numbers of texts") { realm.texts.push_back("unused"); }
  SECTION("the width of elements") { realm.columns[column_of(Name)].element = Element::U8; }
  CHECK(hash_of(realm, {nations()}) == hash);
}

TEST_CASE("texts are interned") {
  std::mt19937 random(1);
  Texts texts({});
  std::map<std::string, std::int32_t> reference;
  for (const int count : {0, 1, 15, 16, 17, 3000}) {
    TextList list;
    std::vector<std::int32_t> numbers;
    for (int turn = 0; turn < count; ++turn) {
      const std::string text = std::string(random() % 12, 'x') + std::to_string(random() % 100);
      list.add(text);
      numbers.push_back(reference.try_emplace(text, reference.size()).first->second);
    }
    REQUIRE(texts.intern_all(list) == numbers);
    list.add("y");
    numbers.push_back(-1);
    REQUIRE(texts.find_all(list) == numbers);
  }
  CHECK(texts.find("y") == -1);
}

TEST_CASE("texts whose hashes begin alike are told apart") {
  std::map<std::uint32_t, std::string> by_tag;
  TextList pair;
  for (int number = 0; pair.size() == 0; ++number) {
    const std::string text = std::to_string(number);
    const auto [earlier, fresh] = by_tag.try_emplace(Hasher().add(text).value(), text);
    if (fresh) continue;
    pair.add(earlier->second);
    pair.add(text);
  }
  TextList first;
  first.add(pair[0]);
  Texts texts({});
  texts.intern_all(first);
  CHECK(texts.find_all(pair) == std::vector{0, -1});
  CHECK(texts.intern_all(pair) == std::vector{0, 1});
  CHECK(texts.find_all(pair) == std::vector{0, 1});
}

TEST_CASE("groups, faults and the hash are the same on any number of threads", "[pool]") {
  std::mt19937 random(2);
  for (int round = 0; round < 12; ++round) {
    const std::int64_t people = 100 + random() % 3000;
    const std::int64_t cap = 20 + random() % people;
    Integers purses(3);
    Integers rolls(2);
    for (std::int64_t id = 0; id < people; ++id) {
      purses[id % 3] += id + 20;
      if (const std::int64_t ally = (id + 2) % 3; ally < 2) rolls[ally] = (rolls[ally] * 10 + id + 1) % 1'000'003;
    }

    std::set<std::uint64_t> hashes;
    for (const std::int32_t threads : {1, 2, 7}) {
      Realm realm;
      World world(realm.descriptor(), {.threads = threads, .chunk_operations = 10});
      REQUIRE_FALSE(world.start({nations(), params({{People, people}, {Cap, cap}})}));
      while (world.tick() < 3) world.run(1);
      CHECK(read(world, Purse) == purses);
      CHECK(read(world, Roll) == rolls);
      CHECK(world.faults().count == people - (cap - 20));
      CHECK(world.faults().first->row == cap - 20);
      CHECK((world.threads_started() > 0) == (threads > 1));
      hashes.insert(state_hash(world));
    }
    CHECK(hashes.size() == 1);
  }
}

}  // namespace
}  // namespace oikos::rt::realm
