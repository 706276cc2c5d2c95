// The pipeline, from a model's file to the IR that both back ends print.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/emit/simulator.h"
#include "compiler/graph/program.h"
#include "compiler/lower/lower.h"

namespace oikos {

struct Settings {
  Optimisations optimisations{};
  int lanes = 1;
  std::vector<std::string> watch{};  ///< Paths of values that must be readable from outside,
  bool watch_outs = false;           ///< or every `out`.
  bool tests = false;
  std::optional<std::string> scenario{};            ///< The only one that is needed.
  std::optional<std::vector<std::string>> views{};  ///< Likewise.
  bool profile = false;
  graph::Uses uses{};
  std::vector<std::string> outputs{};  ///< Files about to be written. None may be one that the model is made of.
  bool check_only = false;
  std::string dump{};  ///< The stage to stop at and show.
};

inline constexpr auto stage_names =
    std::to_array<const char*>({"ast", "model", "graph", "schedule", "ir", "llvm", "asm", "cpp"});

/// Each stage's result. The later ones point into the earlier.
struct Compilation {
  std::string path;
  Sources sources;
  Diagnostics diagnostics;
  std::optional<model::Model> model;
  std::optional<graph::Program> program;
  std::optional<schedule::Schedule> schedule;  ///< Empty after an error, a check or a dump.
  std::string dump;

  /// The descriptor is the same at every width, so kernels of different widths can serve one world.
  lower::Lowered lower(int lanes);
};

/// Throws sim::Failure if the file cannot be read.
std::unique_ptr<Compilation> compile(const std::string& path, const Settings& settings);

/// JIT-compiles the model and hands it to `use`.
void with_code(Compilation& compilation, const Settings& settings,
               const std::function<void(const rt::Descriptor&)>& use);

/// The C++ of a simulator, with the model's data files within it, and with kernels of each of those widths.
std::vector<emit::Source> emit_simulator(Compilation& compilation, const std::vector<int>& widths);

}  // namespace oikos
