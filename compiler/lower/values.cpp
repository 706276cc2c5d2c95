// Nodes that are not loops or effects.
#include <ranges>

#include "compiler/lower/emitter.h"

namespace oikos::lower {

using enum ir::Arithmetic;
using graph::Op;
using ir::Scalar;
using ir::Value;

Frame Emitter::within(Frame frame, const std::function<void()>& body) {
  frames_.push_back(std::move(frame));
  body();
  frame = std::move(frames_.back());
  frames_.pop_back();
  return frame;
}

Frame& Emitter::frame_at(int depth) { return *std::ranges::find(frames_, depth, &Frame::depth); }

const std::vector<Value>* Emitter::find(NodeId id) const {
  for (const Frame& frame : frames_ | std::views::reverse) {
    if (const auto found = frame.known.find(id); found != frame.known.end()) return &found->second;
  }
  return nullptr;
}

const graph::Keys* Emitter::kept_earlier(NodeId id) const {
  const auto kept = plan_.kept.find(id);
  return kept != plan_.kept.end() && kept->second.kernel < kernel_ ? &kept->second.keys : nullptr;
}

bool Emitter::clustered(int table) const {
  return plan_.when != schedule::When::Start && graph_.schema.tables[table].home >= 0;
}

Rows Emitter::slot_of(int table, Rows handles) {
  return clustered(table) ? Rows{columns_.load(Scalar::Int, {graph_.schema.tables[table].slot_by_handle}, handles)}
                          : handles;
}

Rows Emitter::member_of(int group, Rows positions) {
  const rt::Group& columns = graph_.schema.groups[group];
  if (clustered(columns.table) && graph_.schema.tables[columns.table].home == group) return positions;
  return {columns_.load(Scalar::Int, {columns.order}, positions)};
}

std::optional<Value> Emitter::known_parent(NodeId id) {
  for (const Frame& frame : frames_) {
    const auto child = frame.group >= 0 ? graph_.child_of(id, frame.group) : std::nullopt;
    if (!child) continue;
    const Node& row = graph_[*child];
    if ((row.op == Op::Row || row.op == Op::Item) && row.depth == frame.depth) return frame.parent;
  }
  return std::nullopt;
}

Rows Emitter::rows(NodeId id) {
  const Node& node = graph_[id];
  return node.op == Op::Row || node.op == Op::Item ? frame_at(node.depth).item : Rows{value(id)};
}

Value Emitter::arithmetic(const Node& node) {
  std::vector<Value> operands;
  operands.reserve(node.operands.size());
  for (const NodeId operand : node.operands) operands.push_back(value(operand));
  if (node.op == Op::Math) return call_math(module_, b_, static_cast<MathFunction>(node.immediate), operands);
  if (node.arithmetic == Quotient || node.arithmetic == Remainder) {
    const auto is = [&](std::int64_t number) { return b_.compute(Equal, {operands[1], b_.integer(number)}); };
    operands[1] = b_.compute(Select, {b_.compute(Or, {is(0), is(-1)}), b_.integer(1), operands[1]});
  }
  return b_.compute(node.arithmetic, std::move(operands));
}

Value Emitter::compute(NodeId id) {
  const Node& node = graph_[id];
  const auto index = [&](std::size_t operand) {
    return operand < node.operands.size() ? std::optional(value(node.operands[operand])) : std::nullopt;
  };
  if (const auto parent = known_parent(id)) return *parent;
  if (const graph::Keys* keys = kept_earlier(id)) {
    return columns_.load(node.type, *keys, node.closed() ? Rows{b_.integer(0)} : frame_at(0).item);
  }
  switch (node.op) {
    case Op::Constant:
      return b_.constant(node.type, node.immediate);
    case Op::Cell:
      return columns_.cell(static_cast<int>(node.immediate));
    case Op::Row:
    case Op::Item:
      return columns_.slots(rows(id));
    case Op::Carried:
      return frame_at(node.depth).carried[node.immediate];
    case Op::Data: {
      const std::vector<double>& table = graph_.data[node.immediate];
      const Value at = value(node.operands[0]);
      const int count = static_cast<int>(table.size());
      if (columns_.can_permute(count, at)) return columns_.permute(count, [&](int i) { return b_.real(table[i]); }, at);
      return b_.gather(rt::Element::F64, b_.data(static_cast<int>(node.immediate)), at);
    }
    case Op::Load: {
      const Rows row = rows(node.operands[0]);
      return columns_.load(node.type, node.keys, row, index(1));
    }
    case Op::At: {
      const Rows row = rows(node.operands[1]);
      return columns_.load(node.type, plan_.kept.at(node.operands[0]).keys, row, index(2));
    }
    case Op::Slot:
      return columns_.slots(slot_of(node.subject, rows(node.operands[0])));
    case Op::Handle:
      if (!clustered(node.subject)) return value(node.operands[0]);
      return columns_.load(Scalar::Int, {graph_.schema.tables[node.subject].handle_by_slot}, rows(node.operands[0]));
    case Op::Member:
      return columns_.slots(member_of(node.subject, rows(node.operands[0])));
    case Op::Find: {
      const Value key = value(node.operands[0]);
      const Value table = b_.integer(node.subject);
      return b_.service(rt::Service::FindKey, b_.boolean(true), table, key, table);
    }
    case Op::Result:
      return (*find(node.operands[0]))[node.immediate];
    default:
      return arithmetic(node);
  }
}

Value Emitter::value(NodeId id) {
  if (const auto* known = find(id)) return known->front();
  const Value result = compute(id);
  frames_.back().known[id] = {result};
  return result;
}

}  // namespace oikos::lower
