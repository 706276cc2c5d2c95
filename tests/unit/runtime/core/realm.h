// A small model, compiled by hand. Tests may change any part of it before they take its descriptor.
//
//   param tax = 0.5; param price: real[Good] = 1; param cap: int?; param motto = ""; param staple = Good.grain
//   param open = false; param people: int = 6; param towns: int = 3
//   state treasury = 0; link gaul: Nation? = Nation["Gaul"]; let secret = ...
//   out income = tax * sum(price); out saved = treasury; treasury + income ~> treasury
//   entity Nation from "nations.csv" {
//     key name: text; const wealth: real; many allies: Person.ally
//     out roll = fold r = 0 for p in allies: (r * 10 + p.id + 1) % 1_000_003
//     out ratio = 1 / wealth; out twice = 2 * ratio
//   }
//   entity Town rows towns {
//     link nation: Nation = Nation[(id + 1) % 2]; many folk: Person.town; out purse = sum(folk.money)
//   }
//   entity Person rows people {
//     link town: Town = Town[id % 3]
//     link ally: Nation? = Nation[id % 3]; Nation[(id + tick + 1) % 3] ~> ally
//     state money: int = id; money + 10 ~> money
//     check money < (cap ?? 1_000_000) else "{money} is too much"
//   }
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "runtime/core/descriptor.h"

namespace oikos::rt::realm {

enum TableId : std::int32_t { Earth, Nation, Town, Person, Blocks };

// clang-format off
enum ValueId : std::int32_t {
  Tax, Price, Cap, Motto, Staple, Open, People, Towns, Treasury, Gaul, Secret, Income, Saved,
  Name, Wealth, Roll, Ratio, Twice, TownsBegin, TownsEnd, AlliesBegin, AlliesEnd,
  NationLink, Purse, TownHandles, TownSlots, TownOrder, FolkBegin, FolkEnd,
  TownLink, Ally, Money, NextAlly, Excess, PersonHandles, PersonSlots, PersonOrder, AllyOrder,
  ValueCount,
};
// clang-format on

enum GuardId : std::int32_t { TownGuard, RatioGuard, CapGuard };
enum SiteId : std::int32_t { NoTownSite, DivisionSite, CapSite };

// Each value has three columns, and each column two cells.
constexpr std::int32_t column_of(std::int32_t value) { return 3 * value; }
constexpr std::int32_t present_of(std::int32_t value) { return 3 * value + 1; }
constexpr std::int32_t given_of(std::int32_t value) { return 3 * value + 2; }
constexpr std::int32_t rows_cell(std::int32_t table) { return reserved_cells + 2 * table; }
constexpr std::int32_t cell_of(std::int32_t column) { return rows_cell(Blocks + 1) + 2 * column; }

inline Cell& world_cell(Cell* cells, ValueId value) { return cells[cell_of(column_of(value))]; }

template <class T>
T* column_at(Cell* cells, std::int32_t column) {
  return static_cast<T*>(cells[cell_of(column)].pointer);
}

inline double* reals(Cell* cells, ValueId value) { return column_at<double>(cells, column_of(value)); }
inline std::int64_t* ints(Cell* cells, ValueId value) { return column_at<std::int64_t>(cells, column_of(value)); }
inline std::int32_t* rows(Cell* cells, ValueId value) { return column_at<std::int32_t>(cells, column_of(value)); }
inline std::uint8_t* present(Cell* cells, ValueId value) { return column_at<std::uint8_t>(cells, present_of(value)); }
inline bool given(Cell* cells, ValueId value, std::int64_t slot) {
  return column_at<std::uint8_t>(cells, given_of(value))[slot] != 0;
}

inline void fault(Worker* worker, GuardId guard, SiteId site, std::int64_t slot) {
  worker->call(worker, static_cast<std::int64_t>(Service::Fault), guard, site, slot);
}

template <void (*Row)(Cell*, std::int64_t, Worker*)>
void each_row(Cell* cells, std::int64_t begin, std::int64_t end, Worker* worker) {
  for (std::int64_t slot = begin; slot < end; ++slot) Row(cells, slot, worker);
}

inline void start_params(Cell* cells, std::int64_t, Worker*) {
  const auto by_default = [&](ValueId value, Cell start, int key = 0) {
    if (cells[cell_of(given_of(value)) + key].integer == 0) (&world_cell(cells, value))[key] = start;
  };
  by_default(Tax, {.real = 0.5});
  by_default(Price, {.real = 1}, 0);
  by_default(Price, {.real = 1}, 1);
  by_default(People, {6});
  by_default(Towns, {3});
  cells[cell_of(present_of(Cap))].integer = cells[cell_of(given_of(Cap))].integer == 1 ? 1 : 0;
}

inline void start_gaul(Cell* cells, std::int64_t, Worker* worker) {
  const std::int64_t row = worker->call(worker, static_cast<std::int64_t>(Service::FindKey), Nation, 1, 0);
  cells[cell_of(present_of(Gaul))].integer = row >= 0 ? 1 : 0;
  world_cell(cells, Gaul).integer = row >= 0 ? row : 0;
}

inline void start_town(Cell* cells, std::int64_t id, Worker*) {
  if (!given(cells, NationLink, id)) rows(cells, NationLink)[id] = (id + 1) % 2;
}

inline void choose_ally(Cell* cells, ValueId link, std::int64_t slot, std::int64_t nation) {
  present(cells, link)[slot] = nation < cells[rows_cell(Nation)].integer ? 1 : 0;
  rows(cells, link)[slot] = present(cells, link)[slot] != 0 ? nation : 0;
}

inline void start_person(Cell* cells, std::int64_t id, Worker* worker) {
  const bool found = id % 3 < cells[rows_cell(Town)].integer;
  if (!found) fault(worker, TownGuard, NoTownSite, id);
  rows(cells, TownLink)[id] = found ? id % 3 : 0;
  choose_ally(cells, Ally, id, id % 3);
  if (!given(cells, Money, id)) ints(cells, Money)[id] = id;
}

inline void check_person(Cell* cells, std::int64_t slot, Worker* worker) {
  const std::int64_t cap = cells[cell_of(present_of(Cap))].integer != 0 ? world_cell(cells, Cap).integer : 1'000'000;
  if (ints(cells, Money)[slot] < cap) return;
  ints(cells, Excess)[slot] = ints(cells, Money)[slot];
  fault(worker, CapGuard, CapSite, slot);
}

inline void tick_world(Cell* cells, std::int64_t, Worker*) {
  const Cell* price = &world_cell(cells, Price);
  world_cell(cells, Income).real = world_cell(cells, Tax).real * (price[0].real + price[1].real);
  world_cell(cells, Saved) = world_cell(cells, Treasury);
  world_cell(cells, Treasury).real += world_cell(cells, Income).real;
}

inline void tick_nation(Cell* cells, std::int64_t slot, Worker*) {
  std::int64_t roll = 0;
  for (std::int32_t at = rows(cells, AlliesBegin)[slot]; at < rows(cells, AlliesEnd)[slot]; ++at) {
    roll = (roll * 10 + rows(cells, PersonHandles)[rows(cells, AllyOrder)[at]] + 1) % 1'000'003;
  }
  ints(cells, Roll)[slot] = roll;
}

inline void tick_town(Cell* cells, std::int64_t slot, Worker*) {
  ints(cells, Purse)[slot] = 0;
  for (std::int32_t at = rows(cells, FolkBegin)[slot]; at < rows(cells, FolkEnd)[slot]; ++at) {
    ints(cells, Purse)[slot] += ints(cells, Money)[at];
  }
}

inline void tick_person(Cell* cells, std::int64_t slot, Worker* worker) {
  check_person(cells, slot, worker);
  ints(cells, Money)[slot] += 10;
  choose_ally(cells, NextAlly, slot, (rows(cells, PersonHandles)[slot] + cells[tick_cell].integer + 1) % 3);
}

inline void watch_nation(Cell* cells, std::int64_t slot, Worker* worker) {
  const double wealth = reals(cells, Wealth)[slot];
  if (wealth == 0) fault(worker, RatioGuard, DivisionSite, slot);
  reals(cells, Ratio)[slot] = wealth == 0 ? 0 : 1 / wealth;
  reals(cells, Twice)[slot] = 2 * reals(cells, Ratio)[slot];
}

template <class Items>
auto list_of(const Items& items) {
  return List<typename Items::value_type>{items.data(), static_cast<std::int32_t>(items.size())};
}

constexpr Place on_line(std::int32_t line) { return {"realm.oik", "the source line", line, 5, 6}; }

/// A table with none of what a table may lack.
inline Table plain_table(const char* name, std::int32_t line, std::int32_t rows_cell) {
  return {name, nullptr, on_line(line), {}, rows_cell, rows_cell + 1, -1, {}, -1, -1, -1, -1, -1, -1, -1, -1, -1};
}

class Realm {
 public:
  Realm() {
    add_tables();
    add_world_values();
    add_row_values();
    start = {
        run(each_row<start_params>, Earth), {Action::Allocate, Nation, -1, {}}, {Action::Index, Nation, -1, {}},
        run(each_row<start_gaul>, Earth),   {Action::Allocate, Town, -1, {}},   {Action::Resolve, NationLink, -1, {}},
        run(each_row<start_town>, Town),    {Action::Allocate, Person, -1, {}}, run(each_row<start_person>, Person),
        {Action::Group, 1, -1, {}},         {Action::Cluster, -1, -1, {}}};
    tick = {run(each_row<tick_world>, Earth),
            run(each_row<tick_nation>, Nation),
            run(each_row<tick_town>, Town),
            run(each_row<tick_person>, Person),
            {Action::Swap, column_of(Ally), column_of(NextAlly), {}},
            {Action::Swap, present_of(Ally), present_of(NextAlly), {}},
            {Action::Group, 2, -1, {}}};
    watch = {run(each_row<watch_nation>, Nation)};
  }
  Realm(const Realm&) = delete;
  Realm& operator=(const Realm&) = delete;

  Step run(Kernel kernel, TableId table) {
    kernels_.push_back(kernel);
    return {Action::Run, list_of(kernels_).count - 1, table, {&costs_.emplace_back(Cost{table, 10}), 1}};
  }

  void before_cluster(Kernel kernel, TableId table) { start.insert(start.end() - 1, run(kernel, table)); }

  void set_nations(std::string_view csv) {
    tables[Nation].data = {"nations.csv", csv.data(), static_cast<std::int64_t>(csv.size())};
  }

  const Descriptor& descriptor() {
    descriptor_.name = "realm";
    descriptor_.cells = cell_of(column_of(ValueCount));
    descriptor_.texts = list_of(texts);
    descriptor_.enums = list_of(enums_);
    descriptor_.tables = list_of(tables);
    descriptor_.columns = list_of(columns);
    descriptor_.groups = list_of(groups_);
    descriptor_.links = list_of(links_);
    descriptor_.values = list_of(values);
    descriptor_.sites = list_of(sites_);
    descriptor_.guards = list_of(guards_);
    descriptor_.kernels = list_of(kernels_);
    descriptor_.start = list_of(start);
    descriptor_.tick = list_of(tick);
    descriptor_.watch = list_of(watch);
    return descriptor_;
  }

  std::vector<const char*> texts{"", "Gaul"};
  std::vector<Table> tables;
  std::vector<Column> columns;
  std::deque<std::vector<Part>> parts;
  std::vector<Value> values;
  std::vector<Step> start, tick, watch;

 private:
  void add_tables() {
    for (const char* name : {"world", "Nation", "Town", "Person", "blocks"}) {
      const std::int32_t table = list_of(tables).count;
      tables.push_back(plain_table(name, table + 1, rows_cell(table)));
    }
    static constexpr std::int32_t key = Name;
    tables[Nation].key = {&key, 1};
    tables[Town].rows_value = Towns;
    tables[Person].rows_value = People;
    tables[Blocks].blocks_of = Person;
    set_home(Town, 0, TownHandles, TownSlots);
    set_home(Person, 1, PersonHandles, PersonSlots);
  }

  void set_home(TableId table, std::int32_t group, ValueId handles, ValueId slots) {
    tables[table].home = group;
    tables[table].handle_by_slot = column_of(handles);
    tables[table].slot_by_handle = column_of(slots);
  }

  /// Values are added in the order of ValueId. Value v is on line 100 + v.
  void add(const char* name, TableId table, Role role, Source source, Kind kind, std::int32_t target = -1) {
    const std::int32_t id = list_of(values).count;
    const bool own = table == Earth;
    const Element whole = kind == Kind::Row && !own ? Element::I32 : Element::I64;
    const Element flag = own ? Element::I64 : Element::U8;
    const Lifetime lifetime = source == Source::State ? Lifetime::State : Lifetime::Scratch;
    const std::int32_t keys = id == Price ? 2 : 1;
    columns.push_back({table, cell_of(column_of(id)), keys, kind == Kind::Real ? Element::F64 : whole, lifetime, -1});
    columns.push_back({table, cell_of(present_of(id)), keys, flag, lifetime, -1});
    columns.push_back({table, cell_of(given_of(id)), keys, flag, Lifetime::Start, -1});

    parts.emplace_back();
    for (std::int32_t key = 0; key < keys && source != Source::None; ++key) {
      const char* suffix = id == Price ? std::array{".grain", ".coal"}[key] : "";
      Part part{suffix, {}, -1, kind, id == Name || id == Wealth, target, {column_of(id), key}, {}, {}};
      if (id == Cap || id == Gaul || id == Ally) part.present = {present_of(id), key};
      if (role == Role::Param || role == Role::Field) part.given = {given_of(id), key};
      parts.back().push_back(part);
    }
    values.push_back({name, nullptr, nullptr, on_line(100 + id), table, role, source, list_of(parts.back()), {}});
  }

  void add_plumbing(TableId table, int count) {
    for (; count > 0; --count) add("", table, Role::Hidden, Source::None, Kind::Row);
  }

  void add_world_values() {
    add("tax", Earth, Role::Param, Source::State, Kind::Real);
    add("price", Earth, Role::Param, Source::State, Kind::Real);
    add("cap", Earth, Role::Param, Source::State, Kind::Int);
    add("motto", Earth, Role::Param, Source::State, Kind::Text);
    add("staple", Earth, Role::Param, Source::State, Kind::Enum, 0);
    add("open", Earth, Role::Param, Source::State, Kind::Bool);
    add("people", Earth, Role::Param, Source::State, Kind::Int);
    add("towns", Earth, Role::Param, Source::State, Kind::Int);
    add("treasury", Earth, Role::Field, Source::State, Kind::Real);
    values.back().uses = list_of(twice_uses_);  // As if its start value read `ratio`.
    add("gaul", Earth, Role::Field, Source::State, Kind::Row, Nation);
    add("secret", Earth, Role::Inner, Source::None, Kind::Real);
    add("income", Earth, Role::Out, Source::Flow, Kind::Real);
    add("saved", Earth, Role::Out, Source::Flow, Kind::Real);
  }

  void add_row_values() {
    add("name", Nation, Role::Field, Source::State, Kind::Text);
    add("wealth", Nation, Role::Field, Source::State, Kind::Real);
    add("roll", Nation, Role::Out, Source::Flow, Kind::Int);
    add("ratio", Nation, Role::Out, Source::Watch, Kind::Real);
    add("twice", Nation, Role::Out, Source::Watch, Kind::Real);
    values[Twice].uses = list_of(twice_uses_);
    add_plumbing(Nation, 4);
    add("nation", Town, Role::Field, Source::State, Kind::Row, Nation);
    add("purse", Town, Role::Out, Source::Flow, Kind::Int);
    add_plumbing(Town, 5);
    add("town", Person, Role::Field, Source::State, Kind::Row, Town);
    add("ally", Person, Role::Field, Source::State, Kind::Row, Nation);
    add("money", Person, Role::Field, Source::State, Kind::Int);
    add_plumbing(Person, 1);
    add("", Person, Role::Hidden, Source::Flow, Kind::Int);
    add_plumbing(Person, 4);
  }

  std::vector<const char*> goods_{"grain", "coal"};
  std::vector<Enum> enums_{{"Good", list_of(goods_), {}}};
  std::vector<Group> groups_{
      {Town, Nation, NationLink, column_of(TownsBegin), column_of(TownsEnd), column_of(TownOrder)},
      {Person, Town, TownLink, column_of(FolkBegin), column_of(FolkEnd), column_of(PersonOrder)},
      {Person, Nation, Ally, column_of(AlliesBegin), column_of(AlliesEnd), column_of(AllyOrder)}};
  std::vector<Link> links_{{Gaul, -1, OnRemoval::Clear},
                           {NationLink, 0, OnRemoval::Refuse},
                           {TownLink, 1, OnRemoval::Refuse},
                           {Ally, 2, OnRemoval::Clear}};
  std::vector<MessagePiece> pieces_{
      {"there is no such row", -1}, {"division by zero", -1}, {"", Excess}, {" is too much", -1}};
  std::vector<Site> sites_{{on_line(10), Severity::Error, {&pieces_[0], 1}, "make the link optional"},
                           {on_line(11), Severity::Fault, {&pieces_[1], 1}, nullptr},
                           {on_line(12), Severity::Fault, {&pieces_[2], 2}, nullptr}};
  std::vector<Guard> guards_{{Person, TownLink, -1}, {Nation, Ratio, -1}, {Person, -1, -1}};
  std::vector<std::int32_t> twice_uses_{Ratio};
  std::vector<Kernel> kernels_;
  std::deque<Cost> costs_;
  Descriptor descriptor_{};
};

}  // namespace oikos::rt::realm
