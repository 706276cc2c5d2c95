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

// `count` is the number of lanes that hold rows, if not all do.
void Emitter::add_terms(std::vector<Total>& totals, Frame frame, Value position, std::optional<Value> count) {
  const auto holds_row = [&](Value lane) { return count ? b_.compute(Less, {lane, *count}) : b_.boolean(true); };
  const Value mask = frame.mask = count ? holds_row(b_.iota()) : b_.boolean(true);
  within(std::move(frame), [&] {
    Nodes terms;
    for (const Total& total : totals) std::ranges::copy(operands_at(graph_, total.loops, 3), back_inserter(terms));
    write_loops(terms);
    for (auto& [loops, accumulator] : totals) {
      const Node& loop = graph_[loops[0]];
      const Value identity = value(loop.operands[2]);
      if (loops.size() == 1) {
        accumulator.add(b_.compute(Select, {mask, value(loop.operands[3]), identity}));
        continue;
      }
      for (int lane = 0; lane < b_.width(); ++lane) {
        Frame row = turn(loop, {b_.compute(Add, {position, b_.integer(lane)})}, b_.boolean(true));
        const Value term = across(operands_at(graph_, loops, 3), row, lane);
        accumulator.add(b_.compute(Select, {holds_row(b_.integer(lane)), term, identity}));
      }
    }
  });
}

void Emitter::add_full_turn(std::vector<Total>& totals, Value position, bool lanes) {
  Frame frame = turn(graph_[totals[0].loops[0]], {position, lanes}, b_.boolean(true));
  if (!graph_.optimisations.runs || !b_.is_vector(frame.item.slots) || totals.size() < sums_worth_a_test) {
    return add_terms(totals, frame, position, {});
  }
  // The members of a group that is not the home often still lie together, and a load is far cheaper than a gather.
  const Rows run{b_.first(frame.item.slots), true};
  const Value scattered = b_.any(b_.compute(NotEqual, {frame.item.slots, columns_.slots(run)}));
  b_.when(scattered, [&] { add_terms(totals, frame, position, {}); });
  frame.item = run;
  b_.when(b_.compute(Not, {scattered}), [&] { add_terms(totals, frame, position, {}); });
}

void Emitter::reduce(const Nodes& loops) {
  const Node& shape = graph_[loops[0]];
  const Node& a_term = graph_[shape.operands[3]];
  const int rows = a_term.reduces && a_term.inner() ? 1 : b_.width();
  std::vector<Total> totals;
  for (const Nodes& pack : pack_sums(graph_, loops, rows)) {
    const Value identity = value(graph_[pack[0]].operands[2]);
    totals.push_back(
        {pack, {b_, graph_[pack[0]].arithmetic, rows > 1 ? b_.splat(identity) : identity, pack.size() > 1 ? 1 : rows}});
  }

  const Value end = value(shape.operands[1]);
  const Value last_full = b_.compute(Subtract, {end, b_.integer(rows)});
  const Value next = b_.variable(value(shape.operands[0]));
  b_.loop([&] {
    const Value position = b_.get(next);
    b_.break_unless(b_.compute(LessEqual, {position, last_full}));
    add_full_turn(totals, position, rows > 1);
    b_.set(next, b_.compute(Add, {position, b_.integer(rows)}));
  });
  if (rows > 1) {
    const Value position = b_.get(next);
    add_terms(totals, turn(shape, {position, true}, b_.boolean(true)), position, b_.compute(Subtract, {end, position}));
  }

  for (auto& [pack, accumulator] : totals) {
    const Value total = accumulator.total();
    for (int lane = 0; lane < std::ssize(pack); ++lane)
      frames_.back().known[pack[lane]] = {b_.first(lane == 0 ? total : b_.swap(total, lane))};
  }
}

}  // namespace oikos::lower
