#include "compiler/graph/graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <tuple>

#include "compiler/graph/bounds.h"

namespace oikos::graph {
namespace {

using ir::Arithmetic;

constexpr int costly = 1000;

auto identity(const Node& node) {
  return std::tie(node.op, node.type, node.operands, node.immediate, node.subject, node.depth, node.arithmetic,
                  node.walk, node.keys);
}

std::uint64_t hash(const Node& node) {
  std::uint64_t hash = 0;
  const auto add = [&](auto part) {
    hash = (std::rotl(hash, 23) ^ static_cast<std::uint64_t>(part)) * 0x9e3779b97f4a7c15;
  };
  for (const int part : {static_cast<int>(node.op), static_cast<int>(node.arithmetic), node.subject, node.depth,
                         node.keys.column, node.keys.first}) {
    add(part);
  }
  add(node.immediate);
  for (const NodeId operand : node.operands) add(operand);
  return hash;
}

int own_cost(const Node& node) {
  switch (node.op) {
    case Op::Constant:
    case Op::Cell:
    case Op::Local:
    case Op::Row:
    case Op::Item:
    case Op::Carried:
      return 0;
    case Op::Compute:
      if (node.arithmetic == Arithmetic::Quotient || node.arithmetic == Arithmetic::Remainder) return 10;
      return node.arithmetic == Arithmetic::Divide || node.arithmetic == Arithmetic::Sqrt ? 4 : 1;
    case Op::Load:
    case Op::At:
    case Op::Slot:
    case Op::Handle:
    case Op::Id:
    case Op::Data:
      return 1;
    default:
      return costly;
  }
}

}  // namespace

std::optional<std::int64_t> Graph::bits(NodeId id) const {
  const Node& node = (*this)[id];
  return node.op == Op::Constant ? std::optional(node.immediate) : std::nullopt;
}

void Graph::derive(Node& node) const {
  node.free = 0;
  node.table = rt::world_table;
  node.cost = own_cost(node);
  const bool reads_own_list =
      node.asks(rt::Service::Read) && is_list(node.operands[0]) && !(*this)[node.operands[0]].closed();
  node.reduces = node.op == Op::Reduce || node.op == Op::Put || node.walk == Walk::List || reads_own_list;
  const auto operands = std::span(node.operands).subspan(node.op == Op::At ? 1 : 0);
  for (const NodeId id : operands) {
    const Node& operand = (*this)[id];
    node.free |= operand.free;
    node.table = std::max(node.table, operand.table);
    node.reduces |= operand.reduces && operand.inner();
  }
  if (node.op == Op::Item || node.op == Op::Carried) node.free = std::uint64_t{1} << node.depth;
  const bool holds = node.op == Op::Ask && node.immediate >= static_cast<int>(rt::Service::Recall);
  if (node.op == Op::Local || holds) node.free |= std::uint64_t{1} << procedure_depth;
  if (node.is_loop()) node.free &= ~(std::uint64_t{1} << node.depth);
  if (node.op == Op::Row || node.is_effect()) {
    node.table = node.subject;
    node.free = node.table != rt::world_table ? 1 : 0;
  }
  if (node.op == Op::Pack && node.subject != rt::world_table) {
    node.table = node.subject;
    node.free = 1;
  }
  narrow(node, bounds_of(*this, node));
  // A row reads the world's values from where they are stored.
  for (const NodeId id : operands) {
    if (node.closed() || !(*this)[id].closed()) node.cost = std::min(costly, node.cost + (*this)[id].cost);
  }
}

NodeId Graph::make(Node node) {
  const std::uint64_t key = hash(node);
  for (auto [entry, end] = by_hash_.equal_range(key); entry != end; ++entry) {
    if (identity((*this)[entry->second]) == identity(node)) return within(entry->second, node.bounds);
  }
  if (nodes_.size() == max_nodes) throw TooLarge{fmt::format("the model comes to more than {} operations", max_nodes)};
  derive(node);
  nodes_.push_back(std::move(node));
  return by_hash_.emplace(key, static_cast<NodeId>(nodes_.size() - 1))->second;
}

NodeId Graph::real(double value) { return constant(ir::Scalar::Real, std::bit_cast<std::int64_t>(value)); }

NodeId Graph::compute(Arithmetic op, Nodes operands) {
  const ir::Scalar scalar = (*this)[operands.back()].type;
  std::array<std::optional<std::int64_t>, 3> known;
  std::ranges::transform(operands, known.begin(), [&](NodeId operand) { return bits(operand); });
  const ir::Simpler simpler = ir::simplify(op, scalar, std::span(known).first(operands.size()));
  if (simpler.operand) return operands[*simpler.operand];
  if (simpler.bits) return constant(result_type(op, scalar), *simpler.bits);
  if (scalar == ir::Scalar::Int && operands.size() == 2) {
    const Bounds a = (*this)[operands[0]].bounds;
    const Bounds b = (*this)[operands[1]].bounds;
    const bool chooses = op == Arithmetic::Min || op == Arithmetic::Max;
    if (const auto holds = compare(chooses ? Arithmetic::LessEqual : op, a, b))
      return chooses ? operands[*holds == (op == Arithmetic::Min) ? 0 : 1] : boolean(*holds);
    if (chooses && b.high <= a.low) return operands[op == Arithmetic::Min ? 1 : 0];
  }
  const bool idempotent = op == Arithmetic::Select || op == Arithmetic::Max || op == Arithmetic::Min ||
                          op == Arithmetic::And || op == Arithmetic::Or;
  if (idempotent && operands.back() == operands[operands.size() - 2]) return operands.back();
  if (op == Arithmetic::Select && scalar == ir::Scalar::Bool) {
    if (known[2] == 0) return compute(Arithmetic::And, {operands[0], operands[1]});
    if (known[1] == 1) return compute(Arithmetic::Or, {operands[0], operands[2]});
  }
  return hoisted(
      {.op = Op::Compute, .type = result_type(op, scalar), .operands = std::move(operands), .arithmetic = op});
}

NodeId Graph::within(NodeId id, Bounds bounds) {
  Node& node = nodes_[static_cast<std::size_t>(id)];
  narrow(node, bounds);
  if (node.op == Op::At && node.operands.size() == 2) within(node.operands[0], bounds);
  return id;
}

NodeId Graph::math(lower::MathFunction function, ir::Scalar type, Nodes operands) {
  return hoisted({Op::Math, type, std::move(operands), static_cast<std::int64_t>(function)});
}

NodeId Graph::lookup(std::vector<double> table, NodeId index) {
  if (const auto known = bits(index)) return real(table[*known]);
  const auto [entry, fresh] = data_numbers_.try_emplace(table, data.size());
  if (fresh) data.push_back(std::move(table));
  return make({Op::Data, ir::Scalar::Real, {index}, entry->second});
}

std::string print(const Graph& graph, NodeId id) {
  static constexpr std::array names{"constant", "cell",   "local",  "row",  "item",   "carried", "compute",
                                    "math",     "data",   "load",   "at",   "pack",   "slot",    "handle",
                                    "id",       "member", "ranked", "ask",  "write",  "put",     "reduce",
                                    "iterate",  "result", "store",  "fill", "report", "carry"};
  const Node& node = graph[id];
  std::string text = fmt::format("%{} = ", static_cast<std::uint32_t>(id));
  if (node.op == Op::Constant && node.type == ir::Scalar::Real)
    return fmt::format("{}{:#}", text, std::bit_cast<double>(node.immediate));
  if (node.op == Op::Constant) return fmt::format("{}{}", text, node.immediate);
  text += node.op == Op::Compute ? name(node.arithmetic) : names[static_cast<std::size_t>(node.op)];
  if (node.op == Op::Reduce || node.op == Op::Carry) text += fmt::format(" {}", name(node.arithmetic));
  if (node.keys.column >= 0) text += fmt::format(" {}[{}]", graph.schema.notes[node.keys.column].name, node.keys.first);
  if (node.immediate != 0) text += fmt::format(" #{}", node.immediate);
  if (node.depth != 0) text += fmt::format(" depth {}", node.depth);
  for (const NodeId operand : node.operands) text += fmt::format(" %{}", static_cast<std::uint32_t>(operand));
  return node.table == rt::world_table ? text : fmt::format("{}  ({})", text, graph.schema.tables[node.table].name);
}

}  // namespace oikos::graph
