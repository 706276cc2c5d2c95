// A kernel's pass over its rows, and its stores and reports.
#include "compiler/lower/emitter.h"

namespace oikos::lower {

using enum ir::Arithmetic;
using graph::Op;
using ir::Scalar;
using ir::Value;

// Whether there is a fault is found with bools. Which it is matters only in the rare block.
Value Emitter::faulted(NodeId fault) {
  if (const auto found = frames_.back().faulted.find(fault); found != frames_.back().faulted.end())
    return found->second;
  const Node& node = graph_[fault];
  Value result{};
  if (node.op != Op::Compute || kept_earlier(fault) != nullptr || cached(fault) != nullptr) {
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

void Emitter::report(const Node& node) {
  const Frame& row = frames_.back();
  const Value wrong = b_.compute(And, {faulted(node.operands[0]), row.mask});
  b_.rarely(b_.any(wrong), [&] {
    within({-1, {}, row.mask}, [&] {
      const Value site = site_of(node.operands[0]);
      const Value guard = b_.integer(node.immediate);
      b_.service(rt::Service::Fault, wrong, guard, site, columns_.slots(row.item));
    });
  });
}

void Emitter::store(const std::vector<Write>& writes, Value count) {
  const auto store_all = [&](std::optional<Value> lanes) {
    for (const Write& write : writes) b_.store(write.element, write.pointer, write.index, write.value, lanes);
  };
  if (!frame_at(0).item.run) return store_all({});
  if (writes.empty()) return;
  const Value partial = b_.compute(Less, {count, b_.integer(b_.width())});
  b_.when(b_.compute(Not, {partial}), [&] { store_all({}); });
  b_.when(partial, [&] { store_all(count); });
}

void Emitter::fill(const Node& node, Value count) {
  const Rows row = frame_at(0).item;
  const Value filler = value(node.operands[0]);
  const Value keep = value(node.operands[1]);
  const Value next = b_.variable(b_.integer(0));
  b_.loop([&] {
    const Value key = b_.get(next);
    b_.break_unless(b_.compute(Less, {key, b_.integer(node.keys.count)}));
    const Value old = columns_.load(b_.type(filler).scalar, node.keys, row, key);
    store({columns_.write(node.keys, row, b_.compute(Select, {keep, old, filler}), key)}, count);
    b_.set(next, b_.compute(Add, {key, b_.integer(1)}));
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
  graph::Keys keys = plan_.kept.at(id).keys;
  for (const NodeId part : node.op == Op::Pack ? node.operands : Nodes{id}) {
    writes.push_back(columns_.write(keys, row, value(part)));
    ++keys.first;
  }
}

// All is read before anything is written, so a row can be updated in place.
void Emitter::write_outputs(Value count) {
  const Nodes& outputs = plan_.kernels[kernel_].outputs;
  write_loops(outputs);
  std::vector<Write> writes;
  for (const NodeId id : outputs) {
    const Node& node = graph_[id];
    if (node.op == Op::Fill) {
      fill(node, count);
    } else if (node.op != Op::Report) {
      add_writes(id, writes);
    }
  }
  for (const NodeId id : outputs) {
    if (graph_[id].op == Op::Report) report(graph_[id]);
  }
  store(writes, count);
}

// The last vector of a range is read whole, and only its stores and reports are masked.
void Emitter::write_rows(Value first, Value end, Frame frame) {
  const bool lanes = b_.width() > 1 && !plan_.kernels[kernel_].reduces;
  const Value next = b_.variable(first);
  b_.loop([&] {
    const Value slot = b_.get(next);
    b_.break_unless(b_.compute(Less, {slot, end}));
    const Value count = b_.compute(Subtract, {end, slot});
    frame.item = {slot, lanes};
    if (lanes) frame.mask = b_.compute(Less, {b_.iota(), count});
    within(frame, [&] { write_outputs(count); });
    b_.set(next, b_.compute(Add, {slot, b_.integer(lanes ? b_.width() : 1)}));
  });
}

void Emitter::write_kernel(int number) {
  kernel_ = number;
  const schedule::Kernel& kernel = plan_.kernels[kernel_];
  Frame frame{0, {b_.integer(0)}, b_.boolean(true)};
  if (kernel.table == rt::world_table) {
    within(frame, [&] { write_outputs(b_.integer(1)); });
    return;
  }
  const Value begin = b_.parameter(1);
  const Value end = b_.parameter(2);
  if (!graph_.optimisations.runs || !kernel.reads_home || kernel.reduces || !clustered(kernel.table))
    return write_rows(begin, end, frame);

  // One parent's rows at a time, so that what comes through the link is read once and not gathered.
  frame.group = graph_.schema.tables[kernel.table].home;
  const rt::Group& home = graph_.schema.groups[frame.group];
  const Value handle = columns_.load(Scalar::Int, {graph_.schema.link_column(frame.group)}, {begin});
  const Value next_parent = b_.variable(slot_of(home.parent, {handle}).slots);
  const Value next_slot = b_.variable(begin);
  b_.loop([&] {
    const Value first = b_.get(next_slot);
    b_.break_unless(b_.compute(Less, {first, end}));
    frame.parent = b_.get(next_parent);
    const Value stop = b_.compute(Min, {columns_.load(Scalar::Int, {home.end}, {frame.parent}), end});
    write_rows(first, stop, frame);
    b_.set(next_slot, stop);
    b_.set(next_parent, b_.compute(Add, {frame.parent, b_.integer(1)}));
  });
}

}  // namespace oikos::lower
