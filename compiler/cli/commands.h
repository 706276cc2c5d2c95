// What each command does, once its arguments are known.
#pragma once

#include "compiler/driver/compilation.h"
#include "runtime/sim/run.h"

namespace oikos::cli {

sim::ExitStatus check(const std::string& model, Settings settings, bool json);
sim::ExitStatus run(const std::string& model, Settings settings, const sim::Options& options);
/// The simulator chooses among `widths` as it starts.
sim::ExitStatus build(const std::string& model, Settings settings, const std::string& output,
                      const std::vector<int>& widths, bool native);
sim::ExitStatus test(const std::vector<std::string>& models, Settings settings);
/// `subject` is a file, or a standard module such as `std.flow`.
sim::ExitStatus doc(const std::string& subject);

}  // namespace oikos::cli
