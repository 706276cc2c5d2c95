// Writes statements, and holds values in locals so that later steps cannot change them.
#include <algorithm>
#include <utility>

#include "compiler/graph/commands.h"
#include "compiler/graph/storing.h"

namespace oikos::graph {

using enum ir::Arithmetic;
using model::Kind;

CommandWriter::CommandWriter(const model::Model& model, Layout& layout, Graph& graph)
    : model_(model),
      layout_(layout),
      graph_(graph),
      schema_(graph.schema),
      op_(graph),
      evaluator_(model, layout, op_, true),
      fields_(model.entities.size()) {
  graph.live = true;
  for (const int index : model.order) {
    const model::Value& value = model.values[index];
    if (value.role == model::Role::Invariant) guarded_.insert(value.entity);
    if (value.stored()) fields_[value.entity].push_back(index);
    if (value.cascade) dependants_.insert(value.entity);
  }
  clears_guarded_ = std::ranges::any_of(model.values, [&](const model::Value& value) {
    return value.role == model::Role::Link && value.type.is(Kind::Optional) && guarded_.contains(value.entity);
  });
}

Procedure CommandWriter::begin(std::string comment, bool script, const Body& body) {
  Procedure procedure{std::move(comment), script};
  procedure_ = &procedure;
  evaluator_.hold_rows_by_id(script);
  block_ = &procedure.body;
  local(ir::Scalar::Int);
  body();
  return procedure;
}

NodeId CommandWriter::local(ir::Scalar type, Bounds bounds) {
  Node node{Op::Local, type, {}, locals_++};
  node.bounds = bounds;
  return procedure_->locals.emplace_back(graph_.make(node));
}

NodeId CommandWriter::variable(NodeId first) {
  const NodeId held = local(graph_[first].type);
  assign({held}, {first});
  return held;
}

void CommandWriter::assign(Nodes locals, Nodes values) {
  if (!locals.empty()) block_->push_back({Is::Assign, std::move(values), std::move(locals)});
}

NodeId CommandWriter::snapshot(NodeId value) { return snapshot({op_.clean(value)})[0]; }

Nodes CommandWriter::snapshot(const Scalars& scalars) {
  Statement statement{Is::Assign};
  std::map<NodeId, NodeId> copies;
  Nodes held;
  for (const Scalar& scalar : scalars) {
    const Node& node = graph_[scalar.value];
    const auto [copy, fresh] = copies.try_emplace(scalar.value, scalar.value);
    if (fresh && node.op != Op::Constant && node.op != Op::Local) {
      copy->second = statement.locals.emplace_back(local(node.type, node.bounds));
      statement.operands.push_back(scalar.value);
    }
    held.push_back(copy->second);
  }
  if (const NodeId fault = op_.worst(scalars); fault != op_.no_fault) {
    statement.operands.push_back(fault);
    statement.locals.push_back(local(ir::Scalar::Int));
    nest(Is::Guard, statement.operands, [&] { fault_at(statement.locals.back()); });
    block_->back().locals = statement.locals;
  } else {
    assign(statement.locals, statement.operands);
  }
  return held;
}

// A test's names outlast `run`, which moves rows, so there a row is held by its id.
std::function<bool(const Leaf&)> CommandWriter::held_by_id() const {
  return [this, in_script = result_ == nullptr](const Leaf& leaf) {
    return in_script && leaf.kind == Kind::Row && schema_.tables[leaf.index].dead >= 0;
  };
}

Val CommandWriter::hold(const Val& value, const model::Type& type) {
  if (value.array) return hold_array(*value.array, type.element());
  const std::vector<Leaf> leaves = leaves_of(model_, type);
  const auto moves = held_by_id();
  Scalars scalars = value.scalars;
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    if (moves(leaves[i])) scalars[i].value = graph_.id(leaves[i].index, scalars[i].value);
  }
  const Nodes held = snapshot(scalars);
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    scalars[i] = op_.clean(moves(leaves[i]) ? graph_.ask(rt::Service::Recall, leaves[i].index, {held[i]}) : held[i]);
  }
  return {scalars};
}

Val CommandWriter::hold_array(const Array& array, const model::Type& element) {
  const std::vector<Leaf> leaves = leaves_of(model_, element);
  const auto moves = held_by_id();
  const int list = lists_++;
  const auto put = [&](const Nodes& state, const Val& item, const Env&) {
    NodeId next = leaves.empty() ? op_(Add, state[0], number(1)) : state[0];
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const NodeId value = item.scalars[i].value;
      next = graph_.ask(rt::Service::Put, list,
                        {next, moves(leaves[i]) ? graph_.id(leaves[i].index, value) : op_.to_bits(value)});
    }
    return Scalars{{next, op_.worst(item.scalars)}};
  };
  const auto filled = evaluator_.fold(array, {model::world, number(0), {}}, {{number(0)}, op_.no_fault}, put);
  const NodeId width = number(std::max<std::int64_t>(std::ssize(leaves), 1));
  const NodeId count = snapshot({{op_(Quotient, filled.values[0], width), filled.fault}})[0];

  const auto each = [this, leaves, list, width, moves](NodeId position) {
    Scalars item;
    for (const Leaf& leaf : leaves) {
      const NodeId bits =
          graph_.ask(rt::Service::Get, list, {op_(Add, op_(Multiply, position, width), number(std::ssize(item)))});
      item.push_back(op_.clean(moves(leaf) ? graph_.ask(rt::Service::Recall, leaf.index, {bits})
                                           : op_.from_bits(bits, leaf.scalar())));
    }
    return Array{{op_.clean(graph_.boolean(true)), {0, {position}}, {item}}};
  };
  const auto loop = std::make_shared<const Loop>(Loop{{Walk::Numbers, 0, number(0), count}, each});
  return {.array = std::make_shared<const Array>(Array{{op_.clean(graph_.boolean(true)), {}, {}, loop}})};
}

Statement CommandWriter::call_of(rt::Service service, Nodes operands) {
  operands.resize(3, number(0));
  return {.is = Is::Service, .operands = std::move(operands), .locals = {local(ir::Scalar::Int)}, .service = service};
}

NodeId CommandWriter::service(rt::Service service, Nodes operands) {
  return block_->emplace_back(call_of(service, std::move(operands))).locals[0];
}

void CommandWriter::nest(Is is, Nodes operands, const Body& body) {
  Statement statement{is, std::move(operands)};
  Statements* const outer = std::exchange(block_, &statement.body);
  body();
  block_ = outer;
  block_->push_back(std::move(statement));
}

void CommandWriter::when(NodeId condition, const Body& body) {
  const auto known = graph_.bits(condition);
  if (!known) return nest(Is::When, {condition}, body);
  if (*known != 0) body();
}

void CommandWriter::for_ledger(const Body& body) {
  nest(Is::Rarely, {op_(NotEqual, graph_.cell(rt::ledger_cell), number(0))}, body);
}

void CommandWriter::count_to(NodeId end, const std::function<void(NodeId)>& body) {
  const NodeId counter = variable(number(0));
  nest(Is::Loop, {}, [&] {
    block_->push_back({Is::BreakUnless, {op_(Less, counter, end)}});
    body(counter);
    assign({counter}, {op_(Add, counter, number(1))});
  });
}

void CommandWriter::send(int parcel, const Scalars& value) {
  const Storage& storage = layout_[parcel];
  Scalars stored = as_stored(op_, storage.leaves, value);
  for (Scalar& scalar : stored) scalar.fault = op_.no_fault;
  const Nodes held = snapshot(stored);
  for (std::size_t i = 0; i < held.size(); ++i)
    block_->push_back({Is::Write, {number(0), held[i], number(0)}, {}, storage.keys[i]});
}

NodeId CommandWriter::is(NodeId outcome, rt::Outcome wanted) {
  return op_(Equal, outcome, number(static_cast<int>(wanted)));
}

}  // namespace oikos::graph
