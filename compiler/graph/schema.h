// A model's descriptor while it is being made. It owns all that the descriptor points at.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "compiler/ir/arithmetic.h"
#include "lang/source/source.h"
#include "runtime/core/descriptor.h"

namespace oikos::graph {

/// What the compiler knows of a column, beyond what the runtime needs.
struct ColumnNote {
  std::string name;
  bool commanded = false;  ///< A command may write it.
  bool ruled = false;      ///< A rule may write it in any tick, or a removal renumber it.
  bool latched = false;
  bool derived = false;  ///< A service or a loop writes it, whose result is the index of every Load.
  int group = -1;        ///< The one that it is a part of.
};

rt::Element element_for(ir::Scalar type);

class Schema {
 public:
  explicit Schema(const Sources& sources) : sources_(&sources) {}

  int add_table(std::string name, Span span, bool churning);
  int add_column(std::string name, int table, int keys, rt::Element element, rt::Lifetime lifetime);
  /// The same place and text give the same site.
  int add_site(Span span, const std::string& text, const std::string& hint, rt::Severity severity);
  int add_site(Span span, std::vector<rt::MessagePiece> message, rt::Severity severity);
  rt::Place place(Span span);

  const char* keep(std::string text);
  template <class T>
  rt::List<T> keep(std::vector<T> items) {
    const auto kept = std::make_shared<const std::vector<T>>(std::move(items));
    kept_.push_back(kept);
    return {kept->data(), static_cast<std::int32_t>(kept->size())};
  }

  /// The column that holds a group's link.
  [[nodiscard]] int link_column(int group) const { return values[groups[group].link_value].parts[0].value.column; }

  /// Whether commands add or remove its rows.
  [[nodiscard]] bool churns(int table) const { return tables[table].version_cell >= 0; }

  std::int32_t cells = rt::reserved_cells;
  std::vector<rt::Table> tables;
  std::vector<rt::Column> columns;
  std::vector<ColumnNote> notes;
  std::vector<rt::Group> groups;
  std::vector<rt::Link> links;
  std::vector<rt::Value> values;
  std::vector<rt::Transfer> transfers;
  std::vector<rt::Site> sites;
  std::vector<rt::Guard> guards;

 private:
  const Sources* sources_;
  std::vector<std::shared_ptr<const void>> kept_;
  std::map<const char*, const char*> lines_;
  std::map<std::pair<Span, std::string>, int> site_numbers_;
};

}  // namespace oikos::graph
