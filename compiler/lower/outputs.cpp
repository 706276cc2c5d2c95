// A kernel's stores and reports.
#include <algorithm>
#include <limits>
#include <utility>

#include "compiler/lower/emitter.h"

namespace oikos::lower {

using enum ir::Arithmetic;
using graph::Op;
using ir::Value;

// Whether there is a fault is found with bools. Which it is matters only in the rare block.
Value Emitter::faulted(NodeId fault) {
  if (const auto found = frames_.back().faulted.find(fault); found != frames_.back().faulted.end())
    return found->second;
  const Node& node = graph_[fault];
  Value result{};
  if (!computed_here(fault) || node.arithmetic == RealFromBits) {
    result = b_.compute(Less, {b_.real(0), value(fault)});
  } else if (node.arithmetic == Max) {
    const Value first = faulted(node.operands[0]);
    result = b_.compute(Or, {first, faulted(node.operands[1])});
  } else {
    const Value condition = value(node.operands[0]);
    const Value then = b_.compute(And, {condition, faulted(node.operands[1])});
    const Value otherwise = faulted(node.operands[2]);
    result = b_.compute(Or, {then, b_.compute(And, {b_.compute(Not, {condition}), otherwise})});
  }
  return frames_.back().faulted[fault] = result;
}

Value Emitter::site_of(NodeId fault) {
  return b_.compute(And, {b_.compute(ToInt, {value(fault)}), b_.integer((1 << graph::site_bits) - 1)});
}

bool Emitter::computed_here(NodeId id) const {
  return graph_[id].op == Op::Compute && kept_earlier(id) == nullptr && cached(id) == nullptr &&
         !branches_.by_result.contains(id);
}

std::optional<NodeId> Emitter::operand_of(NodeId id, ir::Arithmetic op) const {
  return computed_here(id) && graph_[id].arithmetic == op ? std::optional(graph_[id].operands[0]) : std::nullopt;
}

std::optional<NodeId> Emitter::tested_for_finite(NodeId condition) const {
  const auto size = operand_of(condition, Less);
  const auto infinity = std::bit_cast<std::int64_t>(std::numeric_limits<double>::infinity());
  return size && graph_.bits(graph_[condition].operands[1]) == infinity ? operand_of(*size, Abs) : std::nullopt;
}

// It holds wherever one of these faults is met or one of these reals is not finite, and perhaps elsewhere: a sum is
// finite only if all its terms are, so one test does for all the reals.
Value Emitter::alarm(Nodes faults, std::set<NodeId> reals) {
  Value raised = b_.boolean(false);
  for (std::set<NodeId> seen; !faults.empty();) {
    const NodeId fault = faults.back();
    faults.pop_back();
    if (!seen.insert(fault).second) continue;
    const Nodes& operands = graph_[fault].operands;
    const auto wrong = operand_of(fault, Select);
    const auto sound = wrong && graph_.bits(operands[2]) == 0 ? operand_of(*wrong, Not) : std::nullopt;
    if (const auto real = sound ? tested_for_finite(*sound) : std::nullopt) {
      reals.insert(*real);
    } else if (operand_of(fault, Max)) {
      faults.insert(faults.end(), operands.begin(), operands.end());
    } else {
      raised = b_.compute(Or, {raised, faulted(fault)});
    }
  }
  if (reals.empty()) return raised;
  std::vector<Value> sums;
  sums.reserve(2 * reals.size());
  for (const NodeId real : reals) sums.push_back(value(real));
  for (std::size_t i = 0; i + 1 < sums.size(); i += 2) sums.push_back(b_.compute(Add, {sums[i], sums[i + 1]}));
  const Value zero = b_.compute(Subtract, {sums.back(), sums.back()});
  return b_.compute(Or, {raised, b_.compute(NotEqual, {b_.compute(RealBits, {zero}), b_.integer(0)})});
}

// A real is stored as if it were finite. Only after an alarm is it tested, and made to give way to the old value.
void Emitter::guard_outputs(const Nodes& outputs) {
  Nodes reports;
  Nodes faults;
  std::set<NodeId> reals;
  std::map<NodeId, Value> mended;
  for (const NodeId id : outputs) {
    if (!graph_[id].is_effect()) continue;
    const NodeId operand = graph_[id].operands[0];
    if (graph_[id].op == Op::Report) {
      reports.push_back(id);
      faults.push_back(operand);
    } else if (const auto sound = operand_of(operand, Select); sound && !mended.contains(operand)) {
      const auto real = tested_for_finite(*sound);
      if (real != graph_[operand].operands[1] || !graph_.optimisations.alarm) continue;
      reals.insert(*real);
      mended[operand] = b_.variable(frame_at(0).item.run ? b_.splat(value(*real)) : value(*real));
    }
  }
  if (reports.empty() && mended.empty()) return;

  const Value mask = frames_.back().mask;
  const auto inspect = [&] {
    within({-1, {}, mask}, [&] {
      for (const NodeId id : reports) {
        const NodeId fault = graph_[id].operands[0];
        const Value wrong = b_.compute(And, {faulted(fault), mask});
        const Value site = site_of(fault);
        b_.service(rt::Service::Fault, wrong, b_.integer(graph_[id].immediate), site, columns_.slots(frame_at(0).item));
      }
      for (const auto& [id, variable] : mended) b_.set(variable, value(id));
    });
  };
  const Value raised = graph_.optimisations.alarm ? alarm(faults, reals) : b_.boolean(true);
  b_.rarely(b_.any(raised),
            [&] { b_.is_vector(mask) ? b_.when(b_.any(b_.compute(And, {raised, mask})), inspect) : inspect(); });
  for (const auto& [id, variable] : mended) frames_.back().known[id] = {b_.get(variable)};
}

void Emitter::store(const std::vector<Write>& writes, std::optional<Value> count) {
  for (const Write& write : writes) b_.store(write.element, write.pointer, write.index, write.value, count);
}

void Emitter::store_up_to(const std::vector<Write>& writes, std::optional<Value> count) {
  if (!frame_at(0).item.run || writes.empty()) return store(writes, {});
  const Value partial = b_.compute(Less, {*count, b_.integer(b_.width())});
  b_.when(b_.compute(Not, {partial}), [&] { store(writes, {}); });
  b_.when(partial, [&] { store(writes, count); });
}

void Emitter::fill(const Node& node, std::optional<Value> count) {
  const Rows row = frame_at(0).item;
  const Value filler = value(node.operands[0]);
  const Value keep = value(node.operands[1]);
  b_.count(b_.integer(0), b_.integer(node.keys.count), 1, [&](Value key) {
    const Value old = columns_.load(b_.type(filler).scalar, node.keys, row, key);
    store_up_to({columns_.write(node.keys, row, b_.compute(Select, {keep, old, filler}), key)}, count);
  });
}

void Emitter::add_writes(NodeId id, std::vector<Write>& writes) {
  const Node& node = graph_[id];
  const Rows row = frame_at(0).item;
  if (node.op == Op::Store) {
    graph::Keys keys = node.keys;
    if (const auto second = plan_.second_buffers.find(keys.column); second != plan_.second_buffers.end())
      keys.column = second->second;
    const Value stored = value(node.operands[0]);
    writes.push_back(columns_.write(keys, row, stored,
                                    node.operands.size() > 1 ? std::optional(value(node.operands[1])) : std::nullopt));
    return;
  }
  const auto stamp = [&] {
    return b_.compute(Add, {columns_.cell(rt::epoch_cell, false), columns_.cell(rt::tick_cell, false)});
  };
  graph::Keys keys = plan_.kept.at(id).keys;
  for (const NodeId part : node.op == Op::Pack ? node.operands : Nodes{id}) {
    writes.push_back(columns_.write(keys, row, lasting(value(part), keys, stamp)));
    ++keys.first;
  }
}

// All is read before anything is written, so a row can be updated in place.
std::vector<Write> Emitter::prepare_outputs(std::optional<Value> count) {
  const Nodes& outputs = plan_.kernels[kernel_].outputs;
  Branches branches = std::exchange(branches_, {});  // A branch may read any of the loops.
  write_loops(outputs);
  branches_ = std::move(branches);
  guard_outputs(outputs);
  std::vector<Write> writes;
  for (const NodeId id : outputs) {
    const Node& node = graph_[id];
    if (node.op == Op::Fill) {
      fill(node, count);
    } else if (node.op == Op::Store || !node.is_effect()) {
      add_writes(id, writes);
    }
  }
  return writes;
}

}  // namespace oikos::lower
