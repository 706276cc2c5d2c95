// Lists, which a kernel fills for the runtime to put in order. They are filled for one row at a time.
#include <cstddef>

#include "compiler/lower/emitter.h"

namespace oikos::lower {
namespace {

using enum ir::Arithmetic;
using ir::Scalar;
using ir::Value;

Value field(ir::Builder& b, Value head, Scalar type, std::size_t offset) {
  return b.fetch({type}, rt::Element::I64, head, b.integer(static_cast<std::int64_t>(offset / sizeof(rt::Cell))));
}

}  // namespace

// Each place in the code has its own list, which is read before that place is next reached.
void Emitter::fill_list(NodeId loop) {
  const Node& node = graph_[loop];
  const Nodes nexts(node.operands.end() - static_cast<std::ptrdiff_t>(node.carried()), node.operands.end());
  std::vector<Value> results;
  within({node.depth, {service(rt::Service::Open, b_.integer(module_.lists++))}, b_.boolean(true)}, [&] {
    write_loops(nexts);
    for (const NodeId next : nexts) results.push_back(value(next));
  });
  frames_.back().known[loop] = results;
}

// An int becomes a pointer by way of memory.
Value Emitter::head_of(Value list) {
  b_.store(rt::Element::I64, b_.scratch(1), b_.integer(0), list);
  return field(b_, b_.scratch(1), Scalar::Pointer, 0);
}

Value Emitter::reserve(Value list, Value cells) {
  const Value room = field(b_, head_of(list), Scalar::Int, offsetof(rt::ListHead, room));
  b_.rarely(b_.compute(Less, {room, cells}), [&] { service(rt::Service::Reserve, list, cells); });
  return list;
}

Value Emitter::write_cell(const Node& node) {
  const Value list = value(node.operands[0]);
  const Value index = value(node.operands[1]);
  const Value bits = value(node.operands[2]);
  const Value head = head_of(list);
  b_.store(rt::Element::I64, field(b_, head, Scalar::Pointer, offsetof(rt::ListHead, cells)), index, bits);
  return b_.compute(Add, {index, b_.integer(1)});
}

Value Emitter::read_cell(NodeId list, Value index) {
  const bool own = graph_.is_list(list) && kept_earlier(list) == nullptr && cached(list) == nullptr &&
                   cached(graph_[list].operands[0]) == nullptr;
  if (!own || b_.is_vector(index)) return service(rt::Service::Read, value(list), index);
  const Value head = head_of(value(list));
  const Value within_size = b_.compute(Min, {index, field(b_, head, Scalar::Int, offsetof(rt::ListHead, size))});
  return b_.fetch({Scalar::Int}, rt::Element::I64, field(b_, head, Scalar::Pointer, offsetof(rt::ListHead, cells)),
                  within_size);
}

Value Emitter::lasting(Value stored, graph::Keys keys, const std::function<Value()>& stamp) {
  if (graph_.schema.columns[keys.column].lifetime != rt::Lifetime::Lists) return stored;
  return service(rt::Service::Keep, stored, b_.integer(keys.column), stamp());
}

}  // namespace oikos::lower
