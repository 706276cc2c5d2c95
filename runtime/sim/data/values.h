// Turns cells into numbers, bools and enum keys, or into errors that name their field.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/descriptor.h"
#include "runtime/sim/data/document.h"
#include "runtime/sim/data/layout.h"
#include "runtime/sim/data/names.h"
#include "runtime/sim/data/number_style.h"

namespace oikos::sim::csv {

/// A column, and what the model takes from it.
struct Field {
  std::size_t column;
  std::string name;  ///< As messages show it.
  rt::Kind kind;
  bool required;
  KeyIndex keys{};  ///< For Kind::Enum.
};

class ValueReader {
 public:
  ValueReader(Document& document, const Layout& layout);

  /// Every field is declared before the first is read.
  void declare(const Field& field);

  /// Whether the cell has anything in it. If not, that is an error for a required field.
  bool is_given(const Field& field, const Cell& cell);

  /// A Real, Int, Bool or Enum, in the form that rt::InputColumn describes. Nothing, after an error.
  std::optional<rt::Cell> read(const Field& field, const Cell& cell);

 private:
  /// A column's first number that shows its decimal mark.
  struct Precedent {
    Mark mark = Mark::None;
    std::string_view cell;
  };

  std::optional<Number> read_number(const Field& field, std::string_view cell);
  std::optional<rt::Cell> read_real(const Field& field, std::string_view cell);
  std::optional<rt::Cell> read_int(const Field& field, std::string_view cell);
  std::optional<rt::Cell> read_bool(const Field& field, std::string_view cell);
  std::optional<rt::Cell> read_key(const Field& field, const Cell& cell);
  std::nullopt_t refuse(const Field& field, std::string_view cell, const std::string& problem, std::string hint = "",
                        Document::Label label = {});

  Document& document_;
  const Layout& layout_;
  std::vector<bool> numeric_;
  std::vector<Precedent> precedents_;
  std::optional<NumberStyle> style_;  ///< Most files never need it.
};

void report_blank(Document& document, std::string_view cell, const std::string& field_name);

}  // namespace oikos::sim::csv
