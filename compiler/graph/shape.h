// How a value of some type is taken apart into scalars.
#pragma once

#include <string>
#include <vector>

#include "compiler/ir/arithmetic.h"
#include "lang/model/model.h"
#include "runtime/core/descriptor.h"

namespace oikos::graph {

struct Leaf {
  model::Kind kind;  ///< Optional for the bool that says whether one is present.
  int index;         ///< The enum or entity.
  std::string suffix;
  std::vector<std::int32_t> path;                ///< As in rt::Part.
  int presence;                                  ///< The leaf of the nearest optional that holds this one, or -1.
  std::string old_suffix{};                      ///< With what each record's field was called.
  std::shared_ptr<const model::Type> element{};  ///< Of an array.

  [[nodiscard]] bool is_presence() const { return kind == model::Kind::Optional; }
  [[nodiscard]] ir::Scalar scalar() const;
};

std::vector<Leaf> leaves_of(const model::Model& model, const model::Type& type);

/// Of a scalar.
rt::Tag tag_of(model::Kind kind, int index);

}  // namespace oikos::graph
