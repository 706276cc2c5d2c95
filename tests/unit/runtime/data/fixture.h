// A small model to read files for, and what a read gave, as text.
#pragma once

#include <array>
#include <charconv>
#include <deque>
#include <string>
#include <vector>

#include "runtime/sim/data/table_file.h"

namespace oikos::sim::fixture {

enum class Need : std::uint8_t { Required, HasStart, Optional };

struct FieldSpec {
  const char* name;
  rt::Kind kind = rt::Kind::Real;
  Need need = Need::Required;
  std::vector<const char*> suffixes{""};
  const char* header = nullptr;
  std::int32_t target = 0;  ///< The enum Good, or a table.
};

/// The tables of every Model. The first has the fields under test.
enum TableId : std::int32_t { Subject, KeyedByText, KeyedByInt, KeyedByEnum, Keyless };

class Model {
 public:
  explicit Model(const std::vector<FieldSpec>& fields) {
    for (const char* name : {"Territory", "Nation", "Year", "Market", "Plot"}) {
      rt::Table& table = tables_.emplace_back();
      table.name = name;
      table.data.path = "any.csv";
    }
    for (const FieldSpec& field : fields) add(Subject, field);
    add_key(KeyedByText, {"name", rt::Kind::Text});
    add_key(KeyedByInt, {"year", rt::Kind::Int});
    add_key(KeyedByEnum, {"good", rt::Kind::Enum});
    descriptor_.enums = {&good_, 1};
    descriptor_.tables = list(tables_);
    descriptor_.values = list(values_);
  }
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  [[nodiscard]] const rt::Descriptor& descriptor() const { return descriptor_; }

  [[nodiscard]] rt::TableInput read(std::string_view bytes, TableId table = Subject) const {
    return read_table(descriptor_, {table, "t.csv", bytes});
  }

  /// A line for each row, with `|` after each cell and `_` for one that is not given.
  [[nodiscard]] std::string show(std::string_view bytes) const {
    const rt::TableInput input = read(bytes);
    std::string text;
    for (std::int64_t row = 0; row < input.rows; ++row) {
      for (const rt::InputColumn& column : input.columns) text += show(column, row) + "|";
      text += "\n";
    }
    return text;
  }

 private:
  template <class T>
  static rt::List<T> list(const std::vector<T>& items) {
    return {items.data(), static_cast<std::int32_t>(items.size())};
  }

  std::int32_t add(TableId table, const FieldSpec& field) {
    std::vector<rt::Part>& parts = parts_.emplace_back();
    for (const char* suffix : field.suffixes) {
      const rt::Location present{field.need == Need::Optional ? 0 : -1};
      parts.push_back({suffix, {}, -1, field.kind, field.need == Need::Required, field.target, {0}, present, {0}});
    }
    values_.push_back(
        {field.name, nullptr, field.header, {}, table, rt::Role::Field, rt::Source::State, list(parts), {}});
    return static_cast<std::int32_t>(values_.size()) - 1;
  }

  void add_key(TableId table, const FieldSpec& field) {
    tables_[table].key = {&keys_.emplace_back(add(table, field)), 1};
  }

  [[nodiscard]] std::string show(const rt::InputColumn& column, std::int64_t row) const {
    if (column.given[row] != rt::Given::Value) return column.given[row] == rt::Given::No ? "_" : "<none>";
    const rt::Kind kind = values_[column.value].parts[column.part].kind;
    const rt::Cell cell = column.cells[row];
    if (kind == rt::Kind::Text || kind == rt::Kind::Row) return std::string(column.texts[cell.integer]);
    if (kind != rt::Kind::Real) return std::to_string(cell.integer);
    std::array<char, 400> text{};
    return {text.data(), std::to_chars(text.begin(), text.end(), cell.real, std::chars_format::fixed).ptr};
  }

  static constexpr std::array<const char*, 3> goods{"grain", "coal", "iron_ore"};
  rt::Enum good_{"Good", {goods.data(), goods.size()}, {}};
  std::vector<rt::Table> tables_;
  std::deque<std::vector<rt::Part>> parts_;
  std::deque<std::int32_t> keys_;
  std::vector<rt::Value> values_;
  rt::Descriptor descriptor_{};
};

inline Model territories() {
  return Model({{"name", rt::Kind::Text},
                {.name = "nation", .kind = rt::Kind::Row, .target = KeyedByText},
                {"people"},
                {"stock", rt::Kind::Real, Need::HasStart, {".grain", ".coal"}}});
}

/// A line for each message: `line:column text (hint)`.
inline std::string brief(const std::vector<Message>& messages) {
  std::string text;
  for (const Message& message : messages) {
    const Excerpt& place = message.excerpts.at(0);
    text += std::to_string(place.line) + ":" + std::to_string(place.column) + " " + message.text;
    text += message.hint.empty() ? "\n" : " (" + message.hint + ")\n";
  }
  return text;
}

inline std::string errors_of(const auto& action) {
  try {
    action();
  } catch (const Failure& failure) {
    return brief(failure.messages);
  }
  return "no error";
}

inline std::string errors(const Model& model, std::string_view bytes, TableId table = Subject) {
  return errors_of([&] { return model.read(bytes, table); });
}

}  // namespace oikos::sim::fixture
