// Writes each kernel as IR, and the descriptor that tells the runtime how to run them.
#pragma once

#include "compiler/ir/ir.h"
#include "compiler/schedule/schedule.h"

namespace oikos::lower {

struct Lowered {
  ir::Module module;
  rt::Descriptor descriptor;  ///< It has no kernels yet, and points into the model and the graph's schema.
};

Lowered lower(const model::Model& model, graph::Program& program, const schedule::Schedule& schedule, std::string name,
              int width);

}  // namespace oikos::lower
