// Finds the loops that can run as one, and writes those that go in order.
#include <algorithm>
#include <span>
#include <tuple>
#include <unordered_set>

#include "compiler/lower/emitter.h"

namespace oikos::lower {
namespace {

using enum ir::Arithmetic;
using graph::Op;
using graph::Walk;
using ir::Value;

/// More than these would not fit in registers.
constexpr std::size_t max_fused_reductions = 24;
constexpr std::size_t max_fused_iterations = 4;

}  // namespace

// They are written before the loop opens. So two loops of one depth are never open at once.
const Nodes& Emitter::invariants(NodeId loop) {
  const auto [entry, fresh] = invariants_.try_emplace(loop);
  std::unordered_set<NodeId> seen;
  for (Nodes open(fresh ? 1 : 0, loop); !open.empty();) {
    const Node& node = graph_[open.back()];
    open.pop_back();
    for (const NodeId input : inputs_of(node)) {
      if (seen.insert(input).second)
        (graph_[input].free >> graph_[loop].depth == 0 ? entry->second : open).push_back(input);
    }
  }
  return entry->second;
}

void Emitter::write_loops(const Nodes& wanted) {
  // A loop's wave is the length of the longest chain of loops that must end before it.
  std::map<std::tuple<int, Op, bool, Walk, int, int, NodeId, NodeId>, Nodes> alike;
  std::unordered_map<NodeId, int> waves;
  const std::function<int(NodeId)> wave_after = [&](NodeId id) {
    if (find(id) != nullptr || kept_earlier(id) != nullptr || cached(id) != nullptr) return 0;
    if (const auto found = waves.find(id); found != waves.end()) return found->second;
    const Node& node = graph_[id];
    int wave = 0;
    for (const NodeId input : node.is_loop() ? std::span(invariants(id)) : inputs_of(node))
      wave = std::max(wave, wave_after(input));
    if (node.is_loop()) {
      const Node& last = graph_[node.operands.back()];
      alike[{wave++, node.op, last.reduces && last.inner(), node.walk, node.subject, node.depth, node.operands[0],
             node.operands[1]}]
          .push_back(id);
    }
    return waves[id] = wave;
  };
  for (const NodeId id : wanted) wave_after(id);

  for (auto& [key, loops] : alike) {
    std::ranges::sort(loops);
    const bool reduces = graph_[loops[0]].op == Op::Reduce;
    const bool fills = graph_[loops[0]].walk == Walk::List;
    const std::size_t limit = !graph_.optimisations.fuse || fills ? 1
                              : reduces                           ? max_fused_reductions
                                                                  : max_fused_iterations;
    for (std::size_t first = 0; first < loops.size(); first += limit) {
      const Nodes fused(loops.data() + first, loops.data() + std::min(first + limit, loops.size()));
      for (const NodeId loop : fused) {
        for (const NodeId input : invariants(loop)) {
          if (graph_[input].op != Op::Iterate) value(input);
        }
      }
      const Node& loop = graph_[fused[0]];
      if (loop.walk == Walk::Ids || loop.walk == Walk::Slots) list_rows(loop.subject);
      // For `turn`. If an earlier kernel stored the loop's bounds, the parent is not at hand.
      if (loop.walk == Walk::Members && kept_earlier(loop.operands[0]) == nullptr)
        value(graph_[loop.operands[0]].operands[0]);
      reduces ? reduce(fused) : fills ? fill_list(fused[0]) : iterate(fused);
    }
  }
}

Frame Emitter::turn(const Node& loop, Rows position, Value mask) {
  Frame frame{loop.depth, position, mask};
  if (loop.walk == Walk::Slots) frame.item = listed(loop.subject, position);
  if (loop.walk == Walk::Ids) frame.item = slot_of(loop.subject, listed(loop.subject, position));
  if (loop.walk == Walk::Members) {
    frame.item = member_of(loop.subject, position);
    if (const auto* parent = find(graph_[loop.operands[0]].operands[0])) {
      frame.group = loop.subject;
      frame.parent = parent->front();
    }
  }
  return frame;
}

// Lanes may need different numbers of turns. One that is done keeps its values while the others go on.
void Emitter::iterate(const Nodes& loops) {
  const Node& shape = graph_[loops[0]];
  const Value end = value(shape.operands[1]);
  const Value counter = b_.variable(b_.is_vector(end) ? b_.splat(value(shape.operands[0])) : value(shape.operands[0]));
  std::vector<std::vector<Value>> variables;
  std::vector<Value> masks;
  for (const NodeId id : loops) {
    const Node& loop = graph_[id];
    const bool lanes =
        std::ranges::any_of(invariants(id), [&](NodeId input) { return b_.is_vector(find(input)->front()); });
    masks.push_back(lanes ? frames_.back().mask : b_.boolean(true));
    auto& own = variables.emplace_back();
    for (const NodeId start : std::span(loop.operands).subspan(3, loop.carried())) {
      own.push_back(b_.variable(lanes ? b_.splat(value(start)) : value(start)));
    }
  }

  b_.loop([&] {
    const Value position = b_.get(counter);
    Value running = b_.compute(NotEqual, {position, end});
    if (!b_.is_vector(running)) {
      b_.break_unless(running);
      running = b_.boolean(true);
    }
    std::vector<Frame> frames;
    std::vector<Value> actives;
    Value any_active = b_.boolean(false);
    for (std::size_t i = 0; i < loops.size(); ++i) {
      const Node& loop = graph_[loops[i]];
      Frame frame = turn(loop, {position}, masks[i]);
      for (const Value variable : variables[i]) frame.carried.push_back(b_.get(variable));
      frames.push_back(
          within(std::move(frame), [&] { actives.push_back(b_.compute(And, {running, value(loop.operands[2])})); }));
      frames[i].mask = b_.compute(And, {masks[i], actives[i]});
      any_active = b_.compute(Or, {any_active, b_.constant_bits(actives[i]) ? actives[i] : frames[i].mask});
    }
    if (b_.constant_bits(any_active) != 1) b_.break_unless(b_.any(any_active));

    for (std::size_t i = 0; i < loops.size(); ++i) {
      const Node& loop = graph_[loops[i]];
      const Nodes nexts(loop.operands.end() - static_cast<std::ptrdiff_t>(loop.carried()), loop.operands.end());
      within(std::move(frames[i]), [&] {
        write_loops(nexts);
        for (std::size_t place = 0; place < nexts.size(); ++place) {
          const Value next = value(nexts[place]);
          b_.set(variables[i][place], b_.compute(Select, {actives[i], next, frames_.back().carried[place]}));
        }
      });
    }
    b_.set(counter, b_.compute(Select, {running, b_.compute(Add, {position, b_.integer(1)}), position}));
  });

  for (std::size_t i = 0; i < loops.size(); ++i) {
    for (const Value variable : variables[i]) frames_.back().known[loops[i]].push_back(b_.get(variable));
  }
}

}  // namespace oikos::lower
