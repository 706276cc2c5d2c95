#include "runtime/sim/watch_path.h"

#include <algorithm>

#include "runtime/sim/data/text.h"
#include "runtime/sim/names.h"

namespace oikos::sim {
namespace {

class PathReader {
 public:
  explicit PathReader(std::string_view text) : text_(text), rest_(trim(text)) {}

  WatchPath read(std::span<const std::string> entities) {
    WatchPath path;
    path.name = read_name();
    if (std::ranges::find(entities, path.name) != entities.end()) {
      path.table = std::move(path.name);
      read_rows(path);
      if (!take('.')) refuse("it names none of the entity's values");
      path.name = read_name();
    }
    while (!rest_.empty()) {
      if (take('[')) {
        path.name += "." + read_key();
      } else if (take('.')) {
        path.name += "." + read_name();
      } else {
        refuse(quote(rest_) + " is out of place");
      }
    }
    return path;
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    refuse_command(quote(text_) + " is not a path: " + why,
                   "paths look like `gdp`, `price.grain`, `Nation[Gaul].revenue` and `Nation[*].revenue`");
  }

  bool take(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string read_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return std::string(trim(taken));
  }

  std::string read_name() {
    std::string name = read_until(".[]");
    if (name.empty()) refuse("a name is missing");
    return name;
  }

  void read_rows(WatchPath& path) {
    path.rows = WatchPath::Rows::All;
    if (!take('[')) return;
    const bool quoted = trim(rest_).starts_with('"');
    std::string key = read_key();
    if (!quoted && key == "*") return;
    path.rows = quoted ? WatchPath::Rows::Key : WatchPath::Rows::KeyOrId;
    path.row = std::move(key);
  }

  /// Reads on from an opening bracket to its closing one.
  std::string read_key() {
    rest_ = trim(rest_);
    const bool quoted = take('"');
    std::string key = quoted ? read_quoted() : read_until("]");
    rest_ = trim(rest_);
    if (!take(']')) refuse("a `]` is missing");
    if (!quoted && key.empty()) refuse("there is nothing between its brackets");
    return key;
  }

  std::string read_quoted() {
    std::string key;
    while (!take('"')) {
      take('\\');
      if (rest_.empty()) refuse("a closing quote is missing");
      key += rest_.front();
      rest_.remove_prefix(1);
    }
    return key;
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

bool WatchPath::selects(std::string_view value_name) const { return is_within(name, value_name); }

WatchPath parse_watch_path(std::string_view text, std::span<const std::string> entities) {
  return PathReader(text).read(entities);
}

std::string row_path(const std::string& table, std::string_view key) {
  if (!key.empty() && key != "*" && key == trim(key) && key.find_first_of("]\"") == std::string_view::npos) {
    return table + "[" + std::string(key) + "]";
  }
  std::string quoted = table + "[\"";
  for (const char byte : key) {
    if (byte == '"' || byte == '\\') quoted += '\\';
    quoted += byte;
  }
  return quoted + "\"]";
}

}  // namespace oikos::sim
