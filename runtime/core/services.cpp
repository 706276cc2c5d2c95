#include "runtime/core/services.h"

#include <algorithm>
#include <utility>

namespace oikos::rt {
namespace {

/// A kept list's number is the complement of its shelf and, in this many low bits, of where on it it begins.
constexpr int offset_bits = 40;

std::int64_t write_listed(const Storage& storage, std::int64_t table, std::int64_t place, std::int64_t bits) {
  const List<Location> listed = storage.model().tables[static_cast<std::int32_t>(table)].listed;
  if (place >= 0) storage.strip(listed[static_cast<std::int32_t>(place >> 32)]).set(place & INT32_MAX, {bits});
  return 0;
}

}  // namespace

Services::Services(const State& state, std::int32_t threads, Spread spread)
    : state_(state), spread_(std::move(spread)), benches_(threads) {
  for (const Column& column : state.model.columns) {
    first_shelves_.push_back(shelves_.size());
    if (column.lifetime == Lifetime::Lists) shelves_.resize(shelves_.size() + threads);
  }
}

Services::OwnList& Services::OwnList::at(std::int64_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a service is given only ints.
  return static_cast<OwnList&>(*reinterpret_cast<ListHead*>(static_cast<std::intptr_t>(address)));
}

void Services::OwnList::reserve(std::int64_t count) {
  memory.resize(room = std::max(count, 2 * room));
  cells.pointer = memory.data();
}

std::int64_t Services::answer(std::int32_t thread, Service service, std::int64_t a, std::int64_t b, std::int64_t c) {
  const auto subject = static_cast<std::int32_t>(a);
  Bench& bench = benches_[thread];
  switch (service) {
    case Service::FindKey:
      return state_.keys.find(subject, {b, c});
    case Service::FindPrefix:
      return state_.keys.find_prefix(subject, {b, c});
    case Service::FindId:
      return state_.roster.find(subject, b);
    case Service::List:
      return write_listed(state_.storage, a, b, c);
    case Service::Open:
      if (a >= std::ssize(bench.lists)) bench.lists.resize(a + 1);
      return reinterpret_cast<std::intptr_t>(static_cast<ListHead*>(&bench.lists[a]));
    case Service::Reserve:
      OwnList::at(a).reserve(b);
      return a;
    case Service::Read:
      return read(a, b);
    case Service::Keep:
      return keep(thread, OwnList::at(a), b, c);
    case Service::Divide:
      divide({state_, Form::of(a), static_cast<std::int32_t>(b), static_cast<std::int32_t>(c)});
      return 0;
    case Service::Trace:
      return b < 0 ? lineage_.trace_all(state_, Descent::of(a)) : lineage_.trace(state_, Descent::of(a), b, c);
    case Service::Untangle:
      lineage_.untangle(state_, static_cast<std::int32_t>(b), static_cast<std::int32_t>(c));
      return 0;
    default:
      order(bench.orderer, service, OwnList::at(a), b, Form::of(c));
      return a;
  }
}

void Services::order(Orderer& orderer, Service service, OwnList& list, std::int64_t length, Form form) {
  Orderer::Cells cells = std::span(list.memory).first(length - 1);
  const std::int64_t argument = list.memory[length - 1];
  if (service == Service::Rank) cells = orderer.rank(cells, form, argument);
  if (service == Service::Select) orderer.select(cells, argument);
  if (service == Service::Apportion) orderer.apportion(cells, form, argument);
  list.memory[list.size = std::ssize(cells)] = 0;
}

std::int64_t Services::keep(std::int32_t thread, const OwnList& list, std::int64_t column, std::int64_t stamp) {
  const std::size_t number = first_shelves_[column] + thread;
  Shelf& shelf = shelves_[number];
  if (std::exchange(shelf.stamp, stamp) != stamp) shelf.cells.clear();
  const std::size_t offset = shelf.cells.size();
  shelf.cells.insert(shelf.cells.end(), list.memory.begin(), list.memory.begin() + list.size);

  return static_cast<std::int64_t>(~(std::uint64_t{number} << offset_bits | offset));
}

// A lane that holds no row may bring any number that its column once held.
std::int64_t Services::read(std::int64_t list, std::int64_t index) const {
  if (list == 0) return 0;
  if (list > 0) return OwnList::at(list).memory[std::min(index, OwnList::at(list).size)];
  const std::vector<std::int64_t>& cells = shelves_[~list >> offset_bits].cells;
  const std::uint64_t at = (~list & ((std::uint64_t{1} << offset_bits) - 1)) + index;
  return at < cells.size() ? cells[at] : 0;
}

void Services::divide(const Division& division) {
  const std::int64_t operations = operations_a_claim * state_.storage.rows(division.table);
  if (operations == 0) return;
  std::fill_n(division.parts, state_.roster.slots(division.table), 0);

  if (division.form.group >= 0) {
    const std::int64_t parents = state_.storage.rows(state_.model.groups[division.form.group].parent);
    return spread_(parents, operations, [&](std::int64_t first, std::int64_t end, std::int32_t thread) {
      benches_[thread].divider.divide_families(state_, division, first, end);
    });
  }
  Divider& sorter = benches_[0].divider;
  spread_(sorter.sort_table(state_, division), operations,
          [&](std::int64_t first, std::int64_t end, std::int32_t thread) {
            benches_[thread].divider.divide_lots(sorter, division, first, end);
          });
}

}  // namespace oikos::rt
