#include "runtime/sim/paths.h"

#include <filesystem>
#include <string>

#include "runtime/sim/data/text.h"
#include "runtime/sim/names.h"

namespace oikos::sim {
namespace {

namespace fs = std::filesystem;

/// Writers can share a device such as /dev/null. A path that cannot be looked at is left for opening to refuse.
bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  if (fs::exists(a, error)) return fs::is_regular_file(a, error) && fs::equivalent(a, b, error);
  const fs::path whole = fs::weakly_canonical(fs::absolute(a), error);
  return !error && whole == fs::weakly_canonical(fs::absolute(b), error);
}

void refuse_same(const char* flag, const std::string& path, const char* other_flag, const std::string& other_path) {
  if (path.empty() || other_path.empty() || !same_file(path, other_path)) return;
  refuse_command(quote(flag) + " and " + quote(other_flag) + " name the same file, " + quote(path),
                 "give each a file of its own");
}

}  // namespace

void refuse_to_overwrite(const std::string& input, const std::string& output) {
  if (input.empty() || output.empty() || !same_file(output, input)) return;
  refuse_command("the output " + quote(output) + " is a file that the model reads", "write it somewhere else");
}

void refuse_shared_paths(const Options& options) {
  for (const std::string& data : options.data) {
    for (const std::string& output : {options.out, options.events, options.save}) {
      refuse_to_overwrite(data.substr(data.find('=') + 1), output);
    }
  }
  refuse_same("--out", options.out, "--events", options.events);
  refuse_same("--out", options.out, "--save", options.save);
  refuse_same("--out", options.out, "--load", options.load);
  refuse_same("--events", options.events, "--save", options.save);
  refuse_same("--events", options.events, "--load", options.load);
}

}  // namespace oikos::sim
