// Runs a model and reports on it: all of `oikos run` after compiling, and all of a built simulator.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/core/descriptor.h"
#include "runtime/sim/console.h"

namespace oikos::sim {

struct Options {
  std::int64_t ticks = 100;
  std::optional<std::int64_t> seed{};  ///< Otherwise it is the save's, or 0.
  std::int64_t threads = 0;            ///< 0 is one for each core.
  std::vector<std::string> set{};      ///< name=value
  std::vector<std::string> data{};     ///< Entity=file.csv
  std::vector<std::string> watch{};    ///< See watch_path.h.
  std::vector<std::string> views{};    ///< See view_call.h.
  std::int64_t every = 1;
  bool last = false;
  std::string out{};  ///< Empty for standard output.
  bool hash = false;
  bool keep_going = false;
  std::string scenario{};
  std::string events{};
  bool ledger = false;
  std::string save{};
  std::string load{};
  std::vector<std::string> drop{};
  bool profile = false;
};

/// Shows faults as they happen, and then returns ExitStatus::Fault. Throws Failure for anything else that is wrong.
ExitStatus run(const rt::Descriptor& model, const Options& options, const Console& console = {});

}  // namespace oikos::sim
