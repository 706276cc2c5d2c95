// Live kernels: procedures, and the caches that they call. They take one row at a time.
#include "compiler/lower/emitter.h"

namespace oikos::lower {

using enum ir::Arithmetic;
using graph::Op;
using ir::Scalar;
using ir::Value;
using Is = graph::Statement::Is;

const schedule::Cache* Emitter::cached(NodeId id) const {
  if (live_ == nullptr || id == own_cache_) return nullptr;
  const auto found = live_->caches.find(id);
  return found != live_->caches.end() ? &found->second : nullptr;
}

void Emitter::refresh(const schedule::Cache& cache, Value row) {
  b_.invoke(live_->first_kernel + cache.number, row, b_.compute(Add, {row, b_.integer(1)}));
}

Value Emitter::service(rt::Service service, Value a, std::optional<Value> b, std::optional<Value> c) {
  return b_.service(service, b_.boolean(true), a, b.value_or(a), c.value_or(a));
}

void Emitter::write(graph::Keys keys, Value row, Value stored, std::optional<Value> index) {
  const Write ready = columns_.write(keys, {row}, stored, index);
  b_.store(ready.element, ready.pointer, ready.index, ready.value);
  if (const int version = graph_.schema.columns[keys.column].version_cell; version >= 0) {
    b_.store(rt::Element::I64, b_.parameter(0), b_.integer(version),
             b_.compute(Add, {columns_.cell(version, true), b_.integer(1)}));
  }
}

Value Emitter::column_of(NodeId pack) {
  const schedule::Cache* cache = cached(pack);
  if (cache == nullptr) return b_.integer(plan_.kept.at(pack).keys.column);
  const int table = graph_[pack].table;
  list_rows(table);
  b_.count(b_.integer(0), columns_.cell(graph_.schema.tables[table].rows_cell, true), 1,
           [&](Value position) { refresh(*cache, listed(table, {position}).slots); });
  return b_.integer(cache->keys[0].column);
}

void Emitter::write_cache(NodeId id) {
  const schedule::Cache& cache = live_->caches.at(id);
  const Node& node = graph_[id];
  const Value row = b_.parameter(1);
  own_cache_ = id;
  Value version = b_.integer(0);
  for (const int cell : cache.versions) version = b_.compute(Add, {version, columns_.cell(cell, true)});
  version_ = version;
  const Value stale = b_.compute(NotEqual, {columns_.load(Scalar::Int, cache.stamp, {row}), version});
  b_.when(graph_.optimisations.cache ? stale : b_.boolean(true), [&] {
    within({0, {row}, b_.boolean(true)}, [&] {
      write_loops({id});
      std::vector<Value> values = node.op == Op::Iterate ? *find(id) : std::vector<Value>{};
      for (const NodeId part : node.op == Op::Pack ? node.operands : Nodes(values.empty() ? 1 : 0, id))
        values.push_back(value(part));
      values[0] = lasting(values[0], cache.keys[0], [&] { return version; });
      for (std::size_t i = 0; i < values.size(); ++i) write(cache.keys[i], row, values[i]);
      write(cache.stamp, row, version);
    });
  });
}

void Emitter::write_statement(const graph::Statement& statement) {
  const Nodes& operands = statement.operands;
  const auto body = [&] {
    for (const graph::Statement& inner : statement.body) write_statement(inner);
  };
  const auto set = [&](std::size_t local, Value to) { b_.set(variables_.at(statement.locals[local]), to); };
  const bool guards = statement.is == Is::Guard;
  std::vector<Value> values;
  Frame frame = within({graph::procedure_depth, {}, b_.boolean(true)}, [&] {
    write_loops(operands);
    branches_ = find_branches(
        graph_, operands, [&](NodeId id) { return find(id) != nullptr || cached(id) != nullptr; },
        graph::procedure_depth);
    for (std::size_t i = 0; i < operands.size(); ++i)
      values.push_back(guards && i + 1 == operands.size() ? faulted(operands[i]) : value(operands[i]));
    branches_ = {};
  });

  switch (statement.is) {
    case Is::Guard:
      b_.rarely(values.back(), [&] {
        within(std::move(frame), [&] { set(values.size() - 1, site_of(operands.back())); });
        body();
      });
      values.pop_back();
      [[fallthrough]];
    case Is::Assign:
      for (std::size_t i = 0; i < values.size(); ++i) set(i, values[i]);
      return;
    case Is::Write:
      return write(statement.keys, values[0], values[1], values[2]);
    case Is::Prefetch:
      return columns_.prefetch(statement.keys, values[0]);
    case Is::SetCell:
      return b_.store(rt::Element::I64, b_.parameter(0), values[0], values[1]);
    case Is::Service:
      return set(0, service(statement.service, values[0], values[1], values[2]));
    case Is::When:
      return b_.when(values[0], body);
    case Is::Rarely:
      if (b_.constant_bits(values[0]) != 0) b_.rarely(values[0], body);
      return;
    case Is::Loop:
      return b_.loop(body);
    case Is::BreakUnless:
      return b_.break_unless(values[0]);
  }
}

void Emitter::write_usual(const graph::Procedure& procedure, int general) {
  Value flags = columns_.cell(rt::ledger_cell, false);
  for (const rt::Table& table : graph_.schema.tables) {
    if (table.sparse_cell >= 0 && table.dead < 0)
      flags = b_.compute(Or, {flags, columns_.cell(table.sparse_cell, false)});
  }
  const Value usual = b_.compute(Equal, {flags, b_.integer(0)});
  b_.when(usual, [&] { write_procedure(procedure); });
  b_.rarely(b_.compute(Not, {usual}), [&] { b_.invoke(general, b_.parameter(1), b_.parameter(2)); });
}

// The part of a draw's key that follows from the seed, the tick and its name is the same for every attempt.
void Emitter::write_keys(const graph::Statements& statements) {
  std::set<NodeId> seen;
  for (const graph::Statement& statement : statements) {
    for (Nodes open = statement.operands; !open.empty();) {
      const NodeId id = open.back();
      const Node& node = graph_[id];
      open.pop_back();
      if (!seen.insert(id).second || cached(id) != nullptr) continue;
      if (node.op == Op::Math && node.operands[0] == graph_.tick_key) value(id);
      std::ranges::copy(inputs_of(node), back_inserter(open));
    }
    write_keys(statement.body);
  }
}

void Emitter::write_procedure(const graph::Procedure& procedure) {
  for (const NodeId local : procedure.locals) {
    variables_[local] = b_.variable(variables_.empty() ? b_.parameter(2) : b_.constant(graph_[local].type, 0));
  }
  within({-1, {}, b_.boolean(true)}, [&] {
    if (graph_.optimisations.hoist && !procedure.script) write_keys(procedure.body);
    for (const graph::Statement& statement : procedure.body) write_statement(statement);
  });
}

}  // namespace oikos::lower
