// Sums, extremes, choices and `fold`.
#include <algorithm>
#include <limits>

#include "compiler/graph/grid.h"

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;
using model::Builtin;
using model::Kind;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Whether the candidates are the very rows that a loop goes through.
bool in_id_order(const model::Model& model, const model::Expr& candidates) {
  if (candidates.op != model::Op::Each) return false;
  const model::Expr& value = scored_within(candidates)[0];
  return model.lists_rows(candidates[0]) && value.op == model::Op::Local && value.index == candidates.index;
}

Nodes values_of(const Scalars& scalars) {
  Nodes values;
  for (const Scalar& scalar : scalars) values.push_back(scalar.value);
  return values;
}

}  // namespace

Scalars Evaluator::maybe(Scalar present, Scalars value, const model::Type& type) {
  for (Scalar& part : value) part = op_.choose(present, part, op_.clean(op_.zero_like(part.value)));
  if (!type.is(Kind::Optional)) value.insert(value.begin(), present);
  return value;
}

Scalars Evaluator::lifted(Scalars results) {
  Nodes nodes;
  for (const Scalar& result : results) nodes.insert(nodes.end(), {result.value, result.fault});
  nodes = graph_.lift(std::move(nodes));
  for (std::size_t i = 0; i < results.size(); ++i) results[i] = {nodes[2 * i], nodes[2 * i + 1]};
  return results;
}

Scalar Evaluator::count(const Array& parts) {
  return with_fault(reduce(parts, {{Add, graph_.integer(0)}},
                           [&](const Scalars&) { return Scalars{op_.clean(graph_.integer(1))}; }))[0];
}

// A sum of ints wraps. Beside it goes a sum of their high halves, which cannot, and which shows whether the total
// overflows whatever the order. Where the terms are known to be small, nothing uses that one.
Scalars Evaluator::sum(const Array& parts, const model::Type& element, Span span) {
  if (element.leaf().is(Kind::Real)) {
    return with_fault(
        reduce(parts, {size(element), {Add, graph_.real(0)}}, [](const Scalars& terms) { return terms; }));
  }
  const NodeId half = graph_.integer(32);
  const State sums = reduce(parts, {2 * size(element), {Add, graph_.integer(0)}}, [&](const Scalars& terms) {
    Scalars pairs;
    for (const Scalar& term : terms)
      pairs.insert(pairs.end(), {term, {op_(ShiftRightSigned, term.value, half), term.fault}});
    return pairs;
  });
  Scalars totals;
  for (std::size_t i = 0; i < sums.values.size(); i += 2) {
    const NodeId total = sums.values[i];
    if (!graph_[total].bounds.reach_an_end()) {
      totals.push_back({total, sums.fault});
      continue;
    }
    const NodeId lows = op_(Subtract, total, op_(ShiftLeft, sums.values[i + 1], half));
    const NodeId high = op_(Add, sums.values[i + 1], op_(ShiftRight, lows, half));
    const Scalar result = op_.saturate(total, op_(NotEqual, op_(ShiftRightSigned, total, half), high),
                                       op_(Less, high, graph_.integer(0)), span);
    totals.push_back({result.value, op_.worst(sums.fault, result.fault)});
  }
  return totals;
}

// Adding 0 makes -0 into 0: otherwise the order would decide which of the two came out.
Scalars Evaluator::extreme(const Array& parts, const model::Type& element, bool least) {
  using Limits = std::numeric_limits<std::int64_t>;
  const NodeId identity = element.leaf().is(Kind::Real) ? graph_.real(least ? infinity : -infinity)
                                                        : graph_.integer(least ? Limits::max() : Limits::min());
  Scalars result = with_fault(
      reduce(parts, {size(element), {least ? Min : Max, identity}}, [](const Scalars& terms) { return terms; }));
  for (Scalar& part : result) part.value = op_(Add, part.value, op_.zero_like(part.value));
  return result;
}

Scalars Evaluator::best(const Array& parts, const Expr& expr, const Env& env) {
  const model::Type& element = expr[0].type.element();
  Nodes start = values_of(zero(element));
  const std::size_t score = start.size();
  start.insert(start.end(), {zero(scored_within(expr[0])[1].type)[0].value, graph_.boolean(false)});
  Scalars chosen =
      with_fault(fold(parts, env, {start, op_.no_fault}, [&](const Nodes& state, const Val& item, const Env&) {
        Scalars next = item.scalars;
        const NodeId mine = next[score].value;
        NodeId better = op_(Less, state[score], mine);
        if (element.is(Kind::Row) && !in_id_order(model_, expr[0])) {
          const NodeId older =
              op_(Less, graph_.handle(element.index, next[0].value), graph_.handle(element.index, state[0]));
          better = op_(Or, better, op_(And, op_(Equal, state[score], mine), older));
        }
        better = graph_.select(state.back(), better, op_(Equal, mine, mine));
        next.push_back(op_.clean(graph_.boolean(true)));
        for (std::size_t i = 0; i < next.size(); ++i) next[i].value = graph_.select(better, next[i].value, state[i]);
        return next;
      }));
  const Scalar present = chosen.back();
  chosen.resize(score);
  return maybe(present, chosen, element);
}

Scalars Evaluator::pick(const Array& parts, const Expr& expr, const Env& env) {
  const model::Type& element = expr[0].type.element();
  const NodeId nothing = graph_.real(0);
  const auto weight_of = [&](const Scalars& item) {
    const auto [weight, fault] = item.back();
    const NodeId sound = op_(And, op_(LessEqual, nothing, weight), op_.finite(weight));
    const NodeId own = op_.fault_when(op_(Not, sound), Cause::BadWeight, scored_within(expr[0]).span);
    return Scalars{{graph_.select(sound, weight, nothing), op_.worst(fault, own)}};
  };
  const State total = reduce(parts, {{Add, nothing}}, weight_of);
  const NodeId target =
      op_(Multiply, total.values[0], op_.draw(Builtin::Random, draw_key(env, expr.salt), {}, expr.span).value);

  // The last one of some weight whose share of the total begins at or before the target.
  Nodes start = values_of(zero(element));
  const std::size_t passed = start.size();
  start.insert(start.end(), {nothing, graph_.boolean(false)});
  Scalars chosen =
      with_fault(fold(parts, env, {start, total.fault}, [&](const Nodes& state, const Val& item, const Env&) {
        const NodeId weight = weight_of(item.scalars)[0].value;
        const NodeId taken = op_(And, op_(Less, nothing, weight), op_(LessEqual, state[passed], target));
        Scalars next = item.scalars;
        for (std::size_t i = 0; i < passed; ++i) next[i].value = graph_.select(taken, next[i].value, state[i]);
        next[passed] = op_.clean(op_(Add, state[passed], weight));
        next.push_back(op_.clean(op_(Or, state.back(), taken)));
        return next;
      }));
  const Scalar present = chosen.back();
  chosen.resize(passed);
  return maybe(present, chosen, element);
}

Scalars Evaluator::any_one(const Expr& expr, const Env& env) {
  if (expr[0].op == model::Op::Near) return Grid(*this, expr.type.core().index).any_near(expr, env);
  const Part all = array(expr[0], env)[0];
  const Source& source = all.loop->source;
  const NodeId present = op_(Less, source.first, source.end);
  const Scalars ends{op_.clean(source.first), op_.clean(op_(Subtract, source.end, graph_.integer(1)))};
  const NodeId position = op_.draw(Builtin::Roll, draw_key(env, expr.salt), ends, expr.span).value;
  const NodeId row =
      graph_.make({source.walk == Walk::Ids ? Op::Ranked : Op::Member, ir::Scalar::Int, {position}, 0, source.subject});
  graph_.choices.insert(present);
  return {{present, all.keep.fault}, {graph_.select(present, row, graph_.integer(0)), all.keep.fault}};
}

Scalars Evaluator::aggregate(const Expr& expr, const Env& env) {
  if (expr.op == model::Op::Fold) {
    const Scalars start = scalars(expr[0], env);
    return with_fault(
        fold(array(expr[1], env), env, {values_of(start), op_.worst(start)},
             [&](const Nodes& state, const Val& item, const Env& inner) {
               return scalars(expr[2],
                              inner.with(expr.index, {with_fault({state, op_.no_fault})}).with(expr.index + 1, item));
             }));
  }
  if (expr.builtin == Builtin::Count && expr[0].op == model::Op::Near)
    return {Grid(*this, expr[0].type.core().index).count_near(expr[0], env)};
  const Array parts = array(expr[0], env);
  const model::Type& element = expr[0].type.element();
  switch (expr.builtin) {
    case Builtin::Best:
      return best(parts, expr, env);
    case Builtin::Pick:
      return pick(parts, expr, env);
    case Builtin::Sum:
      return sum(parts, element, expr.span);
    case Builtin::Any:
    case Builtin::All: {
      const bool all = expr.builtin == Builtin::All;
      return with_fault(reduce(parts, {size(element), {all ? And : Or, graph_.boolean(all)}},
                               [](const Scalars& terms) { return terms; }));
    }
    case Builtin::Count:
      if (!element.leaf().is(Kind::Bool)) return {count(parts)};
      return with_fault(reduce(parts, {size(element), {Add, graph_.integer(0)}}, [&](Scalars terms) {
        for (Scalar& term : terms) term.value = graph_.select(term.value, graph_.integer(1), graph_.integer(0));
        return terms;
      }));
    default:
      break;
  }

  const Scalar number = count(parts);
  Scalars result;
  if (expr.builtin == Builtin::Mean) {
    result = sum(parts, element, expr.span);
    for (Scalar& part : result) part.value = op_(Divide, part.value, op_(ToReal, number.value));
  } else if (expr.builtin == Builtin::Quantile) {
    const Scalar fraction = scalar(expr[1], env);
    for (std::size_t key = 0; key < size(element); ++key) result.push_back(quantile(parts, key, fraction, expr.span));
  } else {
    result = extreme(parts, element, expr.builtin == Builtin::Min);
  }
  return maybe({op_(Less, graph_.integer(0), number.value), number.fault}, result, element);
}

}  // namespace oikos::graph
