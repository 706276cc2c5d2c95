// Loops, and the order of sums over whole tables.
#include <fmt/format.h>

#include "compiler/graph/graph.h"

namespace oikos::graph {

using ir::Arithmetic;
using ir::Scalar;

int Graph::table_of(Walk walk, int subject) const {
  return walk == Walk::Members ? schema.groups[subject].table : subject;
}

bool Graph::is_list(NodeId id) const {
  const Node& node = (*this)[id];
  return node.op == Op::Result && node.immediate == 0 && (*this)[node.operands[0]].walk == Walk::List;
}

Source Graph::all_rows(int table) {
  return {Walk::Ids, table, integer(0), make({Op::Cell, Scalar::Int, {}, schema.tables[table].rows_cell, table})};
}

Source Graph::members(int group, NodeId parent) {
  const rt::Group& columns = schema.groups[group];
  return {Walk::Members, group, load(Scalar::Int, {columns.begin}, parent), load(Scalar::Int, {columns.end}, parent)};
}

NodeId Graph::item(int depth) {
  if (depth > max_loop_depth) throw TooLarge{fmt::format("loops are nested more than {} deep", max_loop_depth)};
  return make({.op = Op::Item, .type = Scalar::Int, .depth = depth});
}

NodeId Graph::carried(int depth, std::size_t place, Scalar type) {
  return make({.op = Op::Carried, .type = type, .immediate = static_cast<std::int64_t>(place), .depth = depth});
}

int Graph::blocks_of(int table) {
  for (int other = 0; other < std::ssize(schema.tables); ++other) {
    if (schema.tables[other].blocks_of == table) return other;
  }
  const int blocks = schema.add_table(fmt::format("blocks of {}", schema.tables[table].name), {}, schema.churns(table));
  schema.tables[blocks].blocks_of = table;
  return blocks;
}

NodeId Graph::reduce(Arithmetic op, const Source& source, int depth, NodeId identity, NodeId term) {
  const Scalar type = (*this)[identity].type;
  if (term == identity) return identity;
  if (op == Arithmetic::Add && type == Scalar::Int && bits(term)) {
    return compute(Arithmetic::Multiply, {compute(Arithmetic::Subtract, {source.end, source.first}), term});
  }
  const auto over = [&](const Source& part, NodeId value) { return reduce(op, part, depth, identity, value); };
  const bool alone = ((*this)[term].free & ~(std::uint64_t{1} << depth)) == 0;
  Walk walk = source.walk;

  if (walk == Walk::Members && alone) {
    // Many rows may ask for one parent's sum.
    const NodeId parent = (*this)[source.first].operands[0];
    const NodeId own = row(schema.groups[source.subject].parent);
    if (parent != own && !asked_once(parent) && (live || !(*this)[parent].closed()))
      return at(over(members(source.subject, own), term), parent);
  } else if (walk == Walk::Ids && alone) {
    // A whole table is summed parent by parent, or else block by block. Each part can go to any thread.
    if (const int home = sum_groups[source.subject]; home >= 0) {
      const int parent = schema.groups[home].parent;
      return over(all_rows(parent), at(over(members(home, row(parent)), term), item(depth)));
    }
    const int blocks = blocks_of(source.subject);
    const NodeId first = compute(Arithmetic::Multiply, {row(blocks), integer(rt::block_rows)});
    const NodeId end =
        compute(Arithmetic::Min, {compute(Arithmetic::Add, {first, integer(rt::block_rows)}), source.end});
    const NodeId part = over({Walk::Slots, source.subject, first, end}, term);
    return over({Walk::Slots, blocks, integer(0), all_rows(blocks).end}, at(part, item(depth)));
  } else if (walk == Walk::Ids && (type != Scalar::Real || op != Arithmetic::Add)) {
    walk = Walk::Slots;
  }
  return make({Op::Reduce, type, {source.first, source.end, identity, term}, 0, source.subject, depth, op, walk});
}

Nodes Graph::iterate(const Source& source, int depth, NodeId condition, const Nodes& starts, const Nodes& nexts) {
  Nodes operands{source.first, source.end, condition};
  operands.insert(operands.end(), starts.begin(), starts.end());
  operands.insert(operands.end(), nexts.begin(), nexts.end());
  const NodeId loop = make({Op::Iterate, Scalar::Void, std::move(operands), 0, source.subject, depth, {}, source.walk});
  Nodes results = starts;
  for (std::size_t place = 0; place < results.size(); ++place) {
    const Scalar type = (*this)[starts[place]].type;
    if (nexts[place] == carried(depth, place, type)) continue;
    results[place] = make({Op::Result, type, {loop}, static_cast<std::int64_t>(place)});
  }
  return results;
}

}  // namespace oikos::graph
