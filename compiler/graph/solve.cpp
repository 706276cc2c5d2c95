// `solve`, by bisection down to the last bit.
#include "compiler/graph/evaluator.h"

namespace oikos::graph {
namespace {

using enum ir::Arithmetic;

/// Halving the widest range of reals this often leaves two neighbours.
constexpr std::int64_t max_halvings = 2'200;

}  // namespace

Evaluator::State Evaluator::bisect(NodeId low, NodeId high, const std::function<NodeId(NodeId)>& holds) {
  const int depth = ++depth_;
  graph_.item(depth);
  const ir::Scalar type = graph_[low].type;
  const NodeId below = graph_.carried(depth, 0, type);
  const NodeId above = graph_.carried(depth, 1, type);
  const NodeId middle =
      type == ir::Scalar::Int
          ? op_(Add, op_(And, below, above), op_(ShiftRightSigned, op_(Xor, below, above), graph_.integer(1)))
          : op_(Add, op_(Multiply, below, graph_.real(0.5)), op_(Multiply, above, graph_.real(0.5)));
  const NodeId met = holds(middle);
  --depth_;
  const Source turns{Walk::Numbers, 0, graph_.integer(0), graph_.integer(max_halvings)};
  const NodeId apart = op_(And, op_(Less, below, middle), op_(Less, middle, above));
  return {graph_.iterate(turns, depth, apart, {low, high},
                         {graph_.select(met, below, middle), graph_.select(met, middle, above)}),
          op_.no_fault};
}

// A fault at a point that is only tried does not count: `10 / p` is fine in a range that starts at 0.
Scalar Evaluator::solve(const Expr& expr, const Env& env) {
  const Scalar low = scalar(expr[0], env);
  const Scalar high = scalar(expr[1], env);
  const bool crossing = expr.op == model::Op::Crossing;
  const auto sides = [&](NodeId x) {
    const Env inner = env.with(expr.index, {{op_.clean(x)}});
    ++graph_.searches;
    Scalars result{scalar(expr[2], inner)};
    if (crossing) result.push_back(scalar(expr[3], inner));
    --graph_.searches;
    return result;
  };
  const auto level = [&](const Scalars& at) { return op_(Equal, at[0].value, at[1].value); };
  const Scalars at_low = sides(low.value);
  const Scalars at_high = sides(high.value);
  const NodeId rising = crossing ? graph_.select(level(at_high), op_(LessEqual, at_low[0].value, at_low[1].value),
                                                 op_(Less, at_high[1].value, at_high[0].value))
                                 : graph_.boolean(true);
  const auto holds = [&](const Scalars& at) {
    if (!crossing) return at[0].value;
    return graph_.select(rising, op_(LessEqual, at[1].value, at[0].value), op_(LessEqual, at[0].value, at[1].value));
  };

  const NodeId at_once = op_(And, holds(at_low), op_(Equal, op_.worst(at_low), op_.no_fault));
  NodeId found = op_(And, op_(LessEqual, low.value, high.value), holds(at_high));
  if (expr.type.is(model::Kind::Real)) found = op_(And, found, op_(And, op_.finite(low.value), op_.finite(high.value)));
  if (crossing) found = op_(And, found, op_(Or, op_(Not, at_once), level(at_low)));
  const NodeId ceiling = graph_.select(op_(And, found, op_(Not, at_once)), high.value, low.value);
  const Nodes ends = bisect(low.value, ceiling, [&](NodeId x) { return holds(sides(x)); }).values;

  const Scalars at_answer = sides(ends[1]);
  NodeId fault = op_.worst(at_answer);
  // What looks like a crossing may be only the edge of where the sides have a value.
  if (crossing) fault = op_.worst(fault, op_.only_if(op_(Not, level(at_answer)), op_.worst(sides(ends[0]))));
  const NodeId missing = op_.worst(op_.worst(at_high), op_.fault_when(op_(Not, found), Cause::NoAnswer, expr.span));
  const NodeId answer = op_(Add, ends[1], op_.zero_like(low.value));
  return op_.choose({found, op_.worst(low.fault, high.fault)}, {answer, fault}, {op_.zero_like(answer), missing});
}

}  // namespace oikos::graph
