// `add`, `take`, `move`, `set` and `spawn`.
#include <algorithm>

#include "compiler/graph/commands.h"
#include "compiler/graph/storing.h"

namespace oikos::graph {

using enum ir::Arithmetic;
using model::Role;

Nodes CommandWriter::storable(const model::Expr& expr, const Env& env) {
  const std::vector<Leaf> leaves = leaves_of(model_, expr.type);
  Scalars scalars = evaluator_.scalars(expr, env);
  clear_absent(op_, leaves, scalars);
  keep_finite(op_, leaves, scalars, scalars, expr.span);
  return snapshot(scalars);
}

std::vector<CommandWriter::Spot> CommandWriter::locate(const model::Expr& target, const Env& env) {
  // Reading it meets every fault and removed row that writing it would.
  Scalars parts{{number(0), op_.worst(evaluator_.scalars(target, env))}};
  std::vector<std::size_t> strides;
  std::size_t first = 0;
  const model::Expr* place = &target;
  for (; place->op != model::Op::Read; place = place->operands[0]) {
    const model::Type& whole = (*place)[0].type;
    if (place->op == model::Op::Field) {
      for (int field = 0; field < place->index; ++field)
        first += model_.size(model_.records[whole.index].fields[field].type);
    } else if (place->op != model::Op::Key) {
      ++first;
    } else if (model_.key_count(whole) > 1) {
      parts.push_back(op_.clean(evaluator_.scalars((*place)[1], env)[0].value));
      strides.push_back(model_.size(place->type));
    }
  }
  if (!place->operands.empty()) parts[0].value = evaluator_.scalars((*place)[0], env)[0].value;
  const Nodes held = snapshot(parts);

  const Storage& storage = layout_[place->index];
  // Within a bundle of optionals that are known to be present, their contents are not neighbours.
  const bool spaced =
      (target.op == model::Op::Unwrap || target.op == model::Op::Require) && target.type.is(model::Kind::Bundle);
  std::vector<Spot> spots;
  for (std::size_t leaf = first; std::ssize(spots) < model_.size(target.type); ++leaf) {
    if (spaced && (leaf - first + 1) % model_.size(target[0].type.leaf()) == 0) continue;
    NodeId index = number(0);
    for (std::size_t i = 0; i < strides.size(); ++i) {
      const int step = storage.keys[leaf + strides[i]].first - storage.keys[leaf].first;
      index = op_(Add, index, op_(Multiply, held[i + 1], number(step)));
    }
    spots.push_back({storage.leaves[leaf], storage.keys[leaf], held[0], index});
  }
  return spots;
}

NodeId CommandWriter::read(const Spot& spot) {
  return snapshot(graph_.load(spot.leaf.scalar(), spot.keys, spot.row, spot.index));
}

void CommandWriter::write(const Spot& spot, NodeId value, NodeId old) {
  if (region_->journal) {
    service(rt::Service::Note, {number(spot.keys.column), op_(Add, number(spot.keys.first), spot.index), spot.row});
  } else {
    region_->undo.push_back({Is::Write, {spot.row, old, spot.index}, {}, spot.keys});
  }
  block_->push_back({Is::Write, {spot.row, value, spot.index}, {}, spot.keys});
}

void CommandWriter::note_transfer(NodeId amount, const Spot* from, const Spot* to) {
  const auto column = [](const Spot* spot) { return spot != nullptr ? spot->keys.column : -1; };
  const auto key = [&](const Spot* spot) {
    return spot != nullptr ? op_(Add, number(spot->keys.first), spot->index) : number(0);
  };
  const auto [entry, fresh] =
      transfers_.try_emplace({actor_.exchange, column(from), column(to)}, schema_.transfers.size());
  if (fresh) {
    schema_.transfers.push_back({actor_.exchange, column(from), column(to),
                                 graph_[amount].type == ir::Scalar::Int ? rt::Kind::Int : rt::Kind::Real});
  }
  const Nodes operands{number(entry->second), op_.to_bits(amount),
                       op_(Or, op_(ShiftLeft, key(from), number(32)), key(to))};
  if (!region_->journal) return region_->ledger.push_back(call_of(rt::Service::Transfer, operands));
  for_ledger([&] { service(rt::Service::Transfer, operands); });
}

void CommandWriter::transfer(const Step& step, const Env& env) {
  const Nodes amounts = storable(*step.operands[0], env);
  const auto spots = [&](model::ExprPtr target) {
    return target != nullptr ? locate(*target, env) : std::vector<Spot>{};
  };
  const std::vector<Spot> from = spots(step.operands[1]);
  const std::vector<Spot> to = spots(step.operands[2]);
  const NodeId zero = op_.zero_like(amounts[0]);
  std::vector<std::size_t> keys;
  NodeId sound = graph_.boolean(true);
  for (std::size_t key = 0; key < amounts.size(); ++key) {
    const Bounds bounds = graph_[amounts[key]].bounds;
    if (bounds.low < 0) sound = op_(And, sound, op_(LessEqual, zero, amounts[key]));
    // Taking nothing still fails from a key that is in debt; adding nothing does nothing.
    if (amounts[key] != zero || !from.empty() || amounts.size() == 1) keys.push_back(key);
  }
  require(sound, step.operands[0]->span, "this amount is negative");

  if (!from.empty()) {
    Nodes held;
    NodeId enough = graph_.boolean(true);
    for (const std::size_t key : keys)
      enough = op_(And, enough, op_(LessEqual, amounts[key], held.emplace_back(read(from[key]))));
    require(enough, step.operands[1]->span, "this does not hold enough");
    for (const std::size_t key : keys) write(from[key], op_(Subtract, held[key], amounts[key]), held[key]);
  }
  for (const std::size_t key : keys) {
    if (!to.empty()) {
      const NodeId old = read(to[key]);
      const NodeId sum = op_(Add, old, amounts[key]);
      // The amount is not negative, so an int that wraps gets smaller.
      const bool is_int = graph_[sum].type == ir::Scalar::Int;
      const NodeId fault = is_int ? op_.fault_when(op_(Less, sum, old), Cause::Overflow, step.span)
                                  : op_.fault_when(op_(Not, op_.finite(sum)), Cause::NotFinite, step.span);
      write(to[key], snapshot({{sum, fault}})[0], old);
    }
    note_transfer(amounts[key], from.empty() ? nullptr : &from[key], to.empty() ? nullptr : &to[key]);
  }
}

void CommandWriter::set_link(int link, NodeId row, const Nodes& value, Span span) {
  const model::Type& type = model_.values[link].type;
  require_rows({evaluator_.with_fault({value, op_.no_fault})}, type, span);
  const NodeId handle = graph_.handle(type.core().index, value.back());
  const NodeId target = value.size() > 1 ? graph_.select(value[0], handle, number(-1)) : handle;
  const NodeId done = noted(rt::Service::SetLink, {number(layout_.link_number(link)), row, target});
  if (model_.values[link].acyclic)
    require(op_(NotEqual, done, number(0)), span, "this would close a loop of an `acyclic` link");
}

void CommandWriter::set(const Step& step, const Env& env) {
  const Nodes values = storable(*step.operands[0], env);
  const std::vector<Spot> spots = locate(*step.operands[1], env);
  const int field = target_root(*step.operands[1]).index;
  if (model_.values[field].role == Role::Link) return set_link(field, spots[0].row, values, step.operands[0]->span);
  for (std::size_t i = 0; i < spots.size(); ++i)
    write(spots[i], values[i], region_->journal ? values[i] : read(spots[i]));
}

// Undoing the birth undoes these, so they need no note in the journal.
void CommandWriter::initialise(int field, NodeId row, const Nodes& value, Span span) {
  const model::Value& declared = model_.values[field];
  if (declared.role == Role::Link) return set_link(field, row, value, span);
  const auto write_turn = [&](NodeId turn) {
    for (std::size_t i = 0; i < value.size(); ++i)
      block_->push_back({Is::Write, {row, value[i], turn}, {}, layout_[field].keys[i]});
  };
  declared.delay > 1 ? count_to(number(declared.delay + 1), write_turn) : write_turn(number(0));
}

void CommandWriter::spawn(const Step& step, Env& env) {
  std::vector<Nodes> given;
  given.reserve(step.operands.size());
  for (const model::ExprPtr argument : step.operands) given.push_back(storable(*argument, env));
  const NodeId row = noted(rt::Service::Spawn, {number(step.index)});
  snapshot({{row, op_.fault_when(op_(Less, row, number(0)), Cause::NoRoom, step.span)}});
  const std::size_t key_size = model_.entities[step.index].key.size();
  std::size_t key_fields = 0;
  const auto start = [&](int field, const Nodes& value, Span span) {
    initialise(field, row, value, span);
    if (!model_.in_key(field) || ++key_fields < key_size) return;
    require(op_(NotEqual, service(rt::Service::AddKey, {number(step.index), row}), number(0)),
            key_size > 1 ? step.span : span, "another row has this key");
  };
  for (std::size_t i = 0; i < given.size(); ++i) start(step.fields[i], given[i], step.operands[i]->span);
  for (const int field : fields_[step.index]) {
    if (model_.values[field].definition == nullptr || std::ranges::count(step.fields, field) > 0) continue;
    start(field, snapshot(evaluator_.start_value(field, row, env.turn)), step.span);
  }
  if (step.local >= 0) env = env.with(step.local, hold({{op_.clean(row)}}, {model::Kind::Row, step.index}));
}

}  // namespace oikos::graph
