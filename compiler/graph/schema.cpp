#include "compiler/graph/schema.h"

namespace oikos::graph {

rt::Element element_for(ir::Scalar type) {
  return type == ir::Scalar::Real ? rt::Element::F64 : type == ir::Scalar::Int ? rt::Element::I64 : rt::Element::U8;
}

int Schema::add_table(std::string name, Span span, bool churning) {
  tables.push_back({.name = keep(std::move(name)),
                    .was = nullptr,
                    .place = place(span),
                    .data = {},
                    .rows_cell = cells,
                    .stride_cell = cells + 1,
                    .rows_value = -1,
                    .key = {},
                    .blocks_of = -1,
                    .home = -1,
                    .handle_by_slot = -1,
                    .slot_by_handle = -1,
                    .sparse_cell = -1,
                    .ids = -1,
                    .version_cell = churning ? cells + 2 : -1,
                    .dead = -1,
                    .live = -1});
  cells += 3;
  return static_cast<int>(tables.size()) - 1;
}

int Schema::add_column(std::string name, int table, int keys, rt::Element element, rt::Lifetime lifetime) {
  notes.push_back({std::move(name)});
  const bool in_cells = table == rt::world_table;
  // A world bundle may be loaded a vector at a time, which should not straddle cache lines.
  if (in_cells && keys >= rt::max_lanes) cells += -cells & (rt::max_lanes - 1);
  columns.push_back(
      {table, cells, keys, in_cells && element != rt::Element::F64 ? rt::Element::I64 : element, lifetime, -1});
  cells += in_cells ? keys : 1;
  return static_cast<int>(columns.size()) - 1;
}

int Schema::add_site(Span span, const std::string& text, const std::string& hint, rt::Severity severity) {
  const auto [entry, fresh] = site_numbers_.try_emplace({span, text}, sites.size());
  if (fresh) {
    add_site(span, {{keep(text), -1}}, severity);
    if (!hint.empty()) sites.back().hint = keep(hint);
  }
  return entry->second;
}

int Schema::add_site(Span span, std::vector<rt::MessagePiece> message, rt::Severity severity) {
  sites.push_back({place(span), severity, keep(std::move(message)), nullptr});
  return static_cast<int>(sites.size()) - 1;
}

rt::Place Schema::place(Span span) {
  const Position position = sources_->position(span);
  const char*& line = lines_[position.line_text.data()];
  if (line == nullptr) line = keep(std::string(position.line_text));
  return {sources_->file(span.file).path.c_str(), line, position.line, position.column, position.length};
}

const char* Schema::keep(std::string text) {
  const auto kept = std::make_shared<const std::string>(std::move(text));
  kept_.push_back(kept);
  return kept->c_str();
}

}  // namespace oikos::graph
