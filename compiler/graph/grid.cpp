#include "compiler/graph/grid.h"

#include <bit>

namespace oikos::graph {

using enum ir::Arithmetic;
using Is = model::Op;

Grid::Grid(Evaluator& evaluator, int entity)
    : evaluator_(evaluator),
      graph_(evaluator.graph_),
      op_(evaluator.op_),
      table_(entity),
      zero_(graph_.integer(0)),
      one_(graph_.integer(1)) {
  const model::Grid& grid = *evaluator.model_.entities[entity].grid;
  const auto side = [&](int value) {
    return small(graph_.load(ir::Scalar::Int, evaluator.layout_[value].keys[0], zero_));
  };
  wrap_ = grid.wrap;
  sides_ = {side(grid.width), side(grid.height)};
}

// No processor divides vectors of ints. Both are below 2^30, so reals are exact enough, and the low bits of 2^52 plus
// a number are that number.
Grid::Pair Grid::divide(NodeId number, NodeId by) {
  constexpr double big = 0x1p52;
  const auto plus_big = [&](NodeId whole) {
    return op_(RealFromBits, op_(Or, whole, graph_.integer(std::bit_cast<std::int64_t>(big))));
  };
  const NodeId inverse = op_(Divide, graph_.real(1), op_(Subtract, plus_big(op_(Max, by, one_)), graph_.real(big)));
  const NodeId middle = op_(Subtract, plus_big(number), graph_.real(big - 0.5));
  const NodeId rounded = op_(Add, op_(Multiply, middle, inverse), graph_.real(-0.5));
  const NodeId quotient =
      small(op_(And, op_(RealBits, op_(Add, rounded, graph_.real(1.5 * big))), graph_.integer(INT32_MAX)));
  return {small(op_(Subtract, number, op_(Multiply, quotient, by))), quotient};
}

NodeId Grid::cell_at(Pair place) {
  return graph_.slot(table_, small(op_(Add, op_(Multiply, small(place[1]), sides_[0]), place[0])));
}

Grid::Pair Grid::place_of(NodeId cell) { return divide(graph_.handle(table_, cell), sides_[0]); }

NodeId Grid::onto(NodeId place, NodeId side) {
  return small(graph_.select(op_(Less, place, zero_), op_(Add, place, side),
                             graph_.select(op_(Less, place, side), place, op_(Subtract, place, side))));
}

// Of two ways that are equally short, it takes the one that crosses no edge.
NodeId Grid::offset(NodeId from, NodeId to, NodeId side) {
  const NodeId direct = op_(Subtract, to, from);
  if (!wrap_) return direct;
  const NodeId twice = op_(Add, direct, direct);
  return graph_.select(op_(Less, side, twice), op_(Subtract, direct, side),
                       graph_.select(op_(Less, op_(Add, twice, side), zero_), op_(Add, direct, side), direct));
}

Scalars Grid::find(Scalar x, Scalar y) {
  Pair place{x.value, y.value};
  NodeId found = graph_.boolean(true);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    NodeId& at = place[axis];
    const NodeId inside = op_(And, op_(LessEqual, zero_, at), op_(Less, at, sides_[axis]));
    if (wrap_) {
      graph_.choices.insert(inside);
      at = graph_.select(inside, at, onto(op_(Remainder, at, sides_[axis]), sides_[axis]));
    } else {
      found = op_(And, found, inside);
      at = graph_.select(inside, at, zero_);
    }
  }
  const NodeId fault = op_.worst(x.fault, y.fault);
  return {{found, fault}, {cell_at(place), fault}};
}

Scalar Grid::measure(const model::Expr& expr, const Environment& env) {
  const Scalar cell = evaluator_.scalar(expr[0], env);
  Pair from = place_of(cell.value);
  if (expr.op == Is::Axis) return {from[expr.index], cell.fault};
  const Scalar other = evaluator_.scalar(expr[1], env);
  const Pair to = place_of(other.value);
  NodeId distance = zero_;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const NodeId way = offset(from[axis], to[axis], sides_[axis]);
    distance = op_(Max, distance, op_(Max, way, op_(Subtract, zero_, way)));
    from[axis] = op_(Add, from[axis], op_(Max, op_(Min, way, one_), graph_.integer(-1)));
    if (wrap_) from[axis] = onto(from[axis], sides_[axis]);
  }
  return {expr.op == Is::Toward ? cell_at(from) : small(distance), op_.worst(cell.fault, other.fault)};
}

// The radius is not negative.
std::array<Grid::Reach, 2> Grid::reach(NodeId cell, NodeId radius) {
  const Pair place = place_of(cell);
  const auto along = [&](NodeId at, NodeId side) -> Reach {
    const NodeId r = small(op_(Min, radius, side));
    if (!wrap_) {
      const NodeId first = op_(Max, op_(Subtract, at, r), zero_);
      return {first, small(op_(Subtract, op_(Min, op_(Add, at, op_(Add, r, one_)), side), first)), zero_};
    }
    const NodeId count = op_(Min, op_(Add, op_(Add, r, r), one_), side);
    const NodeId first = onto(op_(Subtract, at, r), side);
    return {first, count, op_(Max, op_(Subtract, op_(Add, first, count), side), zero_)};
  };
  return {along(place[0], sides_[0]), along(place[1], sides_[1])};
}

NodeId Grid::nth(const Reach& reach, NodeId position) {
  const NodeId plain = op_(Add, op_(Subtract, reach.first, reach.wrapped), position);
  return wrap_ ? graph_.select(op_(Less, position, reach.wrapped), position, plain) : plain;
}

// A lane whose loop has ended stays one place past it, which for the last line would be far outside the table.
Array Grid::near(const model::Expr& expr, const Environment& env) {
  const Scalar cell = evaluator_.scalar(expr[0], env);
  const Scalar radius = evaluator_.scalar(expr[1], env);
  const auto [columns, lines] = reach(cell.value, op_(Max, radius.value, zero_));
  const NodeId wanted = evaluator_.reached(op_(LessEqual, zero_, radius.value), cell.value, env);
  const Scalar always = op_.clean(graph_.boolean(true));
  const auto loop = [](Scalar keep, Source source, std::function<Array(NodeId)> each) {
    return Array{{keep, {}, {}, std::make_shared<const Loop>(Loop{source, std::move(each)})}};
  };
  const auto line = [=, grid = *this](NodeId down) mutable {
    const NodeId y = grid.op_(Min, grid.nth(lines, down), grid.op_(Subtract, grid.sides_[1], grid.one_));
    return loop(always, {Walk::Numbers, 0, grid.zero_, columns.count}, [=](NodeId across) mutable {
      const NodeId one = grid.cell_at({grid.nth(columns, across), y});
      return Array{{always, {0, {grid.graph_.handle(grid.table_, one)}}, {{grid.op_.clean(one)}}}};
    });
  };
  return loop({always.value, op_.worst(cell.fault, radius.fault)},
              {Walk::Numbers, 0, zero_, graph_.select(wanted, lines.count, zero_)}, line);
}

Scalars Grid::any_near(const model::Expr& expr, const Environment& env) {
  const Scalar cell = evaluator_.scalar(expr[0][0], env);
  const Scalar radius = evaluator_.scalar(expr[0][1], env);
  const auto [columns, lines] = reach(cell.value, op_(Max, radius.value, zero_));
  const NodeId cells = small(op_(Multiply, columns.count, lines.count));
  const Pair position = divide(evaluator_.any_position(zero_, cells, expr, env), columns.count);
  const NodeId fault = op_.worst(cell.fault, radius.fault);
  return {{op_(LessEqual, zero_, radius.value), fault},
          {cell_at({nth(columns, position[0]), nth(lines, position[1])}), fault}};
}

}  // namespace oikos::graph
