// Builds a descriptor piece by piece, with lambdas for kernels, for tests of all that live kernels can ask for.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "runtime/core/world.h"
#include "tests/unit/runtime/core/realm.h"

namespace oikos::rt {

using realm::list_of;

/// What a kernel sees. It reads and writes through the cells, as generated code does.
struct Call {
  const Descriptor& model;
  Cell* cells;
  std::int64_t begin, end;
  Worker* worker;

  std::int64_t operator()(Service service, std::int64_t a = 0, std::int64_t b = 0, std::int64_t c = 0) const {
    return worker->call(worker, static_cast<std::int64_t>(service), a, b, c);
  }

  [[nodiscard]] std::int64_t& cell(std::int32_t number) const { return cells[number].integer; }
  [[nodiscard]] std::int64_t rows(std::int32_t table) const { return cell(model.tables[table].rows_cell); }

  [[nodiscard]] Strip strip(Location location) const {
    const Column& column = model.columns[location.column];
    void* data = column.table == world_table ? cells + column.cell : cells[column.cell].pointer;
    const std::int64_t offset = location.key * cell(model.tables[column.table].stride_cell) * size_of(column.element);
    return {static_cast<std::byte*>(data) + offset, column.element};
  }

  [[nodiscard]] std::int64_t at(std::int32_t column, std::int64_t slot) const {
    return strip({column}).get(slot).integer;
  }

  /// -1 for none.
  [[nodiscard]] std::int64_t get(std::int32_t value, std::int64_t slot = 0, std::int32_t part = 0) const {
    const Part& about = model.values[value].parts[part];
    if (about.present.column >= 0 && strip(about.present).get(slot).integer == 0) return -1;
    return strip(about.value).get(slot).integer;
  }

  /// With no word to the journal.
  void store(std::int32_t value, std::int64_t slot, std::int64_t bits, std::int32_t part = 0) const {
    const Part& about = model.values[value].parts[part];
    const bool none = about.present.column >= 0 && bits == -1;
    if (about.present.column >= 0) strip(about.present).set(slot, {none ? 0 : 1});
    strip(about.value).set(slot, {none ? 0 : bits});
  }

  void set(std::int32_t value, std::int64_t slot, std::int64_t bits, std::int32_t part = 0) const {
    const Location location = model.values[value].parts[part].value;
    (*this)(Service::Note, location.column, location.key, slot);
    store(value, slot, bits, part);
  }

  [[nodiscard]] std::int64_t id(std::int32_t table, std::int64_t handle) const {
    return cell(model.tables[table].sparse_cell) != 0 ? at(model.tables[table].ids, handle) : handle;
  }
};

using Body = std::function<void(const Call&)>;

inline Body for_each_slot(std::function<void(const Call&, std::int64_t)> row) {
  return [row = std::move(row)](const Call& call) {
    for (std::int64_t slot = call.begin; slot < call.end; ++slot) row(call, slot);
  };
}

/// Kernels have no context, so only the newest sketch can run.
class Sketch {
 public:
  Sketch() {
    newest = this;
    tables.push_back(realm::plain_table("world", 1, take_cells(2)));
  }
  Sketch(const Sketch&) = delete;
  Sketch& operator=(const Sketch&) = delete;

  /// It starts with that many rows, and unless it is to have a home, rows can be born and removed.
  std::int32_t entity(const char* name, std::int64_t rows, bool changes = true) {
    const std::int32_t table = list_of(tables).count;
    const std::int32_t count = value("rows", world_table, Kind::Int, Role::Hidden);
    start.push_back(run(world_table, [=](const Call& call) { call.store(count, 0, rows); }));
    start.push_back({Action::Allocate, table, -1, {}});
    Table& about = tables.emplace_back(realm::plain_table(name, 2, take_cells(2)));
    about.rows_value = count;
    about.sparse_cell = take_cells(1);
    about.ids = column(table, Element::I64, Lifetime::State);
    if (!changes) return table;
    about.version_cell = take_cells(1);
    about.dead = column(table, Element::U8, Lifetime::State);
    about.live = column(table, Element::I32, Lifetime::Scratch);
    return table;
  }

  std::int32_t blocks(std::int32_t table) {
    tables.emplace_back(realm::plain_table("blocks", 2, take_cells(2))).blocks_of = table;
    return list_of(tables).count - 1;
  }

  /// With `keys` of 2 it is a bundle of `Good`.
  std::int32_t value(const char* name, std::int32_t table, Kind kind, Role role = Role::Field, std::int32_t keys = 1) {
    const bool stored = role != Role::Out && role != Role::Hidden;
    const Element element = kind == Kind::Real ? Element::F64 : kind == Kind::Row ? Element::I32 : Element::I64;
    const std::int32_t own = column(table, element, stored ? Lifetime::State : Lifetime::Scratch, keys);
    const std::int32_t given = stored ? column(table, Element::U8, Lifetime::Start, keys) : -1;
    parts.emplace_back();
    for (std::int32_t key = 0; key < keys; ++key) {
      const List<std::int32_t> path = keys > 1 ? keep<std::int32_t>({0, key}) : List<std::int32_t>{};
      const char* suffix = keys == 1 ? "" : key == 0 ? ".grain" : ".coal";
      parts.back().push_back({suffix, path, -1, kind, false, -1, {own, key}, {}, {given, key}});
    }
    values.push_back({name,
                      nullptr,
                      nullptr,
                      realm::on_line(3),
                      table,
                      role,
                      stored ? Source::State : Source::Flow,
                      list_of(parts.back()),
                      {}});
    return list_of(values).count - 1;
  }

  void make_optional(std::int32_t value) {
    const Column about = columns[parts[value][0].value.column];
    const std::int32_t present = column(about.table, Element::U8, about.lifetime, about.keys);
    for (Part& part : parts[value]) part.present = {present, part.value.key};
  }

  /// Sets a field of each row at the start, where it is not given.
  void start_value(std::int32_t value, std::function<std::int64_t(std::int64_t id)> of) {
    start.push_back(
        run(values[value].table, for_each_slot([value, of = std::move(of)](const Call& call, std::int64_t id) {
              const Part& part = call.model.values[value].parts[0];
              const auto given = static_cast<Given>(call.strip(part.given).get(id).integer);
              if (given == Given::No) call.store(value, id, of(id));
              if (given == Given::Value && part.present.column >= 0) call.strip(part.present).set(id, {1});
            })));
  }

  void make_key(std::int32_t value) {
    tables[values[value].table].key = {&keys.emplace_back(value), 1};
    start.push_back({Action::Index, values[value].table, -1, {}});
  }

  /// Its index in `links`. It is optional if it is to be cleared.
  std::int32_t link(const char* name, std::int32_t table, std::int32_t parent, OnRemoval on_removal, bool many) {
    const std::int32_t held = value(name, table, Kind::Row);
    parts[held][0].target = parent;
    if (on_removal == OnRemoval::Clear) make_optional(held);
    start.push_back({Action::Resolve, held, -1, {}});
    links.push_back({held, many ? list_of(groups).count : -1, on_removal});
    const auto numbers = [this](std::int32_t owner) { return column(owner, Element::I32, Lifetime::Scratch); };
    if (many) groups.push_back({table, parent, held, numbers(parent), numbers(parent), numbers(table)});
    return list_of(links).count - 1;
  }

  void make_home(std::int32_t link) {
    const std::int32_t table = groups[links[link].group].table;
    tables[table].home = links[link].group;
    tables[table].handle_by_slot = column(table, Element::I32, Lifetime::Scratch);
    tables[table].slot_by_handle = column(table, Element::I32, Lifetime::Scratch);
  }

  /// Site n is on line 10 + n.
  std::int32_t site(Severity severity, std::vector<MessagePiece> message) {
    sites_.push_back({realm::on_line(10 + list_of(sites_).count), severity, keep(std::move(message)), nullptr});
    return list_of(sites_).count - 1;
  }

  std::int32_t guard(std::int32_t table, std::int32_t exchange = -1, std::int32_t value = -1) {
    guards_.push_back({table, value, exchange});
    return list_of(guards_).count - 1;
  }

  std::int32_t kernel(Body body) {
    if (bodies_.size() == most_kernels) throw std::length_error("too many kernels");
    bodies_.push_back(std::move(body));
    return static_cast<std::int32_t>(bodies_.size()) - 1;
  }

  Step run(std::int32_t table, Body body) { return {Action::Run, kernel(std::move(body)), table, {}}; }

  Script script(Body body, std::int64_t tick = 0, const char* name = "") {
    return {name, realm::on_line(4), tick, kernel(std::move(body))};
  }

  /// Runs `body` as a script of a world that has started.
  std::optional<ScriptFailure> act(World& world, Body body) {
    bodies_[0] = std::move(body);
    return world.run_script({"", {}, 0, 0});
  }

  template <class T>
  List<T> keep(std::vector<T> items) {
    const auto kept = std::make_shared<std::vector<T>>(std::move(items));
    kept_.push_back(kept);
    return list_of(*kept);
  }

  const Descriptor& descriptor() {
    static constexpr auto kernels = []<std::size_t... Number>(std::index_sequence<Number...>) {
      return std::array<Kernel, most_kernels>{enter<Number>...};
    }(std::make_index_sequence<most_kernels>());
    std::vector<Step> whole_start = start;
    whole_start.push_back({Action::Cluster, -1, -1, {}});
    const Enum good{"Good", keep<const char*>({"grain", "coal"}), keep<const char*>({"", ""})};
    return model_ = {"sketch",           cells_,
                     list_of(texts),     keep<Enum>({good}),
                     list_of(tables),    list_of(columns),
                     list_of(groups),    list_of(links),
                     list_of(values),    list_of(sites_),
                     list_of(guards_),   list_of(kernels),
                     keep(whole_start),  {},
                     list_of(tick),      list_of(invariants),
                     list_of(rules),     {},
                     list_of(exchanges), list_of(transfers),
                     list_of(scenarios), list_of(tests)};
  }

  std::vector<const char*> texts{""};
  std::vector<Table> tables;
  std::vector<Column> columns;
  std::vector<Group> groups;
  std::vector<Link> links;
  std::vector<Value> values;
  std::deque<std::vector<Part>> parts;  ///< By value.
  std::deque<std::int32_t> keys;
  std::vector<Step> start, tick, invariants;
  std::vector<Rule> rules;
  std::vector<const char*> exchanges;
  std::vector<Transfer> transfers;
  std::vector<Scenario> scenarios;
  std::vector<Script> tests;

 private:
  static constexpr std::size_t most_kernels = 40;

  template <std::size_t Number>
  static void enter(Cell* cells, std::int64_t begin, std::int64_t end, Worker* worker) {
    newest->bodies_[Number]({newest->model_, cells, begin, end, worker});
  }

  std::int32_t take_cells(std::int32_t count) { return std::exchange(cells_, cells_ + count); }

  std::int32_t column(std::int32_t table, Element element, Lifetime lifetime, std::int32_t keys = 1) {
    if (table == world_table && element != Element::F64) element = Element::I64;
    columns.push_back({table, take_cells(keys), keys, element, lifetime, take_cells(1)});
    return list_of(columns).count - 1;
  }

  static inline Sketch* newest = nullptr;
  std::int32_t cells_ = reserved_cells;
  std::vector<Body> bodies_{1};
  std::vector<Site> sites_;
  std::vector<Guard> guards_;
  std::vector<std::shared_ptr<void>> kept_;
  Descriptor model_{};
};

}  // namespace oikos::rt
