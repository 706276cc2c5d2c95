#include "lang/parse/parse.h"

#include <fmt/format.h>

#include "lang/parse/build.h"
#include "lang/parse/limits.h"
#include "runtime/sim/data/text.h"

namespace oikos {
namespace {

std::optional<Diagnostic> find_unreadable(std::string_view text, std::uint32_t file) {
  if (text.size() > parse::most_file_bytes) return file_too_large({file, 0, 0});
  const std::size_t bad = sim::find_bad_byte(text);
  if (bad == std::string_view::npos) return std::nullopt;
  const auto at = static_cast<std::uint32_t>(bad);
  const bool utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  return Diagnostic{Code::BadEncoding, {file, at, at + 1}, utf16 ? "this file is UTF-16" : "this is not UTF-8 text"}
      .hint("save the file with the encoding UTF-8");
}

}  // namespace

Diagnostic file_too_large(Span place) {
  return Diagnostic{Code::Limit, place, fmt::format("the file is larger than {} MiB", parse::most_file_megabytes)}.hint(
      "move its data to CSV files, or split it and join the parts with `use`");
}

ast::Program parse_file(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
  const std::string_view text = sources.file(file).text;
  if (const auto error = find_unreadable(text, file)) {
    diagnostics.push_back(*error);
    return {{}, true};
  }
  try {
    parse::Reporter reporter(diagnostics);
    const parse::Tokens tokens(sources, {file, 0, static_cast<std::uint32_t>(text.size())});
    const parse::Tree tree = recognise_file(tokens, reporter);
    return build_program({tokens, tree.front()}, reporter);
  } catch (const parse::TooManyErrors& stop) {
    diagnostics.push_back(
        {Code::Limit, stop.first_unreported,
         fmt::format("this file has more than {} errors, so reading stops here", parse::most_errors)});
    return {{}, true};
  }
}

}  // namespace oikos
