#include "compiler/graph/divisions.h"

#include <algorithm>
#include <unordered_set>

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;
using model::Kind;

/// Up to this many keys, comparing each priority with every other costs less than a call.
constexpr std::size_t max_compared_keys = 12;

bool is_real(const model::Expr& expr) { return expr.type.core().is(Kind::Real); }

}  // namespace

Divisions::Divisions(Evaluator& evaluator, const model::Expr& expr, const Environment& env)
    : evaluator_(evaluator),
      op_(evaluator.op_),
      graph_(evaluator.graph_),
      expr_(expr),
      env_(env),
      form_{.ration = expr.builtin == model::Builtin::Ration, .real = is_real(expr[0])} {
  const model::Expr& claims = expr.op == model::Op::Split ? scored_within(expr[1])[1] : expr[1];
  claims_at_ = claims.span;
  form_.real_ranks = form_.ration ? expr.operands.size() > 2 && is_real(expr[2]) : is_real(claims);
  for (const Scalar amount : evaluator.scalars(expr[0], env))
    amounts_.push_back(sound(amount, Cause::BadAmount, expr[0].span));
}

Scalar Divisions::sound(Scalar number, Cause cause, Span span) const {
  const NodeId zero = op_.zero_like(number.value);
  const bool real = graph_[zero].type == ir::Scalar::Real;

  NodeId holds = op_(LessEqual, zero, number.value);
  if (real) holds = op_(And, holds, op_.finite(number.value));
  // Adding 0 makes -0 into 0.
  return {real ? graph_.select(holds, op_(Add, number.value, zero), zero) : op_(Max, number.value, zero),
          op_.worst(number.fault, op_.fault_when(op_(Not, holds), cause, span))};
}

Scalar Divisions::claim(Scalar want) const {
  return sound(want, form_.ration ? Cause::BadWant : Cause::BadWeight, claims_at_);
}

Scalar Divisions::rank(Scalar priority) const {
  if (graph_[priority.value].type != ir::Scalar::Real) return priority;
  const NodeId is_number = op_(Equal, priority.value, priority.value);
  return {graph_.select(is_number, priority.value, graph_.real(0)),
          op_.worst(priority.fault, op_.fault_when(op_(Not, is_number), Cause::NotFinite, expr_[2].span))};
}

NodeId Divisions::no_weights(NodeId all_zero, NodeId amount) const {
  if (form_.ration) return op_.no_fault;
  return op_.fault_when(op_(And, all_zero, op_(Less, op_.zero_like(amount), amount)), Cause::NoWeights, expr_.span);
}

Scalar Divisions::in_proportion(Scalar amount, Scalar want, Scalar total) const {
  const NodeId part = op_(Divide, op_(Multiply, amount.value, want.value), total.value);
  const NodeId fault = op_.worst(std::array{amount, want, total});
  if (form_.ration) {
    return {graph_.select(op_(Less, amount.value, total.value), op_(Min, part, want.value), want.value), fault};
  }
  const NodeId all_zero = op_(Equal, total.value, graph_.real(0));
  return {graph_.select(all_zero, graph_.real(0), part), op_.worst(fault, no_weights(all_zero, amount.value))};
}

Scalar Divisions::part_of(NodeId bits, NodeId fault) const {
  const auto when = [&](std::int64_t code, Cause cause, Span span) {
    fault = op_.worst(fault, op_.fault_when(op_(Equal, bits, graph_.integer(code)), cause, span));
  };
  if (expr_.op == model::Op::Among) when(rt::amounts_differ, Cause::AmountsDiffer, expr_[0].span);
  if (!form_.ration) when(rt::no_weights, Cause::NoWeights, expr_.span);
  return {op_.from_bits(op_(Max, bits, graph_.integer(0)), form_.real ? ir::Scalar::Real : ir::Scalar::Int), fault};
}

// ---- Among the rows of a table

void Divisions::require_one_claim() const {
  const std::string name = form_.ration ? "this `ration`" : "this `share`";
  if (env_.entity == model::world) {
    throw Misplaced{expr_.span, name + " is among the rows of a table, so it belongs in an entity",
                    "`split` divides among rows from outside"};
  }
  if (graph_[env_.self].op == Op::Local && env_.inherited == 0) {
    throw Misplaced{expr_.span, name + " divides among all the rows at once, so it cannot start a row that is spawned",
                    "give this field a value in the `spawn`"};
  }
  if (env_.self != graph_.row(env_.entity) || evaluator_.depth_ > (graph_.live ? procedure_depth : 0)) {
    throw Misplaced{expr_.span, name + " needs one claim from each row, and here it could have several or none",
                    "give it a `let` of its own, outside any loop, `solve`, array or value that reads itself"};
  }
}

// A row takes part whichever branch it takes, unless it lacks what it is among or an optional that was narrowed.
Divisions::Lot Divisions::find_lot() {
  Lot lot{.takes_part = graph_.boolean(true), .fault = op_.no_fault};
  for (const NodeId condition : std::span(env_.reached).subspan(env_.inherited))
    lot.takes_part = op_(And, lot.takes_part, evaluator_.narrowing(condition));
  for (const model::ExprPtr among : std::span(expr_.operands).subspan(3)) {
    const Scalars key = evaluator_.scalars(*among, env_);
    lot.fault = op_.worst(lot.fault, op_.worst(key));
    if (key.size() > 1) lot.takes_part = op_(And, lot.takes_part, key[0].value);
    const NodeId value = key.back().value;
    int group = 0;
    while (group < std::ssize(graph_.schema.groups) && graph_.child_of(value, group) != env_.self) ++group;
    const bool better = lot.group < 0 || graph_.schema.tables[env_.entity].home == group;
    if (group < std::ssize(graph_.schema.groups) && better) {
      if (lot.group >= 0) lot.keys.push_back(lot.parent);
      lot.group = group;
      lot.parent = value;
    } else if (!graph_[value].closed()) {
      lot.keys.push_back(op_.to_bits(value));
    }
  }
  return lot;
}

bool Divisions::follows_only(NodeId value, NodeId parent) const {
  std::unordered_set<NodeId> seen{parent};
  for (Nodes open{value}; !open.empty();) {
    const Node& node = graph_[open.back()];
    const bool fresh = seen.insert(open.back()).second;
    open.pop_back();
    if (node.op == Op::Row) return false;
    if (fresh && (node.free & 1U) != 0)
      open.insert(open.end(), node.operands.begin() + (node.op == Op::At ? 1 : 0), node.operands.end());
  }
  return true;
}

Scalar Divisions::total_of(const Lot& lot, NodeId want) {
  const Source source = lot.group >= 0 ? graph_.members(lot.group, graph_.row(graph_.schema.groups[lot.group].parent))
                                       : graph_.all_rows(env_.entity);
  const int depth = evaluator_.depth_ + 1;
  const NodeId total = graph_.reduce(Add, source, depth, graph_.real(0), graph_.at(want, graph_.item(depth)));
  return op_.clean(lot.group >= 0 ? graph_.at(total, lot.parent) : total);
}

Scalars Divisions::among_rows() {
  require_one_claim();
  const Scalars wants = evaluator_.scalars(expr_[1], env_);
  const Scalars priorities = evaluator_.scalars(expr_[2], env_);
  const Lot lot = find_lot();
  Scalars parts;
  for (std::size_t key = 0; key < wants.size(); ++key) {
    const Scalar amount = amounts_[key];
    const Scalar want = claim(wants[key]);
    const Scalar priority = rank(priorities[key]);
    rt::Form form = form_;
    form.ranked = !graph_[priority.value].closed();
    const bool one_amount = lot.group >= 0 ? follows_only(amount.value, lot.parent) : graph_[amount.value].closed();
    Scalar part{};
    if (form.real && !form.ranked && lot.keys.empty() && one_amount) {
      part = in_proportion(amount, want, total_of(lot, graph_.select(lot.takes_part, want.value, graph_.real(0))));
    } else {
      // To want nothing is to take no part, which saves the runtime the work.
      const NodeId zero = op_.zero_like(want.value);
      const NodeId claims = form.ration ? op_(And, lot.takes_part, op_(Less, zero, want.value)) : lot.takes_part;
      Nodes input{graph_.select(claims, op_.to_bits(want.value), graph_.integer(-1)), op_.to_bits(amount.value)};
      if (form.ranked) input.push_back(op_.to_bits(priority.value));
      input.insert(input.end(), lot.keys.begin(), lot.keys.end());
      // A command may have left the group's lists out of date.
      if (graph_.optimisations.runs && !graph_.live) form.group = lot.group;
      if (form.group != lot.group) input.push_back(lot.parent);
      form.width = static_cast<int>(input.size()) - (form.ranked ? 3 : 2);
      part = part_of(graph_.among_all(rt::Service::Divide, env_.entity, form.bits(), std::move(input)),
                     op_.worst(amount.fault, want.fault));

      if (form.ration && !form.real) graph_.within(part.value, {0, graph_[want.value].bounds.high});
    }
    part.fault = op_.worst(part.fault, priority.fault);
    parts.push_back(op_.choose({lot.takes_part, lot.fault}, part, op_.clean(op_.zero_like(part.value))));
  }
  return parts;
}

// ---- Over the keys of a bundle, or the elements of an array

Scalars Divisions::ration_in_graph(Scalar amount, const Scalars& wants, const Scalars& priorities) {
  const NodeId zero = graph_.real(0);
  const auto total_where = [&](const std::function<NodeId(std::size_t)>& counts) {
    NodeId total = graph_.select(counts(0), wants[0].value, zero);
    for (std::size_t i = 1; i < wants.size(); ++i) {
      const NodeId term = graph_.select(counts(i), wants[i].value, zero);
      total = term == zero ? total : total == zero ? term : op_(Add, total, term);
    }
    return total;
  };
  const NodeId fault = op_.worst(op_.worst(wants), op_.worst(priorities));
  const NodeId all = total_where([&](std::size_t) { return graph_.boolean(true); });
  Scalars parts;
  for (const Scalar& want : wants) {
    if (priorities.empty()) {
      parts.push_back(in_proportion(amount, want, {all, fault}));
      continue;
    }
    const NodeId own = priorities[parts.size()].value;
    const NodeId ahead = total_where([&](std::size_t i) { return op_(Less, own, priorities[i].value); });
    const NodeId level = total_where([&](std::size_t i) { return op_(Equal, own, priorities[i].value); });
    parts.push_back(
        in_proportion({op_(Max, op_(Subtract, amount.value, ahead), zero), amount.fault}, want, {level, fault}));
  }
  return parts;
}

Scalars Divisions::over_keys() {
  const Scalars all_wants = evaluator_.scalars(expr_[1], env_);
  const Scalars all_priorities = expr_.operands.size() > 2 ? evaluator_.scalars(expr_[2], env_) : Scalars{};
  form_.ranked = !all_priorities.empty();
  form_.width = form_.ranked ? 2 : 1;
  Scalars result(all_wants.size());
  const std::size_t count = all_wants.size() / amounts_.size();
  const auto place = [&](std::size_t key, std::size_t i) {
    return expr_.index == 0 ? key * count + i : i * amounts_.size() + key;
  };
  for (std::size_t key = 0; key < amounts_.size(); ++key) {
    Scalars wants;
    Scalars priorities;
    Scalars cells;
    for (std::size_t i = 0; i < count; ++i) {
      cells.push_back(wants.emplace_back(claim(all_wants[place(key, i)])));
      if (form_.ranked) cells.push_back(priorities.emplace_back(rank(all_priorities[place(key, i)])));
    }
    Scalars parts;
    if (form_.real && priorities.size() <= max_compared_keys) {
      parts = ration_in_graph(amounts_[key], wants, priorities);
    } else {
      const List list = evaluator_.make_list(rt::Service::Apportion, form_, [&](NodeId empty, NodeId& index) -> Scalar {
        index = evaluator_.write_cells(empty, index, static_cast<int>(cells.size()), cells);
        return op_.clean(amounts_[key].value);
      });
      const NodeId fault = op_.worst(amounts_[key].fault, op_.worst(op_.worst(wants), op_.worst(priorities)));
      while (parts.size() < wants.size())
        parts.push_back(
            part_of(evaluator_.cell_of(list.list, form_.width, graph_.integer(std::ssize(parts)), 0), fault));
    }
    for (std::size_t i = 0; i < parts.size(); ++i) result[place(key, i)] = parts[i];
  }
  return result;
}

Scalar Divisions::want_of(const Scalars& element, std::size_t key) const {
  return expr_.op == model::Op::Split ? element.back() : element[key];
}

// An element of a split is what it goes to and then its weight, so only the weight gives way to the part.
Array Divisions::over_array() {
  const Array claims = evaluator_.array(expr_[1], env_);
  const bool splits = expr_.op == model::Op::Split;
  const std::vector<Leaf> heir = splits ? leaves_of(evaluator_.model_, expr_[1].type.element()) : std::vector<Leaf>{};
  const std::size_t first = heir.size();
  const Scalar always = op_.clean(graph_.boolean(true));
  Scalar keep{always.value, op_.worst(amounts_)};

  if (form_.real && expr_.operands.size() < 3) {
    const auto wants = [*this](const Scalars& element) {
      Scalars sound;
      while (sound.size() < amounts_.size()) sound.push_back(claim(want_of(element, sound.size())));
      return sound;
    };
    const Scalars totals = evaluator_.lifted(
        evaluator_.with_fault(evaluator_.reduce(claims, {amounts_.size(), {Add, graph_.real(0)}}, wants)));
    for (std::size_t key = 0; key < totals.size(); ++key) {
      const NodeId all_zero = op_(Equal, totals[key].value, graph_.real(0));
      keep.fault = op_.worst(op_.worst(keep.fault, totals[key].fault), no_weights(all_zero, amounts_[key].value));
    }
    Array parts =
        evaluator_.flat_map(claims, env_, [*this, wants, totals, first, always](Val element, const Environment&) {
          const Scalars own = wants(element.scalars);
          element.scalars.resize(first + own.size());
          for (std::size_t key = 0; key < own.size(); ++key)
            element.scalars[first + key] = op_.clean(in_proportion(amounts_[key], own[key], totals[key]).value);
          return Array{{always, {}, element}};
        });
    parts.push_back({{graph_.boolean(false), keep.fault}, {}, {evaluator_.zero(expr_.type.element())}});
    return parts;
  }

  const bool to_rows = splits && expr_[1].type.element().is(Kind::Row);
  form_.ranked = to_rows || expr_.operands.size() > 2;
  const int head = form_.ranked ? 2 : 1;
  form_.width = head + static_cast<int>(first);
  const Array priorities = expr_.operands.size() > 2 ? evaluator_.array(expr_[2], env_) : Array{};
  std::vector<List> lists;
  for (std::size_t key = 0; key < amounts_.size(); ++key) {
    lists.push_back(evaluator_.make_list(rt::Service::Apportion, form_, [&](NodeId cells, NodeId& index) -> Scalar {
      NodeId fault = evaluator_.write_all(cells, index, form_.width, claims, [&](const Scalars& element) {
        Scalars record{claim(want_of(element, key))};
        if (to_rows) record.push_back(op_.clean(graph_.handle(heir[0].index, element[0].value)));
        record.insert(record.end(), element.begin(), element.begin() + static_cast<std::ptrdiff_t>(first));
        return record;
      });
      if (expr_.operands.size() < 3) return {amounts_[key].value, fault};
      // They are written after the wants, beside them.
      NodeId beside = op_(Min, op_(Add, index, graph_.integer(1)), graph_.integer(1));
      fault =
          op_.worst(fault, evaluator_.write_all(cells, beside, form_.width, priorities,
                                                [&](const Scalars& element) { return Scalars{rank(element[key])}; }));
      const NodeId paired = op_(Subtract, beside, graph_.integer(1));
      fault = op_.worst(fault, op_.fault_when(op_(NotEqual, paired, index), Cause::LengthsDiffer, expr_[2].span));
      index = op_(Min, index, paired);
      return {amounts_[key].value, fault};
    }));
    const NodeId first_part = evaluator_.cell_of(lists.back().list, form_.width, graph_.integer(0), 0);
    const NodeId all_zero = op_(Or, op_(Equal, lists.back().count, graph_.integer(0)),
                                op_(Equal, first_part, graph_.integer(rt::no_weights)));
    keep.fault = op_.worst(op_.worst(keep.fault, lists.back().fault), no_weights(all_zero, amounts_[key].value));
  }
  const auto each = [*this, lists, heir, head, to_rows, always](NodeId turn) {
    Scalars element;
    for (const Leaf& leaf : heir) {
      const int cell = head + static_cast<int>(element.size());
      element.push_back(op_.clean(evaluator_.cell_of(lists[0].list, form_.width, turn, cell, leaf.scalar())));
    }
    for (const List& list : lists)
      element.push_back(op_.clean(part_of(evaluator_.cell_of(list.list, form_.width, turn, 0), op_.no_fault).value));
    return Array{{always, {0, {to_rows ? graph_.id(heir[0].index, element[0].value) : turn}}, {element}}};
  };
  const Source turns{Walk::Numbers, 0, graph_.integer(0), lists[0].count};
  return {{keep, {}, {}, std::make_shared<const Loop>(Loop{turns, each})}};
}

}  // namespace oikos::graph
