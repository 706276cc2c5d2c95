// Reductions. In a sum of reals, term r goes to accumulator r mod 4, and the total is (a0 + a2) + (a1 + a3).
// That is the same however the four are rotated, so a loop can rotate them in place of counting.
#include <algorithm>

#include "compiler/lower/emitter.h"

namespace oikos::lower {
namespace {

using enum ir::Arithmetic;
using graph::Op;
using ir::Scalar;
using ir::Value;

constexpr int sum_accumulators = 4;

class Accumulator {
 public:
  /// Each term has `rows` neighbouring rows in its lanes. With 1, its lanes may hold different sums.
  Accumulator(ir::Builder& builder, ir::Arithmetic op, Value identity, int rows)
      : b_(builder), op_(op), rows_(rows), ordered_(op == Add && builder.type(identity).scalar == Scalar::Real) {
    const int count = ordered_ ? std::max(1, sum_accumulators / rows) : 1;
    for (int i = 0; i < count; ++i) variables_.push_back(b_.variable(identity));
  }

  void add(Value term) {
    std::vector<Value> totals = current();
    totals[0] = b_.compute(op_, {term, totals[0]});
    if (ordered_ && rows_ > sum_accumulators) totals[0] = b_.compute(Add, {b_.swap(term, sum_accumulators), totals[0]});
    std::ranges::rotate(totals, totals.begin() + 1);
    for (std::size_t i = 0; i < totals.size(); ++i) b_.set(variables_[i], totals[i]);
  }

  Value total() {
    std::vector<Value> totals = current();
    for (std::size_t half = totals.size() / 2; half > 0; half /= 2) {
      for (std::size_t i = 0; i < half; ++i) totals[i] = b_.compute(op_, {totals[i], totals[i + half]});
    }
    Value total = totals[0];
    if (rows_ == 1) return total;
    if (op_ == Or) return b_.any(total);
    if (op_ == And) return b_.compute(Not, {b_.any(b_.compute(Not, {total}))});
    for (int half = (ordered_ ? std::min(rows_, sum_accumulators) : rows_) / 2; half > 0; half /= 2) {
      total = b_.compute(op_, {total, b_.swap(total, half)});
    }
    return b_.first(total);
  }

 private:
  std::vector<Value> current() {
    std::vector<Value> totals;
    totals.reserve(variables_.size());
    for (const Value variable : variables_) totals.push_back(b_.get(variable));
    return totals;
  }

  ir::Builder& b_;
  ir::Arithmetic op_;
  int rows_;
  bool ordered_;
  std::vector<Value> variables_;
};

Nodes operands_at(const graph::Graph& graph, const Nodes& nodes, std::size_t place) {
  Nodes operands;
  operands.reserve(nodes.size());
  for (const NodeId id : nodes) operands.push_back(graph[id].operands[place]);
  return operands;
}

/// Whether they can be worked out one by one at no cost within the loop.
bool are_shared(const graph::Graph& graph, const Nodes& terms, int depth) {
  return std::ranges::count(terms, terms[0]) == std::ssize(terms) || std::ranges::all_of(terms, [&](NodeId id) {
           return graph[id].type == Scalar::Real && graph[id].free >> depth == 0;
         });
}

}  // namespace

// Whether one term can go in each lane. That pays when they look up a row of one of the world's tables, as
// `budget * taste[stratum]` does: a single load then does for a lookup in each.
bool Emitter::side_by_side(const Nodes& terms, int depth, bool& looks_up) const {
  const Node& first = graph_[terms[0]];
  if (are_shared(graph_, terms, depth)) return true;
  for (int lane = 0; lane < std::ssize(terms); ++lane) {
    const Node& node = graph_[terms[lane]];
    if (node.op != first.op || node.arithmetic != first.arithmetic || node.type != Scalar::Real) return false;
    const graph::Keys next{first.keys.column, first.keys.first + lane, first.keys.step, first.keys.count};
    if (node.op == Op::Load && (node.keys != next || node.operands != first.operands)) return false;
  }
  if (first.op == Op::Load) return looks_up = graph_.schema.columns[first.keys.column].table == rt::world_table;
  if (first.op != Op::Compute) return false;
  for (std::size_t place = 0; place < first.operands.size(); ++place) {
    const Nodes operands = operands_at(graph_, terms, place);
    if (!(graph_[operands[0]].cheap() || are_shared(graph_, operands, depth)) ||
        !side_by_side(operands, depth, looks_up))
      return false;
  }
  return true;
}

Value Emitter::across(const Nodes& terms, int depth) {
  const Node& first = graph_[terms[0]];
  std::vector<Value> parts;
  if (std::ranges::count(terms, terms[0]) == std::ssize(terms)) return b_.splat(value(terms[0]));
  if (are_shared(graph_, terms, depth)) {
    for (const NodeId term : terms) parts.push_back(value(term));
    return b_.pack(std::move(parts));
  }
  if (first.op == Op::Load) return columns_.load_across(first.keys, value(first.operands[1]));
  for (std::size_t place = 0; place < first.operands.size(); ++place)
    parts.push_back(across(operands_at(graph_, terms, place), depth));
  return b_.compute(first.arithmetic, std::move(parts));
}

void Emitter::reduce(const Nodes& loops) {
  const Node& shape = graph_[loops[0]];
  const auto width = static_cast<std::size_t>(b_.width());
  const auto is_sum = [&](NodeId id) { return graph_[id].arithmetic == Add; };
  std::vector<Nodes> packs;
  for (std::size_t i = 0; i < loops.size(); i += packs.back().size()) {
    const Nodes pack(loops.data() + i, loops.data() + std::min(i + width, loops.size()));
    bool looks_up = false;
    const bool packs_well = graph_.optimisations.key_lanes && width > 1 && pack.size() == width &&
                            std::ranges::all_of(pack, is_sum) &&
                            side_by_side(operands_at(graph_, pack, 3), shape.depth, looks_up) && looks_up;
    packs.push_back(packs_well ? pack : Nodes{loops[i]});
  }
  const Node& a_term = graph_[shape.operands[3]];
  const int rows = packs.size() < loops.size() || (a_term.reduces && a_term.inner()) ? 1 : b_.width();

  std::vector<Accumulator> accumulators;
  for (const Nodes& pack : packs) {
    const Value identity = value(graph_[pack[0]].operands[2]);
    accumulators.emplace_back(b_, graph_[pack[0]].arithmetic,
                              rows > 1 || pack.size() > 1 ? b_.splat(identity) : identity, rows);
  }
  const Value end = value(shape.operands[1]);
  const Value next = b_.variable(value(shape.operands[0]));
  b_.loop([&] {
    const Value position = b_.get(next);
    b_.break_unless(b_.compute(Less, {position, end}));
    const Value mask =
        rows > 1 ? b_.compute(Less, {b_.iota(), b_.compute(Subtract, {end, position})}) : b_.boolean(true);
    within(turn(shape, {position, rows > 1}, mask), [&] {
      write_loops(operands_at(graph_, loops, 3));
      for (std::size_t i = 0; i < packs.size(); ++i) {
        const Nodes terms = operands_at(graph_, packs[i], 3);
        const Value term = terms.size() > 1 ? across(terms, shape.depth) : value(terms[0]);
        accumulators[i].add(b_.compute(Select, {mask, term, value(graph_[packs[i][0]].operands[2])}));
      }
    });
    b_.set(next, b_.compute(Add, {position, b_.integer(rows)}));
  });

  for (std::size_t i = 0; i < packs.size(); ++i) {
    const Value total = accumulators[i].total();
    for (int lane = 0; lane < std::ssize(packs[i]); ++lane) {
      frames_.back().known[packs[i][lane]] = {b_.first(lane == 0 ? total : b_.swap(total, lane))};
    }
  }
}

}  // namespace oikos::lower
