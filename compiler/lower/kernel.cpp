// A kernel's pass over its rows.
#include <algorithm>

#include "compiler/lower/emitter.h"

namespace oikos::lower {

using enum ir::Arithmetic;
using ir::Scalar;
using ir::Value;

void Emitter::write_row(Value slot, Value end, Frame frame, bool lanes) {
  const Value count = b_.compute(Subtract, {end, slot});
  frame.item = {slot, lanes};
  if (lanes) frame.mask = b_.compute(Less, {b_.iota(), count});
  within(frame, [&] { store_up_to(prepare_outputs(count), count); });
}

// Whether any of a vector of parents has enough members for them to be better in the lanes.
Value Emitter::has_many_members(Value slot) {
  Value many = b_.boolean(false);
  for (const int number : plan_.kernels[kernel_].summed) {
    const rt::Group& group = graph_.schema.groups[number];
    const Value members = b_.compute(Subtract, {columns_.load(Scalar::Int, {group.end}, {slot, true}),
                                                columns_.load(Scalar::Int, {group.begin}, {slot, true})});
    const bool lie_together = clustered(group.table) && graph_.schema.tables[group.table].home == number;
    many = b_.compute(Or, {many, b_.compute(Less, {b_.integer(lie_together ? 3 : 12), members})});
  }
  return b_.any(many);
}

// The last vector of a range is read whole, and only its stores and reports are masked.
void Emitter::write_rows(Value first, Value end, const Frame& frame) {
  const schedule::Kernel& kernel = plan_.kernels[kernel_];
  const bool either = kernel.reduces && graph_.optimisations.small_groups && plan_.when == schedule::When::Tick &&
                      !kernel.summed.empty() && !kernel.summed.contains(-1);
  const bool lanes = b_.width() > 1 && (!kernel.reduces || either);
  const Value next = b_.variable(first);
  b_.loop([&] {
    const Value slot = b_.get(next);
    b_.break_unless(b_.compute(Less, {slot, end}));
    const Value after = b_.compute(Add, {slot, b_.integer(lanes ? b_.width() : 1)});
    if (lanes && either) {
      const Value many = has_many_members(slot);
      b_.when(b_.compute(Not, {many}), [&] { write_row(slot, end, frame, true); });
      b_.when(many, [&] {
        b_.count(slot, b_.compute(Min, {after, end}), 1, [&](Value one) { write_row(one, end, frame, false); });
      });
    } else {
      write_row(slot, end, frame, lanes);
    }
    b_.set(next, after);
  });
}

// One parent's rows at a time, so that what comes through the link is read once and not gathered.
void Emitter::write_runs(Frame frame) {
  const Value end = b_.parameter(2);
  const rt::Group& home = graph_.schema.groups[frame.group];
  const Value handle = columns_.load(Scalar::Int, {graph_.schema.link_column(frame.group)}, {b_.parameter(1)});
  const Value next_parent = b_.variable(slot_of(home.parent, {handle}).slots);
  const Value next_slot = b_.variable(b_.parameter(1));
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

std::pair<Value, Value> Emitter::rows_under(int table, Value parent) {
  const rt::Table& about = graph_.schema.tables[table];
  if (about.home >= 0) {
    const rt::Group& home = graph_.schema.groups[about.home];
    return {columns_.load(Scalar::Int, {home.begin}, {parent}), columns_.load(Scalar::Int, {home.end}, {parent})};
  }
  const Value first = b_.compute(Multiply, {parent, b_.integer(rt::block_rows)});
  const Value end = b_.compute(Add, {first, b_.integer(rt::block_rows)});
  return {first, b_.compute(Min, {end, columns_.cell(about.rows_cell, false)})};
}

// Writes the rows of one parent or block, and sums their new state while it is still in registers.
void Emitter::write_family(const Nodes& carries, const Frame& family) {
  const auto visit = [&](Rows rows, Value mask, std::optional<Value> count, const std::function<void()>& add) {
    within({0, rows, mask, family.group, family.parent}, [&] {
      const std::vector<Write> writes = prepare_outputs({});
      add();
      store(writes, count);
    });
  };
  const auto [first, end] = rows_under(plan_.kernels[kernel_].table, family.parent);
  for (const auto& [carry, total] : sum_up(carries, first, end, b_.width(), visit)) {
    store({columns_.write(graph_[carry].keys, {family.parent}, total)}, {});
  }
}

void Emitter::write_kernel(int number) {
  kernel_ = number;
  const schedule::Kernel& kernel = plan_.kernels[kernel_];
  branches_ = find_branches(graph_, kernel.outputs, [&](NodeId id) { return kept_earlier(id) != nullptr; });
  Frame frame{0, {b_.integer(0)}, b_.boolean(true)};
  if (kernel.table == rt::world_table) {
    within(frame, [&] { store(prepare_outputs({}), {}); });
    return;
  }
  const bool by_parent = kernel.over != kernel.table ||
                         (graph_.optimisations.runs && kernel.reads_home && !kernel.reduces && clustered(kernel.table));
  if (!by_parent) return write_rows(b_.parameter(1), b_.parameter(2), frame);
  frame.group = graph_.schema.tables[kernel.table].home;
  if (frame.group >= 0) columns_.fetch_ahead();
  if (kernel.over == kernel.table) return write_runs(frame);

  Nodes carries;
  std::ranges::copy_if(kernel.outputs, back_inserter(carries),
                       [&](NodeId id) { return graph_[id].op == graph::Op::Carry; });
  b_.count(b_.parameter(1), b_.parameter(2), 1, [&](Value parent) {
    frame.parent = parent;
    within({-1, {}, frame.mask}, [&] { write_family(carries, frame); });
  });
}

}  // namespace oikos::lower
