#include "compiler/graph/shape.h"

namespace oikos::graph {
namespace {

using model::Kind;

void add_leaves(const model::Model& model, const model::Type& type, const std::string& suffix, int presence,
                std::vector<Leaf>& leaves) {
  if (type.is(Kind::Bundle)) {
    for (const std::string& key : model.enums[type.index].keys)
      add_leaves(model, type.element(), suffix + "." + key, presence, leaves);
  } else if (type.is(Kind::Record)) {
    for (const model::Field& field : model.records[type.index].fields) {
      add_leaves(model, field.type, suffix + "." + field.name, presence, leaves);
    }
  } else if (!type.is(Kind::None) && !type.is(Kind::Array)) {
    leaves.push_back({type.kind, type.index, suffix, presence});
    if (type.is(Kind::Optional)) add_leaves(model, type.element(), suffix, static_cast<int>(leaves.size()) - 1, leaves);
  }
}

}  // namespace

ir::Scalar Leaf::scalar() const {
  return kind == Kind::Real                    ? ir::Scalar::Real
         : kind == Kind::Bool || is_presence() ? ir::Scalar::Bool
                                               : ir::Scalar::Int;
}

std::vector<Leaf> leaves_of(const model::Model& model, const model::Type& type) {
  std::vector<Leaf> leaves;
  add_leaves(model, type, "", -1, leaves);
  return leaves;
}

}  // namespace oikos::graph
