#include "lang/syntax/manual.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "lang/syntax/keywords.h"
#include "runtime/sim/data/text.h"

namespace oikos::ast {
namespace {

using Lines = std::vector<std::string_view>;

/// Trimmed. The last is what follows the last line end, and may be empty.
Lines lines_of(std::string_view text) {
  Lines lines;
  for (std::size_t end = 0; (end = text.find_first_of("\r\n")) != std::string_view::npos;) {
    lines.push_back(sim::trim(text.substr(0, end)));
    text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  lines.push_back(sim::trim(text));
  return lines;
}

/// The plain comment at the top of a file. It keeps its indentation, since it may hold an example.
std::string opening_comment(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::string comment;
  for (const std::string_view line : lines_of(sim::trim(text))) {
    if (line != "#" && !line.starts_with("# ")) break;
    comment.append(line.substr(std::min<std::size_t>(line.size(), 2))) += '\n';
  }
  return comment;
}

/// Fit for a cell of a table: on one line, with bars escaped.
std::string cell(std::string_view text) {
  std::string result;
  for (const char c : fmt::to_string(fmt::join(lines_of(text), " "))) {
    if (c == '|') result += '\\';
    result += c;
  }
  return result;
}

struct Entry {
  std::string heading;  ///< Empty for a statement that declares nothing.
  std::string doc{};
  std::vector<Entry> members{};
};

class Describer {
 public:
  explicit Describer(const Sources& sources) : sources_(sources) {}

  [[nodiscard]] Entry describe(const Statement& statement) const {
    Entry result = std::visit([this](const auto& node) { return this->entry(node); }, statement.node);
    result.doc = statement.doc;
    return result;
  }

 private:
  static Entry entry(const auto& /*other*/) { return {}; }
  static Entry entry(const UnitDecl& s) { return {"unit " + s.name.text}; }
  static Entry entry(const CurveDecl& s) { return {"curve " + s.name.text}; }
  static Entry entry(const ScenarioDecl& s) { return {"scenario " + s.name.text}; }
  static Entry entry(const InstanceDecl& s) { return {fmt::format("node {} = {}", s.name.text, s.kind.text)}; }
  static Entry entry(const ManyDecl& s) {
    return {fmt::format("many {}: {}.{}", s.name.text, s.entity.text, s.link.text)};
  }
  static Entry entry(const EnumDecl& s) {
    Lines keys;
    for (const EnumKey& key : s.keys) keys.emplace_back(key.name.text);
    return {"enum " + s.name.text + (keys.empty() ? "" : fmt::format(" {{ {} }}", fmt::join(keys, ", ")))};
  }
  [[nodiscard]] Entry entry(const FnDecl& s) const {
    Entry result{(s.is_view() ? "view " : "fn ") + signature(s.name, s.parameters)};
    Span gap = s.name.span;
    for (const Binding& let : s.lets) {
      gap.end = let.name.span.begin;
      if (let.is_out) result.members.push_back({"out " + binding(let.name, let.type.get(), nullptr), doc_within(gap)});
      gap.begin = gap.end;
    }
    return result;
  }
  [[nodiscard]] Entry entry(const ExchangeDecl& s) const {
    return {(s.is_private ? "private exchange " : "exchange ") + signature(s.name, s.parameters)};
  }
  [[nodiscard]] Entry entry(const ValueDecl& s) const {
    const bool computed = s.role == Role::Let || s.role == Role::Out;
    return {fmt::format("{} {}", spelling(s.role), binding(s.name, s.type.get(), computed ? nullptr : s.value.get()))};
  }
  [[nodiscard]] Entry entry(const NodeDecl& s) const { return block(s.is_graph ? "graph" : "node", s.name, s.body); }
  [[nodiscard]] Entry entry(const PartDecl& s) const { return block("part", s.name, s.body); }
  [[nodiscard]] Entry entry(const EntityDecl& s) const { return block("entity", s.name, s.body); }
  [[nodiscard]] Entry entry(const RecordDecl& s) const {
    Entry result{"record " + s.name.text};
    Span gap = s.name.span;
    for (const Binding& field : s.fields) {
      gap.end = field.name.span.begin;
      result.members.push_back({binding(field.name, field.type.get(), field.value.get()), doc_within(gap)});
      gap.begin = gap.end;
    }
    return result;
  }

  /// With its ports, and whatever else in it has a comment.
  [[nodiscard]] Entry block(std::string_view keyword, const Name& name, const Body& body) const {
    Entry result{fmt::format("{} {}", keyword, name.text)};
    for (const Statement& statement : body) {
      const auto* value = std::get_if<ValueDecl>(&statement.node);
      const bool is_port = value != nullptr && (value->role == Role::In || value->role == Role::Out);
      Entry member = describe(statement);
      if (is_port || (!member.heading.empty() && !member.doc.empty())) result.members.push_back(std::move(member));
    }
    return result;
  }

  /// A record's fields and a view's `out`s are not statements, so the parser keeps no comments for them.
  [[nodiscard]] std::string doc_within(Span gap) const {
    Lines doc;
    for (const std::string_view line : lines_of(sources_.text(gap))) {
      if (line.starts_with("##") && !line.starts_with("###")) doc.push_back(sim::trim(line.substr(2)));
    }
    return fmt::to_string(fmt::join(doc, "\n"));
  }

  [[nodiscard]] std::string signature(const Name& name, const std::vector<Binding>& parameters) const {
    std::vector<std::string> each;
    each.reserve(parameters.size());
    for (const Binding& p : parameters) each.push_back(binding(p.name, p.type.get(), p.value.get()));
    return fmt::format("{}({})", name.text, fmt::join(each, ", "));
  }

  [[nodiscard]] std::string binding(const Name& name, const TypeExpr* type, const Expr* value) const {
    std::string text = name.text;
    if (type != nullptr) text += ": " + as_written(type->span);
    if (value != nullptr) text += " = " + as_written(value->span);
    return text;
  }

  [[nodiscard]] std::string as_written(Span span) const {
    const Lines lines = lines_of(sources_.text(span));
    return lines.size() == 1 ? std::string(lines.front()) : "...";
  }

  const Sources& sources_;
};

}  // namespace

std::string manual(std::string_view title, const Program& program, const Sources& sources, std::uint32_t file) {
  std::string page = fmt::format("# {}\n", title);
  if (const std::string comment = opening_comment(sources.file(file).text); !comment.empty()) page += "\n" + comment;
  for (const Statement& statement : program.statements) {
    if (statement.span.file != file || statement.doc.empty()) continue;
    const Entry entry = Describer(sources).describe(statement);
    if (entry.heading.empty()) continue;
    page += fmt::format("\n## `{}`\n\n{}\n", entry.heading, entry.doc);
    if (!entry.members.empty()) page += "\n| member | meaning |\n|---|---|\n";
    for (const Entry& member : entry.members) {
      page += fmt::format("| `{}` | {} |\n", cell(member.heading), cell(member.doc));
    }
  }
  return page;
}

}  // namespace oikos::ast
