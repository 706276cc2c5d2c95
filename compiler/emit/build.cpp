#include "compiler/emit/build.h"

#include <fmt/format.h>

#include <cstdlib>
#include <iterator>
#include <sstream>
#include <system_error>
#include <utility>
#include <vector>

#include "compiler/emit/process.h"
#include "compiler/emit/runtime_files.h"
#include "compiler/emit/temporary_folder.h"
#include "compiler/ir/batches.h"
#include "runtime/sim/data/file.h"
#include "runtime/sim/data/message.h"
#include "runtime/sim/data/text.h"

namespace oikos::emit {
namespace {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;

constexpr const char* compiler_hint = "install g++ 12 or clang 19 (or later), or name a C++20 compiler in CXX";

[[noreturn]] void fail(std::string text, std::string hint = {}) {
  throw sim::Failure(sim::ExitStatus::BadInput, {{.text = std::move(text), .hint = std::move(hint)}});
}

Command words(const char* text) {
  std::istringstream stream(text != nullptr ? text : "");
  return {std::istream_iterator<std::string>(stream), {}};
}

Command compiler() {
  Command chosen = words(std::getenv("CXX"));
  if (!chosen.empty()) return chosen;
  std::error_code unreadable;
  return {fs::exists(OIKOS_COMPILER, unreadable) ? OIKOS_COMPILER : "c++"};
}

/// The start of what a compiler said, which is where the cause is.
std::string first_lines(const std::string& log) {
  std::istringstream stream(log);
  std::string lines;
  std::string line;
  for (int count = 0; count < 10 && std::getline(stream, line); ++count) {
    lines += "\n  " + sim::printable(line.substr(0, 300));
  }
  return lines;
}

void run_compiler(const Command& command, const fs::path& log) {
  const std::string name = sim::quote(command[0]);
  try {
    if (run_process(command, log)) return;
  } catch (const std::system_error& error) {
    fail(fmt::format("cannot run the C++ compiler {}: {}", name, error.code().message()), compiler_hint);
  }
  fail(fmt::format("the C++ compiler {} failed{}", name, first_lines(sim::read_file(log))), compiler_hint);
}

Command operator+(Command first, const Command& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

fs::path compile(const std::vector<Source>& sources, bool native, TemporaryFolder& folder) {
  const Command common = compiler() + words("-pthread " OIKOS_RUNTIME_FLAGS);
  const Command compiling = common +
                            words("-std=c++20 -O2 -w -ffp-contract=off -fno-math-errno -fno-tree-slp-vectorize -c") +
                            words("-fno-omit-frame-pointer") +  // Without one, spilled vectors are not aligned.
                            words(native ? "-march=native" : "") + Command{"-I", folder.path()};
  Command archives;
  for (const EmbeddedFile& file : runtime_files()) {
    const fs::path path = folder.write(file.path, file.bytes);
    if (path.extension() != ".h") archives.push_back(path);
  }

  Command objects(sources.size());
  ir::run_jobs(sources.size(), [&](std::size_t job) {
    const std::string source = folder.write(fmt::format("model_{}.cpp", job), sources[job].text);
    objects[job] = source + ".o";
    run_compiler(compiling + words(sources[job].flags.c_str()) + Command{"-o", objects[job], source}, source + ".log");
  });
  fs::path simulator = folder.path() / "simulator";
  run_compiler(common + Command{"-o", simulator} + objects + archives, folder.path() / "log");
  return simulator;
}

void install(const fs::path& simulator, const fs::path& output) try {
  if (fs::is_directory(output)) throw std::system_error(std::make_error_code(std::errc::is_a_directory));
  if (fs::is_regular_file(output)) fs::remove(output);  // A program cannot be overwritten while it runs.
  fs::copy_file(simulator, output);
} catch (const std::system_error& error) {
  fail(fmt::format("cannot write `{}`: {}", sim::printable(output.string()), error.code().message()));
}

}  // namespace

void build_simulator(const std::vector<Source>& sources, const fs::path& output, bool native) try {
  TemporaryFolder folder;
  install(compile(sources, native, folder), output);
} catch (const std::system_error& error) {
  fail("cannot write temporary files: " + error.code().message(), "set TMPDIR to a folder that can be written to");
}

}  // namespace oikos::emit
