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

void refuse_shared_paths(const Options& options) {
  refuse_same("--out", options.out, "--events", options.events);
  refuse_same("--out", options.out, "--save", options.save);
  refuse_same("--out", options.out, "--load", options.load);
  refuse_same("--events", options.events, "--save", options.save);
  refuse_same("--events", options.events, "--load", options.load);
}

}  // namespace oikos::sim
