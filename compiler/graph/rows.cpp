// Nodes that reach into columns and other rows.
#include <algorithm>

#include "compiler/graph/graph.h"

namespace oikos::graph {

using ir::Arithmetic;
using ir::Scalar;

NodeId Graph::row(int table) {
  return table == rt::world_table ? integer(0) : make({.op = Op::Row, .type = Scalar::Int, .subject = table});
}

NodeId Graph::slot(int table, NodeId handle) {
  const Node& node = (*this)[handle];
  if (node.op == Op::Handle && node.subject == table) return node.operands[0];
  return make({.op = Op::Slot, .type = Scalar::Int, .operands = {handle}, .subject = table});
}

NodeId Graph::handle(int table, NodeId slot) {
  const Node& node = (*this)[slot];
  if (node.op == Op::Slot && node.subject == table) return node.operands[0];
  return make({.op = Op::Handle, .type = Scalar::Int, .operands = {slot}, .subject = table});
}

NodeId Graph::id(int table, NodeId slot) {
  return make({.op = Op::Id, .type = Scalar::Int, .operands = {handle(table, slot)}, .subject = table});
}

NodeId Graph::dead(int table, NodeId slot) {
  const int column = schema.tables[table].dead;
  return column >= 0 ? load(Scalar::Bool, {column}, slot) : boolean(false);
}

NodeId Graph::ask(rt::Service service, int subject, Nodes operands) {
  return make({Op::Ask, Scalar::Int, std::move(operands), static_cast<std::int64_t>(service), subject});
}

std::optional<NodeId> Graph::child_of(NodeId parent, int group) const {
  const Node& node = (*this)[parent];
  if (node.op != Op::Slot) return std::nullopt;
  const Node& link = (*this)[node.operands[0]];
  if (link.op != Op::Load || link.keys.column != schema.link_column(group)) return std::nullopt;
  return link.operands[0];
}

NodeId Graph::load(Scalar type, Keys keys, NodeId row, std::optional<NodeId> index) {
  Node node{.op = Op::Load, .type = type, .operands = {row}, .keys = keys};
  if (index) node.operands.push_back(*index);
  return make(std::move(node));
}

NodeId Graph::store(Keys keys, NodeId value, std::optional<NodeId> index) {
  Node node{.op = Op::Store,
            .type = Scalar::Void,
            .operands = {value},
            .subject = schema.columns[keys.column].table,
            .keys = keys};
  if (index) node.operands.push_back(*index);
  return make(std::move(node));
}

NodeId Graph::substitute(NodeId value, NodeId row) {
  if ((*this)[value].closed()) return value;
  Node node = (*this)[value];
  if (node.op == Op::Row) return row;
  for (std::size_t i = node.op == Op::At ? 1 : 0; i < node.operands.size(); ++i) {
    node.operands[i] = substitute(node.operands[i], row);
  }
  return make(std::move(node));
}

// Such a value is stored once for its own row, which saves every sum a gather.
bool Graph::fixed_through_link(NodeId value) const {
  const Node& node = (*this)[value];
  if (node.op == Op::Slot) return fixed_through_link(node.operands[0]);
  if (node.op != Op::Load || node.operands.size() > 1) return node.op == Op::Row;
  const ColumnNote& note = schema.notes[node.keys.column];
  return optimisations.steady && !note.latched && !note.ruled && note.group < 0 &&
         !schema.churns(schema.columns[node.keys.column].table) && fixed_through_link(node.operands[0]);
}

NodeId Graph::at(NodeId value, NodeId row) {
  const Node& node = (*this)[value];
  if (node.closed() || (*this)[row].op == Op::Row) return value;
  // A sum over a cheap value then reads the state, and saves a pass over the table.
  const bool summed = (*this)[row].op == Op::Item && (node.cost <= 2 || (searches == 0 && !fixed_through_link(value)));
  if (node.op == Op::Row || (optimisations.recompute && node.cheap() && (live || summed))) {
    return substitute(value, row);
  }
  return make({Op::At, node.type, {value, row}});
}

// `market.spending / market.capacity` is `market.(spending / capacity)`, and there are fewer markets.
NodeId Graph::hoisted(Node node) {
  if (!optimisations.hoist || live) return make(std::move(node));
  std::optional<NodeId> parent;
  bool worthwhile = node.op == Op::Math || node.arithmetic == Arithmetic::Divide;
  for (const NodeId id : node.operands) {
    const Node& operand = (*this)[id];
    if (operand.closed()) continue;
    const bool read = (operand.op == Op::At && operand.operands.size() == 2) ||
                      (operand.op == Op::Load && operand.operands.size() == 1);
    if (!read || parent.value_or(operand.operands.back()) != operand.operands.back()) return make(std::move(node));
    parent = operand.operands.back();
    worthwhile |= operand.op == Op::At;
  }
  // A grid's cell is likewise read by the searches of all its neighbours.
  const Node* slot = parent ? &(*this)[*parent] : nullptr;
  const bool searched =
      slot != nullptr && slot->op == Op::Slot && slot->inner() && schema.tables[slot->subject].width >= 0;
  worthwhile |= searched && std::ranges::none_of(node.operands, [&](NodeId id) { return (*this)[id].closed(); });
  bool has_many = searched;
  for (int group = 0; group < std::ssize(schema.groups) && parent; ++group)
    has_many |= child_of(*parent, group).has_value();
  if (!worthwhile || !has_many) return make(std::move(node));

  const NodeId there = row((*this)[*parent].subject);
  for (NodeId& id : node.operands) {
    const Node& operand = (*this)[id];
    if (!operand.closed()) id = operand.op == Op::At ? operand.operands[0] : load(operand.type, operand.keys, there);
  }
  return at(hoisted(std::move(node)), *parent);
}

// Options that are stored, or could as well be, need only one read.
std::optional<NodeId> Graph::pick_stored(const Nodes& options, NodeId index) {
  const Node& first = (*this)[options[0]];
  const int count = static_cast<int>(options.size());
  const auto all = [&](const auto& holds) {
    for (int i = 0; i < count; ++i) {
      if (!holds((*this)[options[i]], i)) return false;
    }
    return true;
  };
  const int step = (*this)[options[1]].keys.first - first.keys.first;
  if (all([&](const Node& node, int i) {
        return node.op == Op::Load && node.operands == first.operands &&
               node.keys == Keys{first.keys.column, first.keys.first + i * step, first.keys.step, first.keys.count};
      })) {
    if (first.operands.size() == 1)
      return load(first.type, {first.keys.column, first.keys.first, step, count}, first.operands[0], index);
    if (step == 1 && first.keys.step == count) {
      const NodeId both =
          compute(Arithmetic::Add, {compute(Arithmetic::Multiply, {first.operands[1], integer(count)}), index});
      return load(first.type, {first.keys.column, first.keys.first, 1, count * first.keys.count}, first.operands[0],
                  both);
    }
  }
  if (live) return std::nullopt;
  if (all([&](const Node& node, int) {
        return node.op == Op::At && node.operands.size() == 2 && node.operands[1] == first.operands[1];
      })) {
    Nodes targets;
    for (const NodeId option : options) targets.push_back((*this)[option].operands[0]);
    return make({Op::At, first.type, {make({Op::Pack, first.type, targets}), first.operands[1], index}});
  }
  if (count > 2 && !(*this)[index].closed() && all([](const Node& node, int) { return node.closed(); })) {
    return make({Op::At, first.type, {make({Op::Pack, first.type, options}), row(rt::world_table), index}});
  }
  return std::nullopt;
}

int Graph::add_derived_column(std::string name, int table, int keys) {
  const int column = schema.add_column(std::move(name), table, keys, rt::Element::I64, rt::Lifetime::Scratch);
  schema.notes[column].commanded = live;
  schema.notes[column].derived = true;
  return column;
}

// The call gives 0, and is the index of the Load so that nothing reads an output before it is there.
NodeId Graph::among_all(rt::Service service, int table, std::int64_t argument, Nodes input) {
  const NodeId pack = make({.op = Op::Pack, .type = Scalar::Int, .operands = std::move(input), .subject = table});
  const auto [entry, fresh] = output_columns_.try_emplace({service, argument, pack});
  if (fresh) entry->second = add_derived_column("outputs", table, 1);
  const NodeId packs = make({Op::At, Scalar::Int, {pack, integer(0), integer(0)}, 1});
  const NodeId done = ask(service, table, {integer(argument), packs, integer(entry->second)});
  return load(Scalar::Int, {entry->second}, row(table), done);
}

NodeId Graph::pick(const Nodes& options, NodeId index) {
  if (const auto known = bits(index)) return options[*known];
  if (std::ranges::count(options, options[0]) == std::ssize(options)) return options[0];
  if (const auto stored = pick_stored(options, index)) return *stored;
  // A tree of selects, one level for each bit of the index.
  Nodes level = options;
  for (std::int64_t bit = 1; level.size() > 1; bit *= 2) {
    const NodeId even = compute(Arithmetic::Equal, {compute(Arithmetic::And, {index, integer(bit)}), integer(0)});
    for (std::size_t i = 0; i < level.size(); i += 2)
      level[i / 2] = select(even, level[i], level[std::min(i + 1, level.size() - 1)]);
    level.resize((level.size() + 1) / 2);
  }
  return level[0];
}

}  // namespace oikos::graph
