// Loops over rows that combine a term from each, a vector of rows at a time.
#include <algorithm>

#include "compiler/lower/emitter.h"
#include "compiler/lower/key_lanes.h"

namespace oikos::lower {
namespace {

using enum ir::Arithmetic;
using graph::Op;
using ir::Value;

/// With this many sums, it pays to test whether scattered rows happen to be neighbours.
constexpr std::size_t sums_worth_a_test = 4;

}  // namespace

// One row's terms, one in each lane. `row` is that row's own frame; the open one has it in lane `lane`.
Value Emitter::across(const Nodes& terms, Frame& row, int lane) {
  const Node& first = graph_[terms[0]];
  std::vector<Value> parts;
  if (all_same(terms)) {
    const Value shared = value(terms[0]);
    return b_.is_vector(shared) ? b_.permute(shared, b_.splat(b_.integer(lane))) : b_.splat(shared);
  }
  if (all_invariant(graph_, terms, row.depth)) {
    for (const NodeId term : terms) parts.push_back(value(term));
    return b_.pack(std::move(parts));
  }
  if (first.op == Op::Load) {
    std::swap(row, frames_.back());
    const Value index = value(first.operands[1]);
    std::swap(row, frames_.back());
    return columns_.load_across(first.keys, index);
  }
  for (std::size_t place = 0; place < first.operands.size(); ++place)
    parts.push_back(across(operands_at(graph_, terms, place), row, lane));
  return b_.compute(first.arithmetic, std::move(parts));
}

// Of the open frame. `count` is the number of lanes that hold rows, if not all do.
void Emitter::add_terms(std::vector<Total>& totals, Value position, std::optional<Value> count,
                        const FrameOf& frame_of) {
  Nodes terms;
  for (const Total& total : totals) std::ranges::copy(terms_of(graph_, total.sums), back_inserter(terms));
  write_loops(terms);
  for (auto& [sums, accumulator] : totals) {
    const Node& sum = graph_[sums[0]];
    const auto add = [&](Value lanes, Value term) {
      accumulator.add(count ? b_.compute(Select, {b_.compute(Less, {lanes, *count}), term, value(sum.identity())})
                            : term);
    };
    if (sums.size() == 1) {
      add(b_.iota(), value(sum.operands.back()));
      continue;
    }
    for (int lane = 0; lane < b_.width() - (count ? 1 : 0); ++lane) {
      Frame row = frame_of({b_.compute(Add, {position, b_.integer(lane)})});
      add(b_.splat(b_.integer(lane)), across(terms_of(graph_, sums), row, lane));
    }
  }
}

void Emitter::add_turn(std::vector<Total>& totals, Rows position, std::optional<Value> count) {
  const auto frame_of = [&](Rows rows) { return turn(graph_[totals[0].sums[0]], rows, b_.boolean(true)); };
  Frame frame = frame_of(position);
  if (count) frame.mask = b_.compute(Less, {b_.iota(), *count});
  const auto add = [&] { within(frame, [&] { add_terms(totals, position.slots, count, frame_of); }); };
  const bool gathers = b_.is_vector(frame.item.slots);
  if (count || !graph_.optimisations.runs || !gathers || totals.size() < sums_worth_a_test) return add();

  // The members of a group that is not the home often still lie together, and a load is far cheaper than a gather.
  const Rows run{b_.first(frame.item.slots), true};
  const Value scattered = b_.any(b_.compute(NotEqual, {frame.item.slots, columns_.slots(run)}));
  b_.when(scattered, add);
  frame.item = run;
  b_.when(b_.compute(Not, {scattered}), add);
}

std::vector<Emitter::Total> Emitter::open_totals(const Nodes& sums, int rows) {
  std::vector<Total> totals;
  for (const Nodes& pack : pack_sums(graph_, sums, rows)) {
    const Value identity = value(graph_[pack[0]].identity());
    totals.push_back(
        {pack, {b_, graph_[pack[0]].arithmetic, rows > 1 ? b_.splat(identity) : identity, pack.size() > 1 ? 1 : rows}});
  }
  return totals;
}

std::map<NodeId, Value> Emitter::close_totals(std::vector<Total>& totals) {
  std::map<NodeId, Value> results;
  for (auto& [pack, accumulator] : totals) {
    const Value total = accumulator.total();
    for (int lane = 0; lane < std::ssize(pack); ++lane)
      results[pack[lane]] = b_.first(lane == 0 ? total : b_.swap(total, lane));
  }
  return results;
}

void Emitter::for_each_vector(Value first, Value end, int rows,
                              const std::function<void(Value, std::optional<Value>)>& body) {
  const Value last_full = b_.compute(Subtract, {end, b_.integer(rows)});
  const Value next = b_.variable(first);
  b_.loop([&] {
    const Value position = b_.get(next);
    b_.break_unless(b_.compute(LessEqual, {position, last_full}));
    body(position, {});
    b_.set(next, b_.compute(Add, {position, b_.integer(rows)}));
  });
  if (rows == 1) return;
  const Value position = b_.get(next);
  body(position, b_.compute(Subtract, {end, position}));
}

void Emitter::reduce(const Nodes& loops) {
  const Node& shape = graph_[loops[0]];
  const Node& a_term = graph_[shape.operands.back()];
  const int rows = a_term.reduces && a_term.inner() ? 1 : b_.width();
  std::vector<Total> totals = open_totals(loops, rows);
  const Value first = value(shape.operands[0]);
  for_each_vector(first, value(shape.operands[1]), rows,
                  [&](Value position, std::optional<Value> count) { add_turn(totals, {position, rows > 1}, count); });
  for (const auto& [loop, total] : close_totals(totals)) frames_.back().known[loop] = {total};
}

}  // namespace oikos::lower
