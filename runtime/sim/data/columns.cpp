#include "runtime/sim/data/columns.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "runtime/sim/data/names.h"
#include "runtime/sim/data/text.h"

namespace oikos::sim::csv {
namespace {

/// `stock.grain` is the key `grain` of the stem `stock`. A plain name has no key.
struct DottedName {
  std::string_view stem, key;
};

DottedName split_name(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return {name, ""};
  return {name.substr(0, dot), name.substr(dot + 1)};
}

bool is_close(std::string_view typed, std::string_view name) {
  const std::string candidate(name);
  return loose_header(typed) == loose_header(name) || closest_name(typed, {&candidate, 1}).has_value();
}

bool looks_like(std::string_view header, std::string_view name) {
  const std::string_view without_unit = trim(header.substr(0, header.find_first_of("([")));
  if (loose_header(without_unit) == loose_header(name)) return true;
  const DottedName typed = split_name(header);
  const DottedName meant = split_name(name);
  if (meant.key.empty()) return is_close(header, name);
  if (typed.key.empty()) return is_close(header, name) || loose_header(header) == loose_header(meant.key);
  // Apart, so that a long stem does not make all of its keys look alike.
  return is_close(typed.stem, meant.stem) && is_close(typed.key, meant.key);
}

class Matcher {
 public:
  Matcher(Document& document, const Record& header, std::span<const Wanted> wanted)
      : document_(document), cells_(header.cells), wanted_(wanted), taken_(header.width) {
    for (std::size_t column = 0; column < header.width; ++column) {
      headers_.push_back(cells_[column].text());
      if (!cells_[column].is_blank()) by_name_[loose_header(headers_.back())].push_back(column);
    }
    for (const Wanted& one : wanted) wanted_headers_.insert(one.header);
  }

  std::vector<std::optional<std::size_t>> run() {
    std::vector<std::optional<std::size_t>> columns;
    for (const Wanted& one : wanted_) columns.push_back(match(one));
    for (std::size_t index = 0; index < wanted_.size(); ++index) {
      if (!columns[index]) check_missing(wanted_[index]);
    }
    return columns;
  }

 private:
  std::optional<std::size_t> match(const Wanted& wanted) {
    std::optional<std::size_t> found;
    for (const std::size_t column : by_name_[loose_header(wanted.header)]) {
      const bool belongs_to_another = headers_[column] != wanted.header && wanted_headers_.contains(headers_[column]);
      if (belongs_to_another) continue;
      taken_[column] = true;
      stems_found_.insert(split_name(wanted.header).stem);
      if (found) {
        document_.error(cells_[column].raw, "there are two columns for " + quote(wanted.field),
                        "remove or rename one of them", {cells_[*found].raw, "the first is here"});
      } else {
        found = column;
      }
    }
    return found;
  }

  /// Takes the first unused column whose header passes the test.
  std::optional<std::size_t> take_unused(const auto& test) {
    for (std::size_t column = 0; column < headers_.size(); ++column) {
      if (taken_[column] || headers_[column].empty() || !test(headers_[column])) continue;
      taken_[column] = true;
      return column;
    }
    return std::nullopt;
  }

  void check_missing(const Wanted& wanted) {
    const std::string name = quote(wanted.header);
    const auto is_misspelled = [&](const std::string& header) {
      return looks_like(header, wanted.header) || (wanted.field != wanted.header && header == wanted.field);
    };
    if (const std::optional<std::size_t> column = take_unused(is_misspelled)) {
      document_.error(cells_[*column].raw,
                      "the column " + quote(headers_[*column]) + " is not used, and " + name + " is missing",
                      "did you mean " + name + "? If not, remove the column or give it a name less like that");
      return;
    }
    const std::string_view stem = split_name(wanted.header).stem;
    const auto is_stem = [&](const std::string& header) { return loose_header(header) == loose_header(stem); };
    if (const std::optional<std::size_t> column = stems_found_.contains(stem) ? std::nullopt : take_unused(is_stem)) {
      document_.error(cells_[*column].raw, quote(stem) + " has several parts, so one column cannot hold it",
                      "give each part a column, such as " + name);
    } else if (wanted.required) {
      document_.error(cells_.front().raw,
                      "there is no column " + name + ", and " + quote(wanted.field) + " has no start value",
                      "the columns are " + list_names(headers_));
    }
  }

  Document& document_;
  std::span<const Cell> cells_;
  std::span<const Wanted> wanted_;
  std::vector<bool> taken_;
  std::vector<std::string> headers_;
  std::unordered_map<std::u32string, std::vector<std::size_t>> by_name_;
  std::unordered_set<std::string_view> wanted_headers_;
  std::unordered_set<std::string_view> stems_found_;
};

}  // namespace

std::size_t Table::cells_needed() const {
  std::size_t last = layout.first_column;
  for (const std::optional<std::size_t>& column : columns) last = std::max(last, column.value_or(0));
  return last + 1;
}

Table find_columns(Document& document, std::span<const Wanted> wanted) {
  std::vector<std::string> headers;
  for (const Wanted& one : wanted) headers.push_back(one.header);
  Table table{find_table(document, headers), {}};
  table.columns = Matcher(document, table.layout.header, wanted).run();
  document.stop_on_errors();
  return table;
}

}  // namespace oikos::sim::csv
