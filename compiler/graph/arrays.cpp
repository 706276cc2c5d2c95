// Arrays as recipes, and the two ways to use one up: in order (fold), or in the logical order of sums (reduce).
#include <bit>

#include "compiler/graph/divisions.h"
#include "compiler/graph/grid.h"

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;
using Is = model::Op;

/// The link of `... for c in cell.near(r) for m in c.members`, or -1.
int link_to_near(const model::Model& model, const model::Expr& each) {
  if (each[0].op != Is::Near || each[1].op != Is::Each) return -1;
  const model::Expr& source = each[1][0];
  if (source.op != Is::Read || model.values[source.index].role != model::Role::Many || source.operands.empty())
    return -1;
  return source[0].op == Is::Local && source[0].index == each.index ? model.values[source.index].target : -1;
}

}  // namespace

Array Evaluator::only(Array parts, Scalar keep, const Turn& turn) {
  steps_ += parts.size();
  for (Part& part : parts) {
    part.keep = op_.both(keep, part.keep);
    part.turn = turn + part.turn;
  }
  return parts;
}

Array Evaluator::rows(const Source& source, Scalar keep) {
  const auto each = [this, source](NodeId item) {
    const int table = graph_.table_of(source.walk, source.subject);
    const NodeId id = source.walk == Walk::Numbers ? item : graph_.id(table, item);
    return Array{{op_.clean(graph_.boolean(true)), {0, {id}}, {{op_.clean(item)}}}};
  };
  return {{keep, {}, {}, std::make_shared<const Loop>(Loop{source, each})}};
}

NodeId Evaluator::reached(NodeId wanted, NodeId input, const Env& env) {
  const int outermost = std::bit_width(graph_[wanted].free | graph_[input].free);
  for (const NodeId condition : env.reached) {
    if (static_cast<int>(std::bit_width(graph_[condition].free)) <= outermost) wanted = op_(And, wanted, condition);
  }
  return wanted;
}

// A range in a branch that is not taken is made empty: it might be endless.
Array Evaluator::range(const Expr& expr, const Env& env) {
  const Scalar first = scalar(expr[0], env);
  const Scalar last = scalar(expr[1], env);
  const NodeId fault = op_.worst(first.fault, last.fault);
  const NodeId wanted =
      reached(op_(And, op_(LessEqual, first.value, last.value), op_(Equal, fault, op_.no_fault)), fault, env);
  const NodeId end = graph_.select(wanted, op_(Add, last.value, graph_.integer(1)), first.value);
  return rows({Walk::Numbers, 0, first.value, end}, {graph_.boolean(true), fault});
}

Array Evaluator::flat_map(const Array& parts, const Env& env, const std::function<Array(const Val&, const Env&)>& map) {
  Array result;
  for (const Part& part : parts) {
    const Env inner = env.within(part);
    if (!part.loop) {
      std::ranges::move(only(map(part.element, inner), part.keep, part.turn), back_inserter(result));
      continue;
    }
    const auto each = [this, loop = part.loop, inner, map](NodeId item) {
      return flat_map(loop->each(item), inner, map);
    };
    result.push_back({part.keep, part.turn, {}, std::make_shared<const Loop>(Loop{part.loop->source, each})});
  }
  return result;
}

Array Evaluator::converted(const Array& parts, const model::Type& from, const model::Type& to, const Env& env) {
  return flat_map(parts, env, [this, &from, &to](const Val& element, const Env&) {
    Val result;
    convert(element.scalars, from, to, result.scalars);
    return Array{{op_.clean(graph_.boolean(true)), {}, result}};
  });
}

Array Evaluator::array(const Expr& expr, const Env& env) {
  const Scalar always = op_.clean(graph_.boolean(true));
  Array result;
  const auto add = [&](const Array& parts) { result.insert(result.end(), parts.begin(), parts.end()); };
  const auto position = [](std::size_t index) { return Turn{index + 1}; };
  switch (expr.op) {
    case Is::Array:
      for (std::size_t i = 0; i < expr.operands.size(); ++i)
        result.push_back({always, position(i), {scalars(expr[i], env)}});
      return result;
    case Is::Concat:
      for (std::size_t i = 0; i < expr.operands.size(); ++i) add(only(array(expr[i], env), always, position(i)));
      return result;
    case Is::Rows:
      return rows(graph_.all_rows(expr.type.core().index), always);
    case Is::Members:
      return rows(graph_.members(layout_.groups().at(expr.index), env.self), always);
    case Is::Range:
      return range(expr, env);
    case Is::Near:
      return Grid(*this, expr[0].type.index).near(expr, env);
    case Is::Keys:
      for (const std::string& key : model_.enums[expr.type.core().index].keys) {
        result.push_back({always, {model::salt_of(key)}, {{op_.clean(graph_.integer(std::ssize(result)))}}});
      }
      return result;
    case Is::Elements: {
      const Scalars bundle = scalars(expr[0], env);
      const std::size_t stride = size(expr.type.element());
      for (std::size_t first = 0; first < bundle.size(); first += stride) {
        result.push_back({always, position(result.size()), {{bundle.data() + first, bundle.data() + first + stride}}});
      }
      return result;
    }
    case Is::Read: {
      const model::Value& value = model_.values[expr.index];
      const Scalar row = row_of(expr, env);
      Env there = start_of(value, row.value);
      there.reached = env.reached;
      there.inherited = env.reached.size();
      return only(array(*value.definition, there), {always.value, row.fault});
    }
    case Is::Each:
      if (const int link = link_to_near(model_, expr); link >= 0 && !live_ && graph_.optimisations.runs) {
        const Array pairs =
            Grid(*this, expr[0].type.core().index).members_near(expr[0], layout_.groups().at(link), env);
        return flat_map(pairs, env, [this, &expr](const Val& pair, const Env& inner) {
          return array(expr[1][1],
                       inner.with(expr.index, {{pair.scalars[0]}}).with(expr[1].index, {{pair.scalars[1]}}));
        });
      }
      return flat_map(array(expr[0], env), env, [this, &expr](const Val& element, const Env& inner) {
        return array(expr[1], inner.with(expr.index, element));
      });
    case Is::Convert:
      return converted(array(expr[0], env), expr[0].type.element(), expr.type.element(), env);
    case Is::Finite:
      return flat_map(array(expr[0], env), env, [this, &expr, always](const Val& element, const Env&) {
        return Array{{always, {}, {finite(element.scalars, expr.type.element(), expr.span)}}};
      });
    case Is::Zero:
      return result;
    case Is::Key:
    case Is::Field:
      return unbox(slice(expr, env, {0, 1})[0], expr.type.element());
    case Is::Unwrap:
    case Is::Require:
      return unbox(open_optional(expr, env)[0], expr.type.element());
    case Is::Where:
    case Is::If: {
      const Scalar condition = scalar(expr[0], env);
      add(only(array(expr[1], env.given(condition.value)), condition));
      const NodeId otherwise = op_(Not, condition.value);
      if (expr.op == Is::If) add(only(array(expr[2], env.given(otherwise)), {otherwise, condition.fault}));
      return result;
    }
    case Is::Aggregate:
      return top(expr, env);
    case Is::Over:
    case Is::Split:
      return Divisions(*this, expr, env).over_array();
    default:
      return *evaluate(expr, env).array;
  }
}

Scalars Evaluator::with_fault(const State& state) {
  Scalars scalars;
  for (const NodeId value : state.values) scalars.push_back({value, state.fault});
  return scalars;
}

Evaluator::State Evaluator::fold_loop(const Loop& loop, const Env& env, const Nodes& start, const Step& step,
                                      bool skips) {
  const int depth = ++depth_;
  const NodeId item = graph_.item(depth);
  Nodes starts = start;

  starts.push_back(op_.no_fault);
  Nodes carried;
  for (const NodeId value : starts) carried.push_back(graph_.carried(depth, carried.size(), graph_[value].type));

  State next = fold(loop.each(item), env, {{carried.begin(), carried.end() - 1}, carried.back()}, step, skips);
  next.values.push_back(next.fault);
  --depth_;

  Nodes results = graph_.iterate(loop.source, depth, skips ? reached(env) : graph_.boolean(true), starts, next.values);
  const NodeId fault = results.back();
  results.resize(start.size());
  return {results, fault};
}

Evaluator::State Evaluator::fold(const Array& parts, const Env& env, State state, const Step& step, bool skips) {
  for (const Part& part : parts) {
    const Env inner = env.within(part);
    const Scalars next = part.loop ? with_fault(fold_loop(*part.loop, inner, state.values, step, skips))
                                   : step(state.values, part.element, inner);
    for (std::size_t i = 0; i < state.values.size(); ++i)
      state.values[i] = graph_.select(part.keep.value, next[i].value, state.values[i]);
    state.fault = op_.worst(state.fault, op_.worst(part.keep.fault, op_.only_if(part.keep.value, op_.worst(next))));
  }
  return state;
}

// An element that is left out adds the identity, so a filter does not move the others among the accumulators.
Evaluator::State Evaluator::reduce(const Array& parts, const std::vector<Reduction>& reductions, const Terms& terms) {
  Nodes identities;
  for (const Reduction& reduction : reductions) identities.push_back(reduction.identity);
  const auto combine = [&](std::size_t i, NodeId total, NodeId term) {
    const ir::Arithmetic op = reductions[i].op;
    return op == Add && total == identities[i] ? term : op_(op, term, total);
  };
  const Step step = [&](const Nodes& totals, const Val& element, const Env&) {
    Scalars next = terms(element.scalars);
    for (std::size_t i = 0; i < next.size(); ++i) next[i].value = combine(i, totals[i], next[i].value);
    return next;
  };

  State total{identities, op_.no_fault};
  for (const Part& part : parts) {
    const Env anywhere{model::world, graph_.integer(0), {}};
    Scalars share;
    if (!part.loop) {
      share = step(identities, part.element, anywhere);
    } else if (const Source& source = part.loop->source; source.walk == Walk::Numbers) {
      share = with_fault(fold_loop(*part.loop, anywhere, identities, step));
    } else {
      const int depth = ++depth_;
      State inner = reduce(part.loop->each(graph_.item(depth)), reductions, terms);
      --depth_;
      for (std::size_t i = 0; i < identities.size(); ++i) {
        inner.values[i] = graph_.reduce(reductions[i].op, source, depth, identities[i], inner.values[i]);
      }
      share = with_fault({inner.values, graph_.reduce(Max, source, depth, op_.no_fault, inner.fault)});
    }
    for (std::size_t i = 0; i < identities.size(); ++i) {
      const NodeId kept = graph_.select(part.keep.value, share[i].value, identities[i]);
      total.values[i] = total.values[i] == identities[i] ? kept : combine(i, total.values[i], kept);
    }
    total.fault = op_.worst(total.fault, op_.worst(part.keep.fault, op_.only_if(part.keep.value, op_.worst(share))));
  }
  return total;
}

}  // namespace oikos::graph
