#include "runtime/core/composer.h"

#include <algorithm>

#include "runtime/core/speller.h"

namespace oikos::rt {

std::int64_t Composer::append(std::int64_t chain, Cell cell, Tag tag) {
  if (chain == 0) return 0;
  links_.push_back({chain, cell, tag});
  return empty_chain + std::ssize(links_);
}

std::int64_t Composer::spell(std::int64_t chain) {
  if (chain <= empty_chain) return 0;
  pieces_.clear();
  for (; chain > empty_chain; chain = pieces_.back()->previous) pieces_.push_back(&last_of(chain));
  text_.clear();
  for (; !pieces_.empty(); pieces_.pop_back()) append_text(*pieces_.back());
  return state_.texts.intern(text_);
}

// Code may make a text that it then does not use, from a row that is not there.
void Composer::append_text(const Link& link) {
  auto [kind, target] = link.tag;
  Cell cell = link.cell;
  if (kind == Kind::Row) {
    if (state_.roster.slots(target) == 0) return;
    cell.integer = state_.storage.handle_by_slot(target)(cell.integer);
  }
  Speller(state_).append(text_, link.tag, cell);
}

std::int64_t Composer::seal(std::int64_t chain) {
  if (chain <= empty_chain) return 0;
  const auto first = std::ssize(cells_);
  for (; chain > empty_chain; chain = last_of(chain).previous) cells_.push_back(last_of(chain).cell);
  std::reverse(cells_.begin() + first, cells_.end());
  ends_.push_back(cells_.size());
  return std::ssize(ends_) - 1;
}

std::span<const Cell> Composer::array(std::int64_t number) const {
  if (number <= 0 || number >= std::ssize(ends_)) return {};
  return std::span(cells_).subspan(ends_[number - 1], ends_[number] - ends_[number - 1]);
}

// No chain outlasts the statement that made it.
void Composer::keep_only(std::size_t arrays, std::int64_t texts) {
  links_.clear();
  ends_.resize(arrays);
  cells_.resize(ends_.back());
  state_.texts.truncate(texts);
}

}  // namespace oikos::rt
