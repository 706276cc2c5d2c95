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

// No processor divides vectors of ints. An id and a width are below 2^30, so reals are exact enough, and the low bits
// of 2^52 plus a number are that number.
Grid::Pair Grid::place_of(NodeId cell) {
  const NodeId number = graph_.handle(table_, cell);
  const NodeId by = sides_[0];
  if (const Node& sum = graph_[number]; sum.op == Op::Compute && sum.arithmetic == Add) {
    const Node& line = graph_[sum.operands[0]];  // It is what `cell_at` made, as a model cannot add to a row.
    if (line.op == Op::Compute && line.arithmetic == Multiply && line.operands[1] == by)
      return {inside(sum.operands[1], 0), line.operands[0]};
  }
  constexpr double big = 0x1p52;
  const auto plus_big = [&](NodeId whole) {
    return op_(RealFromBits, op_(Or, whole, graph_.integer(std::bit_cast<std::int64_t>(big))));
  };
  const NodeId inverse = op_(Divide, graph_.real(1), op_(Subtract, plus_big(op_(Max, by, one_)), graph_.real(big)));
  const NodeId middle = op_(Subtract, plus_big(number), graph_.real(big - 0.5));
  const NodeId rounded = op_(Add, op_(Multiply, middle, inverse), graph_.real(-0.5));
  const NodeId quotient =
      small(op_(And, op_(RealBits, op_(Add, rounded, graph_.real(1.5 * big))), graph_.integer(INT32_MAX)));
  return {small(op_(Subtract, number, op_(Multiply, quotient, by))), inside(quotient, 1)};
}

// A lane past the table's last row, or whose loop has ended, holds a place that is just outside.
NodeId Grid::inside(NodeId place, std::size_t axis) {
  return small(op_(Min, place, op_(Subtract, sides_[axis], one_)));
}

NodeId Grid::cell_at(Pair place) {
  return graph_.slot(table_, small(op_(Add, op_(Multiply, small(place[1]), sides_[0]), place[0])));
}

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
    const NodeId on_map = op_(And, op_(LessEqual, zero_, at), op_(Less, at, sides_[axis]));
    if (wrap_) {
      graph_.choices.insert(on_map);
      at = graph_.select(on_map, at, onto(op_(Remainder, at, sides_[axis]), sides_[axis]));
    } else {
      found = op_(And, found, on_map);
      at = graph_.select(on_map, at, zero_);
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

Grid::Window Grid::window(const model::Expr& near, const Environment& env) {
  const Scalar cell = evaluator_.scalar(near[0], env);
  const Scalar radius = evaluator_.scalar(near[1], env);
  const Pair place = place_of(cell.value);
  const auto along = [&](NodeId at, NodeId side) -> Reach {
    const NodeId r = small(op_(Min, op_(Max, radius.value, zero_), side));
    if (!wrap_) {
      const NodeId first = op_(Max, op_(Subtract, at, r), zero_);
      return {first, small(op_(Subtract, op_(Min, op_(Add, at, op_(Add, r, one_)), side), first)), zero_};
    }
    const NodeId count = op_(Min, op_(Add, op_(Add, r, r), one_), side);
    const NodeId first = onto(op_(Subtract, at, r), side);
    return {first, count, op_(Max, op_(Subtract, op_(Add, first, count), side), zero_)};
  };
  const Scalar any{op_(LessEqual, zero_, radius.value), op_.worst(cell.fault, radius.fault)};
  return {cell.value, any, along(place[0], sides_[0]), along(place[1], sides_[1])};
}

NodeId Grid::nth(const Reach& reach, NodeId position) {
  const NodeId plain = op_(Add, op_(Subtract, reach.first, reach.wrapped), position);
  return wrap_ ? graph_.select(op_(Less, position, reach.wrapped), position, plain) : plain;
}

Part Grid::loop(NodeId first, NodeId end, std::function<Array(NodeId)> each) {
  return {op_.clean(graph_.boolean(true)),
          {},
          {},
          std::make_shared<const Loop>(Loop{{Walk::Numbers, 0, first, end}, std::move(each)})};
}

Array Grid::by_lines(const model::Expr& near, const Environment& env, const Line& line) {
  const Window cells = window(near, env);
  const NodeId wanted = evaluator_.reached(cells.any.value, cells.cell, env);
  Part lines = loop(zero_, graph_.select(wanted, cells.lines.count, zero_), [=, grid = *this](NodeId down) mutable {
    return line(grid, cells.columns, grid.inside(grid.nth(cells.lines, down), 1));
  });
  lines.keep.fault = cells.any.fault;
  return {lines};
}

Array Grid::near(const model::Expr& expr, const Environment& env) {
  return by_lines(expr, env, [](Grid& grid, const Reach& columns, NodeId y) {
    return Array{grid.loop(grid.zero_, columns.count, [=](NodeId across) mutable {
      const NodeId cell = grid.cell_at({grid.nth(columns, across), y});
      return Array{{grid.op_.clean(grid.graph_.boolean(true)),
                    {0, {grid.graph_.handle(grid.table_, cell)}},
                    {{grid.op_.clean(cell)}}}};
    })};
  });
}

// In the flow, the lists of neighbouring cells lie end to end. So a line takes one loop, or two if it wraps.
Array Grid::members_near(const model::Expr& expr, int group, const Environment& env) {
  return by_lines(expr, env, [group](Grid& grid, const Reach& columns, NodeId y) {
    Graph& graph = grid.graph_;
    Operations& op = grid.op_;
    const auto member = [&graph, &op, group](NodeId position) {
      const rt::Group& about = graph.schema.groups[group];
      const NodeId row = graph.make({Op::Member, ir::Scalar::Int, {position}, 0, group});
      const int column = graph.schema.link_column(group);
      const NodeId cell = graph.load(ir::Scalar::Int, {column}, row);
      return Array{{op.clean(graph.boolean(true)),
                    {0, {cell, graph.id(about.table, row)}},
                    {{op.clean(graph.slot(about.parent, cell)), op.clean(row)}}}};
    };
    const auto before = [&](NodeId x) { return graph.members(group, grid.cell_at({x, y})).first; };
    const NodeId last = op(Subtract, op(Add, columns.first, columns.count), op(Add, columns.wrapped, grid.one_));
    Array runs{grid.loop(before(columns.first), graph.members(group, grid.cell_at({last, y})).end, member)};
    if (grid.wrap_) runs.insert(runs.begin(), grid.loop(before(grid.zero_), before(columns.wrapped), member));
    return runs;
  });
}

Scalar Grid::count_near(const model::Expr& expr, const Environment& env) {
  const Window cells = window(expr, env);
  return op_.choose(cells.any, op_.clean(op_(Multiply, cells.columns.count, cells.lines.count)), op_.clean(zero_));
}

Scalars Grid::any_near(const model::Expr& expr, const Environment& env) {
  const Window cells = window(expr[0], env);
  // Each half of the key chooses along one axis. The chance of each place is right to within 2^-32.
  const NodeId key = evaluator_.draw_key(env, expr.salt);
  const auto any = [&](const Reach& axis, NodeId half) {
    const NodeId fraction = op_(And, half, graph_.integer(UINT32_MAX));
    return nth(axis, small(op_(ShiftRight, op_(Multiply, fraction, axis.count), graph_.integer(32))));
  };
  const NodeId cell = cell_at({any(cells.columns, key), any(cells.lines, op_(ShiftRight, key, graph_.integer(32)))});
  return {cells.any, {cell, cells.any.fault}};
}

}  // namespace oikos::graph
