#include "runtime/core/services.h"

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

std::int64_t Services::answer_rest(std::int32_t thread, Service service, std::int64_t a, std::int64_t b,
                                   std::int64_t c) {
  const auto subject = static_cast<std::int32_t>(a);
  if (service == Service::FindKey) return state_.keys.find(subject, {b, c});
  if (service == Service::FindPrefix) return state_.keys.find_prefix(subject, {b, c});
  if (service == Service::FindId) return state_.roster.find(subject, b);
  if (service == Service::List) return write_listed(state_.storage, a, b, c);
  if (service == Service::Read) return read_kept(a, b);
  if (service == Service::Keep) return keep(thread, a, b, c);
  if (service == Service::Divide) {
    divide({state_, Form::of(a), static_cast<std::int32_t>(b), static_cast<std::int32_t>(c)});
    return 0;
  }
  Bench& bench = benches_[thread];
  std::vector<std::int64_t>& list = bench.lists.at(a);
  const std::int64_t argument = bench.lists.get(a, b - 1);
  list.resize(b - 1);
  if (service == Service::Rank) bench.orderer.rank(list, Form::of(c), argument);
  if (service == Service::Select) Orderer::select(list, argument);
  if (service == Service::Apportion) bench.orderer.apportion(list, Form::of(c), argument);
  return a;
}

std::int64_t Services::keep(std::int32_t thread, std::int64_t list, std::int64_t column, std::int64_t stamp) {
  const std::size_t number = first_shelves_[column] + thread;
  Shelf& shelf = shelves_[number];
  if (std::exchange(shelf.stamp, stamp) != stamp) shelf.cells.clear();
  const std::size_t offset = shelf.cells.size();
  const std::vector<std::int64_t>& cells = benches_[thread].lists.at(list);
  shelf.cells.insert(shelf.cells.end(), cells.begin(), cells.end());

  return static_cast<std::int64_t>(~(std::uint64_t{number} << offset_bits | offset));
}

// A lane that holds no row may bring any number that its column once held.
std::int64_t Services::read_kept(std::int64_t list, std::int64_t index) const {
  const std::vector<std::int64_t>& cells = shelves_[~list >> offset_bits].cells;
  const std::uint64_t at = (~list & ((std::uint64_t{1} << offset_bits) - 1)) + index;
  return at < cells.size() ? cells[at] : 0;
}

void Services::divide(const Division& division) {
  const std::int64_t operations = operations_a_claim * state_.storage.rows(division.table);
  if (operations == 0) return;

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
