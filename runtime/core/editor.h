// The changes that commands make to fields, links and rows, and their undoing. See Service for what each does.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/core/journal.h"
#include "runtime/core/state.h"

namespace oikos::rt {

class Editor {
 public:
  Editor(State& state, Journal& journal) : state_(state), journal_(journal) {}

  void note(Location location, std::int64_t slot) {
    journal_.add(Change::Kind::Write, location.column, location.key, slot, state_.storage.strip(location).get(slot));
  }

  void set_link(LinkEnds& link, std::int64_t slot, std::int64_t target);
  std::int64_t spawn(std::int32_t table);
  bool add_key(std::int32_t table, std::int64_t slot);
  bool remove(std::int32_t table, std::int64_t slot);
  std::int64_t recall(std::int32_t table, std::int64_t id);
  void roll_back();

 private:
  struct Row {
    std::int32_t table;
    std::int64_t slot;
  };

  /// Returns the link's old target.
  std::int64_t relink(LinkEnds& link, std::int64_t slot, std::int64_t target);
  void add_parent(Row row);
  void doom_with_dependants(Row first);
  [[nodiscard]] bool survivor_holds_doomed() const;
  void kill(Row row);
  void revive(Row row);
  void clear_links_to(Row row);
  void undo_rows(const Change& change);

  State& state_;
  Journal& journal_;
  std::vector<Row> doomed_;
};

}  // namespace oikos::rt
