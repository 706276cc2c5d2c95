#include "lang/diag/diagnostic.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "runtime/sim/data/text.h"

namespace oikos {
namespace {

using Json = nlohmann::ordered_json;

std::vector<const Diagnostic*> in_source_order(const Diagnostics& diagnostics) {
  std::set<std::tuple<Span, Code, std::string_view>> seen;
  std::vector<const Diagnostic*> ordered;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (seen.emplace(diagnostic.span, diagnostic.code, diagnostic.message).second) ordered.push_back(&diagnostic);
  }
  std::ranges::sort(ordered, {}, [](const Diagnostic* d) { return std::tuple(d->span.file, d->span.begin, d); });
  return ordered;
}

sim::Message to_message(const Diagnostic& diagnostic, const Sources& sources) {
  sim::Message message{
      .text = diagnostic.message, .hint = diagnostic.advice, .code = std::string(code_name(diagnostic.code))};
  const auto mark = [&](Span span, const std::string& label) {
    message.excerpts.emplace_back(excerpt(sources, span)).label = label;
  };
  mark(diagnostic.span, diagnostic.caption);
  for (const Label& label : diagnostic.labels) mark(label.span, label.text);
  return message;
}

Json to_json(const Sources& sources, Span span, const std::string& label) {
  const Position position = sources.position(span);
  return {{"file", sources.file(span.file).path},
          {"line", position.line},
          {"column", position.column},
          {"length", position.length},
          {"label", label}};
}

Json to_json(const Diagnostic& diagnostic, const Sources& sources) {
  Json json = {{"severity", "error"}, {"code", code_name(diagnostic.code)}, {"message", diagnostic.message}};
  json.update(to_json(sources, diagnostic.span, diagnostic.caption));
  json["related"] = Json::array();
  for (const Label& label : diagnostic.labels) json["related"].push_back(to_json(sources, label.span, label.text));
  json["hint"] = diagnostic.advice;
  return json;
}

}  // namespace

std::string_view code_name(Code code) {
  static constexpr std::array names{
#define OIKOS_CODE(name, text) text,
#include "lang/diag/codes.def"
#undef OIKOS_CODE
  };
  return names[static_cast<std::size_t>(code)];
}

sim::Excerpt excerpt(const Sources& sources, Span span) {
  // Without this bound, a model written on one line would be copied once for each of its values.
  constexpr int most_characters = 10'000;
  const Position position = sources.position(span);
  const std::size_t kept = position.column <= most_characters ? most_characters : 0;
  return {.file = sources.file(span.file).path,
          .line = position.line,
          .column = position.column,
          .length = position.length,
          .line_text = std::string(position.line_text.substr(0, sim::skip_characters(position.line_text, kept)))};
}

std::string render_text(const Diagnostics& diagnostics, const Sources& sources, bool colour) {
  std::string text;
  for (const Diagnostic* diagnostic : in_source_order(diagnostics)) {
    text += sim::render(to_message(*diagnostic, sources), colour);
  }
  return text;
}

std::string render_json(const Diagnostics& diagnostics, const Sources& sources) {
  Json list = Json::array();
  for (const Diagnostic* diagnostic : in_source_order(diagnostics)) list.push_back(to_json(*diagnostic, sources));
  return list.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace oikos
