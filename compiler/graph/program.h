// A model as a graph, with the effects that each phase must have.
#pragma once

#include <functional>
#include <variant>

#include "compiler/graph/graph.h"
#include "compiler/graph/procedure.h"
#include "lang/diag/diagnostic.h"
#include "lang/model/model.h"

namespace oikos::graph {

/// In order: steps for the runtime, and sets of Stores and Reports, whose Loads see the state before any of them.
using Phase = std::vector<std::variant<rt::Step, Nodes>>;

struct Program {
  Graph graph;
  Phase start{}, tick{}, invariants{}, watch{};
  std::vector<Procedure> rules{}, tests{};
  std::vector<std::vector<Procedure>> scenarios{};  ///< Empty for one that was not asked for.
  std::vector<std::optional<Procedure>> views{};    ///< Likewise.
  /// For a profile. By node: the computed value that was being defined when it was made, or -1. Later nodes have none.
  std::vector<int> owners{};
};

struct Request {
  Optimisations optimisations{};
  /// Whether a computed value must be readable from outside.
  std::function<bool(const model::Value&)> watched{};
  bool tests = false;
  std::optional<std::string> scenario{};  ///< The only one that is needed.
  bool profile = false;
  Uses uses{};
  std::optional<std::vector<std::string>> views{};  ///< The only ones that are needed.
};

/// Empty if the model goes past a limit, which is reported.
std::optional<Program> build_program(const model::Model& model, const Sources& sources, const Request& request,
                                     Diagnostics& diagnostics);

std::string print(const Program& program);

}  // namespace oikos::graph
