// The command line that `oikos` and built simulators share.
#pragma once

#include <functional>

#include "runtime/sim/run.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace oikos::sim {

/// Parsing then fills `options`, which must outlive `app`'s use.
void add_run_flags(CLI::App& app, Options& options);

/// Parses the command line, calls `action`, and returns the exit status. A wrong command line is shown and gives 2.
/// A Failure, thrown by `action` or by one of `app`'s callbacks, is shown and gives its own status.
int run_command(CLI::App& app, int argc, const char* const* argv, const std::function<ExitStatus()>& action,
                const Console& console = {});

}  // namespace oikos::sim
