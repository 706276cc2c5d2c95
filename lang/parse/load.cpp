#include "lang/parse/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <system_error>
#include <utility>

#include "lang/parse/limits.h"
#include "lang/parse/parse.h"
#include "runtime/sim/data/file.h"
#include "runtime/sim/data/text.h"

namespace oikos {
namespace {

namespace fs = std::filesystem;

struct StandardModule {
  std::string_view name, text;
};

constexpr auto standard_modules = std::to_array<StandardModule>({
#include "standard_modules.inc"
});

Diagnostic unknown_module(const ast::Name& name) {
  std::vector<std::string> names;
  std::string listed = "it has";
  for (const StandardModule& each : standard_modules) listed += " std." + names.emplace_back(each.name);
  const auto closest = sim::closest_name(name.text, names);
  return Diagnostic{Code::MissingFile, name.span, "the standard library has no module " + sim::quote(name.text)}.hint(
      closest ? fmt::format("did you mean `{}`?", *closest) : listed);
}

Diagnostic unreadable(const ast::Quoted& name, const fs::path& path, const std::string& reason) {
  return Diagnostic{Code::MissingFile, name.span, "cannot read " + sim::quote(name.text)}.here(reason).hint(
      "a path is taken from the folder of the file that names it, which gives " + path.string());
}

class Loader {
 public:
  Loader(Sources& sources, Diagnostics& diagnostics) : sources_(sources), diagnostics_(diagnostics) {}

  ast::Program load(std::uint32_t file) {
    is_new(sources_.file(file).path);
    read_next(file);
    while (!unread_.empty()) {
      program_.statements.push_back(std::move(unread_.back()));
      unread_.pop_back();
      if (const auto* use = std::get_if<ast::Use>(&program_.statements.back().node)) {
        use->standard ? use_module(use->path) : use_file(use->path);
      }
    }
    return std::move(program_);
  }

 private:
  void read_next(std::uint32_t file) {
    ast::Program part = parse_file(sources_, file, diagnostics_);
    std::move(part.statements.rbegin(), part.statements.rend(), std::back_inserter(unread_));
    program_.incomplete = program_.incomplete || part.incomplete;
  }

  void report(Diagnostic error) {
    diagnostics_.push_back(std::move(error));
    program_.incomplete = true;
  }

  bool is_new(const fs::path& path) {
    std::error_code error;
    const fs::path canonical = fs::canonical(path, error);
    return files_read_.insert(error ? path : canonical).second;
  }

  void use_module(const ast::Name& name) {
    const auto* found = std::ranges::find(standard_modules, name.text, &StandardModule::name);
    if (found == standard_modules.end()) return report(unknown_module(name));
    if (!modules_read_.insert(found->name).second) return;
    read_next(sources_.add("std/" + name.text + ".oik", std::string(found->text), true));
  }

  void use_file(const ast::Quoted& name) {
    const fs::path path = resolve_path(sources_, name);
    if (!is_new(path)) return;
    // This also refuses folders, and devices and pipes, which might never end.
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) return report(unreadable(name, path, error.message()));
    if (size > parse::most_file_bytes) return report(file_too_large(name.span));
    try {
      read_next(sources_.add(path.string(), sim::read_file(path)));
    } catch (const sim::Failure& failure) {
      report(unreadable(name, path, failure.what()));
    }
  }

  Sources& sources_;
  Diagnostics& diagnostics_;
  ast::Program program_;
  ast::Body unread_;  ///< The next is last.
  std::set<fs::path> files_read_;
  std::set<std::string_view> modules_read_;
};

}  // namespace

ast::Program load_program(Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
  return Loader(sources, diagnostics).load(file);
}

fs::path resolve_path(const Sources& sources, const ast::Quoted& place) {
  return fs::path(sources.file(place.span.file).path).parent_path() / place.text;
}

}  // namespace oikos
