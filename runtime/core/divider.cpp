#include "runtime/core/divider.h"

#include <algorithm>

#include <array>
#include <bit>
#include <utility>

namespace oikos::rt {
namespace {

/// Up to this many claims, taking out one lot at a time costs less than hashing.
constexpr std::size_t few = 12;
/// Families are listed about this many rows at a time, so that their claims stay in the nearest cache.
constexpr std::int64_t batch_rows = 512;

bool same_keys(const Division& division, std::int64_t a, std::int64_t b) {
  for (std::int64_t key = 0; key < division.form.width; ++key) {
    if (division.keys[key * division.stride + a] != division.keys[key * division.stride + b]) return false;
  }
  return true;
}

std::uint64_t hash_keys(const Division& division, std::int64_t slot) {
  std::uint64_t hash = 0;
  for (std::int64_t key = 0; key < division.form.width; ++key) {
    hash = (std::rotl(hash, 32) ^ division.keys[key * division.stride + slot]) * 0x9E3779B97F4A7C15;
  }
  return hash;
}

/// Rations ints among a few claims with at most one key, where each simply gets what those ahead of it leave. That
/// takes no branch and no sorting into lots. Gives false if any of one lot tie, or differ in their amounts.
bool serve_in_turn(const Division& division, std::span<const Claim> claims) {
  std::array<std::int64_t, few> keys;
  std::array<std::int64_t, few> left;
  std::uint64_t doubts = 0;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    const Claim& own = claims[i];
    const std::int64_t amount = left[i] = division.amounts[own.place];
    keys[i] = division.form.width > 0 ? division.keys[own.place] : 0;

    for (std::size_t j = 0; j < i; ++j) {
      const Claim& other = claims[j];
      const std::int64_t alike = keys[j] == keys[i] ? 1 : 0;
      const std::int64_t behind = own.priority < other.priority ? 1 : 0;
      left[i] = std::max<std::int64_t>(left[i] - other.want * (alike & behind), 0);
      left[j] = std::max<std::int64_t>(left[j] - own.want * (alike & ~behind), 0);
      doubts |= alike * ((own.priority == other.priority ? 1 : 0) | (amount ^ division.amounts[other.place]));
    }
  }
  for (std::size_t i = 0; i < claims.size(); ++i) division.parts[claims[i].place] = std::min(claims[i].want, left[i]);
  return doubts == 0;
}

}  // namespace

Division::Division(const State& state, Form form, std::int32_t input, std::int32_t output)
    : form(form),
      table(state.model.columns[input].table),
      stride(state.storage.stride(table)),
      wants(state.storage.array<std::int64_t>(input)),
      amounts(wants + stride),
      priorities(form.ranked ? amounts + stride : nullptr),
      keys(amounts + (form.ranked ? 2 : 1) * stride),
      parts(state.storage.array<std::int64_t>(output)) {}

// Which rows take part cannot be predicted, so this does not branch on it.
std::span<Claim> Divider::list(const Division& division, std::int64_t first, std::int64_t end, RowMap slot_of) {
  if (std::ssize(slots_) < end - first) slots_.resize(end - first);
  std::size_t count = 0;
  for (std::int64_t position = first; position < end; ++position) {
    const std::int64_t slot = slot_of(position);
    slots_[count] = static_cast<std::int32_t>(slot);
    count += static_cast<std::uint64_t>(~division.wants[slot]) >> 63U;
  }
  if (listed_.size() < count) listed_.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::int32_t slot = slots_[i];
    listed_[i] = {division.wants[slot], division.form.ranked ? division.priorities[slot] : 0, slot};
    prefetch(division.amounts + slot, 0);

    if (division.form.width > 0) prefetch(division.keys + slot, 0);
  }
  return std::span(listed_).first(count);
}

// A counting sort by lot, which keeps each lot in order of id.
void Divider::sort(const Division& division, std::span<Claim> claims) {
  const auto count = static_cast<std::int32_t>(claims.size());
  lots_ = claims;
  const auto like_first = [&](const Claim& claim) { return same_keys(division, claim.place, claims[0].place); };
  if (std::ranges::all_of(claims, like_first)) return ends_.assign(count > 0 ? 1 : 0, count);

  const int bits = static_cast<int>(std::bit_width(claims.size())) + 1;
  lots_by_hash_.assign(std::size_t{1} << bits, -1);
  lot_numbers_.clear();
  ends_.clear();
  first_slots_.clear();
  for (const Claim& claim : claims) {
    std::size_t at = hash_keys(division, claim.place) >> (64 - bits);
    while (lots_by_hash_[at] >= 0 && !same_keys(division, claim.place, first_slots_[lots_by_hash_[at]])) {
      at = (at + 1) & (lots_by_hash_.size() - 1);
    }
    if (lots_by_hash_[at] < 0) {
      lots_by_hash_[at] = static_cast<std::int32_t>(ends_.size());
      ends_.push_back(0);
      first_slots_.push_back(claim.place);
    }
    ++ends_[lot_numbers_.emplace_back(lots_by_hash_[at])];
  }
  std::int32_t placed = 0;
  for (std::int32_t& end : ends_) placed += std::exchange(end, placed);
  if (std::ssize(sorted_) < count) sorted_.resize(count);
  for (std::int32_t i = 0; i < count; ++i) sorted_[ends_[lot_numbers_[i]]++] = claims[i];
  lots_ = sorted_;
}

inline void Divider::divide(const Division& division, std::span<Claim> claims) {
  const std::int64_t amount = division.amounts[claims[0].place];
  if (claims.size() == 1 && division.form.ration) {
    // The bits of reals that are not negative are ordered as the reals are.
    division.parts[claims[0].place] = std::min(claims[0].want, amount);
    return;
  }
  apportioner_.divide(division.form, amount, claims);
  std::int64_t differences = 0;
  for (const Claim& claim : claims) {
    division.parts[claim.place] = claim.want;
    differences |= division.amounts[claim.place] ^ amount;
  }
  if (differences == 0) return;
  for (const Claim& claim : claims) division.parts[claim.place] = amounts_differ;
}

void Divider::divide_lots(Divider& sorter, const Division& division, std::int64_t first, std::int64_t end) {
  for (std::int64_t lot = first; lot < end; ++lot) {
    const std::int32_t begin = lot > 0 ? sorter.ends_[lot - 1] : 0;
    divide(division, sorter.lots_.subspan(begin, sorter.ends_[lot] - begin));
  }
}

inline void Divider::divide_family(const Division& division, std::span<Claim> claims) {
  if (claims.size() > few) {
    sort(division, claims);
    return divide_lots(*this, division, 0, std::ssize(ends_));
  }
  const Form form = division.form;
  const bool plain = form.ration && form.ranked && !form.real && !form.real_ranks && form.width <= 1;
  if (plain && serve_in_turn(division, claims)) return;
  while (!claims.empty()) {
    std::size_t size = 1;
    for (std::size_t i = 1; i < claims.size(); ++i) {
      if (!same_keys(division, claims[i].place, claims[0].place)) continue;
      for (std::size_t at = i; at > size; --at) std::swap(claims[at], claims[at - 1]);
      ++size;
    }
    divide(division, claims.first(size));
    claims = claims.subspan(size);
  }
}

void Divider::divide_families(const State& state, const Division& division, std::int64_t first, std::int64_t end) {
  const Members& members = state.links.group(division.form.group);
  const Value& link = state.model.values[state.model.groups[division.form.group].link_value];
  const auto* parents = state.storage.strip(link.parts[0].value).as<std::int32_t>();
  while (first < end) {
    auto [begin, stop] = members.positions(first++);
    while (first < end && stop - begin < batch_rows) stop = members.positions(first++).second;
    for (std::span<Claim> claims = list(division, begin, stop, members.slot_by_position()); !claims.empty();) {
      std::size_t size = 1;
      while (size < claims.size() && parents[claims[size].place] == parents[claims[0].place]) ++size;
      divide_family(division, claims.first(size));
      claims = claims.subspan(size);
    }
  }
}

std::int64_t Divider::sort_table(const State& state, const Division& division) {
  const std::int32_t table = division.table;
  std::span<Claim> claims = list(division, 0, state.roster.slots(table), state.storage.slot_by_handle(table));
  if (state.roster.dead_rows(table) > 0) {
    const auto dead = [&](const Claim& claim) { return state.roster.is_dead(table, claim.place); };
    claims = {claims.begin(), std::remove_if(claims.begin(), claims.end(), dead)};
  }
  sort(division, claims);
  return std::ssize(ends_);
}

}  // namespace oikos::rt
