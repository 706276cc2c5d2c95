#include "runtime/core/editor.h"

namespace oikos::rt {

void Editor::set_link(LinkEnds& link, std::int64_t slot, std::int64_t target) {
  journal_.add(Change::Kind::Link, link.index, 0, slot, {relink(link, slot, target)});
}

std::int64_t Editor::relink(LinkEnds& link, std::int64_t slot, std::int64_t target) {
  const std::int64_t old = link.column.get(slot);
  link.column.set(slot, target);
  if (!state_.roster.is_dead(link.column.table(), slot)) link.members.move(slot, old, target);
  state_.settled = false;
  return old;
}

std::int64_t Editor::spawn(std::int32_t table) {
  const std::int64_t slot = state_.roster.add(table);
  if (slot < 0) return -1;
  for (LinkEnds* link : state_.links.from(table)) link->column.set_newborn(slot);
  add_parent({table, slot});
  journal_.add(Change::Kind::Birth, table, 0, slot);
  return slot;
}

void Editor::add_parent(Row row) {
  for (LinkEnds* link : state_.links.to(row.table)) link->members.add_parent(row.slot);
  state_.settled = false;
}

bool Editor::add_key(std::int32_t table, std::int64_t slot) {
  if (!state_.keys.add(table, slot)) return false;
  journal_.add(Change::Kind::Key, table, 0, slot);
  return true;
}

std::int64_t Editor::recall(std::int32_t table, std::int64_t id) {
  const std::int64_t handle = state_.roster.find_any(table, id);
  if (handle >= 0) return state_.storage.slot_by_handle(table)(handle);
  // Only an id that never was can be missing from a table that loses no rows.
  if (state_.roster.fates(table) == nullptr) return 0;
  const std::int64_t ghost = state_.roster.add_ghost(table, id);
  add_parent({table, ghost});
  return ghost;
}

bool Editor::remove(std::int32_t table, std::int64_t slot) {
  if (state_.links.to(table).empty()) {
    kill({table, slot});
    return true;
  }
  doom_with_dependants({table, slot});
  if (survivor_holds_doomed()) {
    for (const Row row : doomed_) state_.roster.fates(row.table)[row.slot] = Fate::Live;
    return false;
  }
  for (const Row row : doomed_) kill(row);
  for (const Row row : doomed_) clear_links_to(row);
  return true;
}

void Editor::doom_with_dependants(Row first) {
  const auto doom = [&](Row row) {
    Fate& fate = state_.roster.fates(row.table)[row.slot];
    if (fate != Fate::Live) return;
    fate = Fate::Doomed;
    doomed_.push_back(row);
  };
  doomed_.clear();
  doom(first);
  for (std::size_t next = 0; next < doomed_.size();) {
    const Row row = doomed_[next++];
    for (LinkEnds* link : state_.links.to(row.table)) {
      if (link->on_removal != OnRemoval::Cascade) continue;
      for (const std::int32_t member : link->members.list(row.slot)) doom({link->column.table(), member});
    }
  }
}

/// It counts the plain links to the doomed, less those from the doomed, so that a refusal reads no list.
bool Editor::survivor_holds_doomed() const {
  std::int64_t holds = 0;
  for (const Row row : doomed_) {
    for (LinkEnds* link : state_.links.to(row.table)) {
      if (link->on_removal == OnRemoval::Refuse) holds += link->members.count(row.slot);
    }
    for (const LinkEnds* link : state_.links.from(row.table)) {
      const Fate* fates = state_.roster.fates(link->column.parent());
      if (link->on_removal != OnRemoval::Refuse || fates == nullptr) continue;
      const std::int64_t target = link->column.get(row.slot);
      if (target >= 0 && fates[target] == Fate::Doomed) --holds;
    }
  }
  return holds > 0;
}

void Editor::kill(Row row) {
  for (LinkEnds* link : state_.links.from(row.table)) link->members.move(row.slot, link->column.get(row.slot), -1);
  state_.keys.erase(row.table, row.slot);
  state_.roster.kill(row.table, row.slot);
  journal_.add(Change::Kind::Death, row.table, 0, row.slot);
  state_.settled = false;
}

void Editor::revive(Row row) {
  state_.roster.revive(row.table, row.slot);
  state_.keys.add(row.table, row.slot);
  for (LinkEnds* link : state_.links.from(row.table)) link->members.move(row.slot, -1, link->column.get(row.slot));
}

void Editor::clear_links_to(Row row) {
  for (LinkEnds* link : state_.links.to(row.table)) {
    if (link->on_removal != OnRemoval::Clear) continue;
    // From the last, since each that leaves may close the gap.
    const std::span<const std::int32_t> members = link->members.list(row.slot);
    for (std::size_t at = members.size(); at-- > 0;) set_link(*link, members[at], -1);
  }
}

void Editor::roll_back() {
  journal_.roll_back([this](const Change& change) {
    if (change.kind != Change::Kind::Write) return undo_rows(change);
    state_.storage.write({change.subject, change.key}, change.slot, change.bits);
  });
}

void Editor::undo_rows(const Change& change) {
  if (change.kind == Change::Kind::Link) {
    relink(state_.links[change.subject], change.slot, change.bits.integer);
  } else if (change.kind == Change::Kind::Birth) {
    for (LinkEnds* link : state_.links.from(change.subject)) link->column.set_newborn(-1);
    state_.roster.take_back(change.subject);
  } else if (change.kind == Change::Kind::Key) {
    state_.keys.erase(change.subject, change.slot);
  } else if (change.kind == Change::Kind::Death) {
    revive({change.subject, change.slot});
  }
}

}  // namespace oikos::rt
