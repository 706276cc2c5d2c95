// Loops over rows that combine a term from each, a vector of rows at a time.
#include <algorithm>

#include "compiler/lower/emitter.h"
#include "compiler/lower/key_lanes.h"

namespace oikos::lower {
namespace {

using enum ir::Arithmetic;
using ir::Value;

/// With this many sums, it pays to test whether scattered rows happen to be neighbours.
constexpr std::size_t sums_worth_a_test = 4;

}  // namespace

std::map<NodeId, Value> Emitter::sum_up(const Nodes& sums, Value first, Value end, int rows, const Visit& visit) {
  std::vector<std::pair<NodeId, Accumulator>> singles;
  KeySums packed(graph_, b_, columns_, [&](NodeId id) { return value(id); });
  for (const Nodes& pack : pack_sums(graph_, sums, rows)) {
    const Node& sum = graph_[pack[0]];
    const Value identity = rows > 1 ? b_.splat(value(sum.identity())) : value(sum.identity());
    if (pack.size() > 1) {
      packed.add(pack);
    } else {
      singles.emplace_back(pack[0], Accumulator(b_, sum.arithmetic, identity, rows));
    }
  }

  Value stage_start = first;
  const auto take = [&](Value position, std::optional<Value> count) {
    const Value mask = count ? b_.compute(Less, {b_.iota(), *count}) : b_.boolean(true);
    visit({position, rows > 1}, mask, count, [&] {
      write_loops(terms_of(graph_, sums));
      for (auto& [id, accumulator] : singles) {
        accumulator.add(b_.compute(Select, {mask, value(graph_[id].operands.back()), value(graph_[id].identity())}));
      }
      packed.stage(b_.compute(Subtract, {position, stage_start}));
    });
  };
  const auto take_full = [&](Value from, Value to) {
    return b_.count(from, to, rows, [&](Value position) { take(position, {}); });
  };
  std::map<NodeId, Value> totals;
  if (packed.empty()) {
    // Where nothing is stored, the last vector may be a full one.
    const bool stores = graph_[sums[0]].is_effect();
    const Value rest = take_full(first, rows > 1 && !stores ? b_.compute(Subtract, {end, b_.integer(1)}) : end);
    if (rows > 1) take(rest, b_.compute(Subtract, {end, rest}));
  } else {
    const Value next = b_.variable(first);
    packed.set_aside();
    b_.loop([&] {
      stage_start = b_.get(next);
      const Value stop = b_.compute(Min, {b_.compute(Add, {stage_start, b_.integer(KeySums::stage_rows)}), end});
      const Value rest = take_full(stage_start, stop);
      const Value more = b_.compute(Less, {stop, end});
      b_.when(b_.compute(Not, {more}), [&] { take(rest, b_.compute(Subtract, {end, rest})); });
      packed.add_staged(b_.compute(Subtract, {stop, stage_start}));
      b_.break_unless(more);
      packed.set_aside();
      b_.set(next, stop);
    });
    totals = packed.totals(b_.compute(Subtract, {end, b_.get(next)}));
  }

  for (auto& [id, accumulator] : singles) totals[id] = accumulator.total();
  return totals;
}

// Each lane has a parent, and takes its members one at a time.
void Emitter::reduce_side_by_side(const Nodes& loops) {
  const Node& shape = graph_[loops[0]];
  std::vector<Accumulator> accumulators;
  accumulators.reserve(loops.size());
  for (const NodeId id : loops)
    accumulators.emplace_back(b_, graph_[id].arithmetic, b_.splat(value(graph_[id].identity())), 1);
  const Value next = b_.variable(value(shape.operands[0]));
  b_.loop([&] {
    const Value position = b_.get(next);
    const Value active = b_.compute(Less, {position, value(shape.operands[1])});
    b_.break_unless(b_.any(active));
    within(turn(shape, {position}, b_.compute(And, {active, frames_.back().mask})), [&] {
      write_loops(terms_of(graph_, loops));
      for (std::size_t i = 0; i < loops.size(); ++i) {
        const Node& sum = graph_[loops[i]];
        accumulators[i].add(b_.compute(Select, {active, value(sum.operands.back()), value(sum.identity())}));
      }
    });
    b_.set(next, b_.compute(Select, {active, b_.compute(Add, {position, b_.integer(1)}), position}));
  });
  for (std::size_t i = 0; i < loops.size(); ++i) frames_.back().known[loops[i]] = {accumulators[i].total()};
}

void Emitter::reduce(const Nodes& loops) {
  const Node& shape = graph_[loops[0]];
  if (b_.is_vector(value(shape.operands[0]))) return reduce_side_by_side(loops);
  const auto visit = [&](Rows position, Value mask, std::optional<Value> count, const std::function<void()>& add) {
    Frame frame = turn(shape, position, mask);
    const bool gathers = b_.is_vector(frame.item.slots);
    if (count || !graph_.optimisations.runs || !gathers || loops.size() < sums_worth_a_test)
      return void(within(frame, add));

    // The members of a group that is not the home often still lie together, and a load is far cheaper than a gather.
    const Rows run{b_.first(frame.item.slots), true};
    const Value scattered = b_.any(b_.compute(NotEqual, {frame.item.slots, columns_.slots(run)}));
    b_.when(scattered, [&] { within(frame, add); });
    frame.item = run;
    b_.when(b_.compute(Not, {scattered}), [&] { within(frame, add); });
  };
  const Node& a_term = graph_[shape.operands.back()];
  const int rows = a_term.reduces && a_term.inner() ? 1 : b_.width();
  const Value first = value(shape.operands[0]);
  for (const auto& [loop, total] : sum_up(loops, first, value(shape.operands[1]), rows, visit)) {
    frames_.back().known[loop] = {total};
  }
}

}  // namespace oikos::lower
