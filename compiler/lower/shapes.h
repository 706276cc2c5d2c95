// Describes views to the runtime: what they take, and the shapes of what they give.
#pragma once

#include <map>
#include <vector>

#include "compiler/graph/schema.h"
#include "lang/model/model.h"

namespace oikos::lower {

class Shapes {
 public:
  Shapes(const model::Model& model, graph::Schema& schema) : model_(model), schema_(schema) {}

  rt::View describe(const model::View& view, int kernel);
  /// Of all the views that were described.
  rt::List<rt::Shape> finish() && { return schema_.keep(std::move(shapes_)); }

 private:
  int number_of(const model::Type& type);
  rt::List<rt::Member> members_of(const model::Type& type);

  const model::Model& model_;
  graph::Schema& schema_;
  std::vector<rt::Shape> shapes_;
  std::map<model::Type, int> numbers_;
};

}  // namespace oikos::lower
