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
  const bool renames = (node.op == Op::Slot || node.op == Op::Handle) && !clustered(node.subject);
  if (renames && !known_parent(id) && kept_earlier(id) == nullptr) return rows(node.operands[0]);
  return node.op == Op::Row || node.op == Op::Item ? frame_at(node.depth).item : Rows{value(id)};
}

std::optional<int> Emitter::changing_group(const Node& load) const {
  const graph::Schema& schema = graph_.schema;
  const int group = load.op == Op::Load && live_ != nullptr ? schema.notes[load.keys.column].group : -1;
  if (group < 0) return std::nullopt;
  const bool changes = schema.churns(schema.groups[group].table) || schema.groups[group].latched ||
                       schema.notes[schema.link_column(group)].commanded;
  return changes ? std::optional(group) : std::nullopt;
}

void Emitter::if_stale(int group, const std::function<void()>& body) {
  b_.rarely(b_.compute(NotEqual, {columns_.cell(graph_.schema.groups[group].stale_cell, true), b_.integer(0)}), body);
}

// A stale list is not put right only to be counted.
Value Emitter::headcount(int group, Value parent) {
  const rt::Group& about = graph_.schema.groups[group];
  const Value count = b_.variable(b_.compute(Subtract, {columns_.load(Scalar::Int, {about.end}, {parent}),
                                                        columns_.load(Scalar::Int, {about.begin}, {parent})}));
  if_stale(group, [&] { b_.set(count, service(rt::Service::Headcount, b_.integer(group), parent)); });
  return b_.get(count);
}

Value Emitter::arithmetic(const Node& node) {
  const Node& first = graph_[node.operands[0]];
  const Node& last = graph_[node.operands.back()];
  if (const auto group = changing_group(first); group && node.arithmetic == Subtract && changing_group(last) == group) {
    return headcount(*group, value(first.operands[0]));
  }
  std::vector<Value> operands;
  operands.reserve(node.operands.size());
  for (const NodeId operand : node.operands) operands.push_back(value(operand));
  if (node.op == Op::Math) return call_math(module_, b_, static_cast<MathFunction>(node.immediate), operands);
  for (std::size_t i = 0; i < operands.size() && node.type == Scalar::Int && node.arithmetic == Multiply; ++i) {
    const graph::Bounds bounds = graph_[node.operands[i]].bounds;
    if ((b_.is_vector(operands[0]) || b_.is_vector(operands[1])) && bounds.low >= 0 && bounds.high <= UINT32_MAX)
      operands[i] = narrow(b_, operands[i]);
  }
  if (node.arithmetic == Quotient || node.arithmetic == Remainder) {
    const auto is = [&](std::int64_t number) { return b_.compute(Equal, {operands[1], b_.integer(number)}); };
    operands[1] = b_.compute(Select, {b_.compute(Or, {is(0), is(-1)}), b_.integer(1), operands[1]});
  }
  return b_.compute(node.arithmetic, std::move(operands));
}

// A command may have left holes among a table's slots. The runtime then lists the live ones.
void Emitter::list_rows(int table) {
  if (live_ != nullptr && graph_.schema.tables[table].live >= 0) service(rt::Service::LiveRows, b_.integer(table));
}

Rows Emitter::listed(int table, Rows positions) {
  const int list = graph_.schema.tables[table].live;
  return live_ != nullptr && list >= 0 ? Rows{columns_.load(Scalar::Int, {list}, positions)} : positions;
}

Value Emitter::unless_sparse(int table, Value usual, const std::function<Value()>& otherwise) {
  if (!graph_.uses.load && graph_.schema.tables[table].dead < 0) return usual;
  const Value result = b_.variable(usual);
  const Value sparse =
      b_.compute(NotEqual, {columns_.cell(graph_.schema.tables[table].sparse_cell, false), b_.integer(0)});
  const auto body = [&] { b_.set(result, otherwise()); };
  graph_.schema.tables[table].dead >= 0 ? b_.when(sparse, body) : b_.rarely(sparse, body);
  return b_.get(result);
}

Value Emitter::ask(const Node& node) {
  const auto wanted = static_cast<rt::Service>(node.immediate);
  if (wanted == rt::Service::Read) return read_cell(node.operands[0], value(node.operands[1]));
  if (wanted == rt::Service::Trace)
    return service(wanted, value(node.operands[0]), value(node.operands[1]),
                   live_ != nullptr ? version_ : b_.integer(0));
  if (node.operands.size() == 3) {
    const Value a = value(node.operands[0]);
    const Value b = value(node.operands[1]);
    // Most texts are not wanted. An array has too many scalars to test before each.
    if (wanted == rt::Service::Spell || (wanted == rt::Service::Append && graph_.bits(node.operands[2]) != 0))
      return b_.service(wanted, b_.compute(NotEqual, {a, b_.integer(0)}), a, b, value(node.operands[2]));
    return wanted == rt::Service::Reserve ? reserve(a, b) : service(wanted, a, b, value(node.operands[2]));
  }
  const Value first = value(node.operands.front());
  const Value last = value(node.operands.back());
  const auto call = [&] { return service(wanted, b_.integer(node.subject), first, last); };
  if (wanted != rt::Service::FindId || (live_ != nullptr && graph_.schema.tables[node.subject].dead >= 0))
    return call();
  const Value rows = columns_.cell(graph_.schema.tables[node.subject].rows_cell, graph_.schema.churns(node.subject));
  return unless_sparse(node.subject, b_.compute(Select, {b_.compute(Less, {first, rows}), first, b_.integer(-1)}),
                       call);
}

Value Emitter::load(const Node& node) {
  if (node.op == Op::At && node.immediate != 0) return column_of(node.operands[0]);
  const Rows row = rows(node.operands[node.op == Op::At ? 1 : 0]);
  const std::size_t place = node.op == Op::At ? 2 : 1;
  const auto index = place < node.operands.size() ? std::optional(value(node.operands[place])) : std::nullopt;
  if (node.op == Op::At) {
    const schedule::Cache* cache = cached(node.operands[0]);
    return cache != nullptr ? from_cache(*cache, 0, node.type, row.slots)
                            : columns_.load(node.type, plan_.kept.at(node.operands[0]).keys, row, index);
  }
  if (const auto group = changing_group(node))
    if_stale(*group, [&] { service(rt::Service::Members, b_.integer(*group), row.slots); });
  return columns_.load(node.type, node.keys, row, index);
}

Value Emitter::from_cache(const schedule::Cache& cache, std::size_t place, Scalar type, Value row) {
  refresh(cache, row);
  return columns_.load(type, cache.keys[place], {row});
}

Value Emitter::compute(NodeId id) {
  const Node& node = graph_[id];
  const auto own_row = [&] { return node.closed() ? Rows{b_.integer(0)} : frame_at(0).item; };
  if (const schedule::Cache* cache = node.op == Op::Result ? cached(node.operands[0]) : nullptr) {
    return from_cache(*cache, node.immediate, node.type, own_row().slots);
  }
  if (const schedule::Cache* cache = cached(id)) return from_cache(*cache, 0, node.type, own_row().slots);
  if (const auto parent = known_parent(id)) return *parent;
  if (const graph::Keys* keys = kept_earlier(id)) return columns_.load(node.type, *keys, own_row());
  switch (node.op) {
    case Op::Constant:
      return b_.constant(node.type, node.immediate);
    case Op::Cell:
      if (node.immediate == rt::ledger_cell && !graph_.uses.ledger) return b_.integer(0);
      return columns_.cell(static_cast<int>(node.immediate),
                           node.immediate == rt::step_cell || graph_.schema.churns(node.subject));
    case Op::Local:
      return b_.get(variables_.at(id));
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
    case Op::Load:
    case Op::At:
      return load(node);
    case Op::Slot:
      return columns_.slots(slot_of(node.subject, rows(node.operands[0])));
    case Op::Handle:
      if (!clustered(node.subject)) return value(node.operands[0]);
      return columns_.load(Scalar::Int, {graph_.schema.tables[node.subject].handle_by_slot}, rows(node.operands[0]));
    case Op::Member:
      return columns_.slots(member_of(node.subject, rows(node.operands[0])));
    case Op::Id: {
      const Rows handles = rows(node.operands[0]);
      const graph::Keys ids{graph_.schema.tables[node.subject].ids};
      return unless_sparse(node.subject, columns_.slots(handles),
                           [&] { return columns_.load(Scalar::Int, ids, handles); });
    }
    case Op::Ranked:
      if (live_ != nullptr && graph_.schema.tables[node.subject].live >= 0) {
        return service(rt::Service::Ranked, b_.integer(node.subject), value(node.operands[0]));
      }
      return columns_.slots(slot_of(node.subject, rows(node.operands[0])));
    case Op::Write:
      return write_cell(node);
    case Op::Put: {
      const Value row = value(node.operands[0]);
      const Value turn = value(node.operands[2]);
      store({columns_.write(node.keys, {row}, value(node.operands[1]))}, {});
      return turn;
    }
    case Op::Ask:
      return ask(node);
    case Op::Result:
      return (*find(node.operands[0]))[node.immediate];
    default:
      return arithmetic(node);
  }
}

void Emitter::write_branch(Branch& branch) {
  branch.open = true;
  for (const NodeId input : branch.inputs) value(input);
  const Value condition = value(branch.condition);
  std::vector<Value> variables;
  variables.reserve(branch.results.size());
  for (const NodeId id : branch.results) {
    const Value zero = b_.constant(graph_[id].type, 0);
    variables.push_back(b_.variable(live_ == nullptr && frame_at(0).item.run ? b_.splat(zero) : zero));
  }
  b_.when(b_.any(branch.taken ? condition : b_.compute(Not, {condition})), [&] {
    within({-1, {}, frames_.back().mask}, [&] {
      for (std::size_t i = 0; i < variables.size(); ++i) b_.set(variables[i], value(branch.results[i]));
    });
  });
  for (std::size_t i = 0; i < variables.size(); ++i) frames_.back().known[branch.results[i]] = {b_.get(variables[i])};
  branch.open = false;
}

Value Emitter::value(NodeId id) {
  if (const auto* known = find(id)) return known->front();
  if (const auto found = branches_.by_result.find(id);
      found != branches_.by_result.end() && !branches_.all[found->second].open) {
    write_branch(branches_.all[found->second]);
    return find(id)->front();
  }
  const Value result = compute(id);
  frames_.back().known[id] = {result};
  return result;
}

}  // namespace oikos::lower
