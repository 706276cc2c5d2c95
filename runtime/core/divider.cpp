#include "runtime/core/divider.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace oikos::rt {
namespace {

constexpr std::size_t few = 16;

bool same_keys(const Division& division, std::int64_t a, std::int64_t b) {
  std::int64_t differences = 0;
  const std::int64_t* key = division.keys;
  for (std::int32_t left = division.form.width; left > 0; --left, key += division.stride)
    differences |= key[a] ^ key[b];
  return differences == 0;
}

/// The bits of numbers that are not negative are ordered as the numbers are. This stops at 2^63.
std::uint64_t add_wants(bool real, std::uint64_t a, std::uint64_t b) {
  return real ? std::bit_cast<std::uint64_t>(std::bit_cast<double>(a) + std::bit_cast<double>(b))
              : std::min(a + b, std::uint64_t{1} << 63U);
}

std::uint64_t hash_keys(const Division& division, std::int64_t slot) {
  std::uint64_t hash = 0;
  for (std::int64_t key = 0; key < division.form.width; ++key) {
    hash = (std::rotl(hash, 32) ^ division.keys[key * division.stride + slot]) * 0x9E3779B97F4A7C15;
  }
  return hash;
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

template <class SlotOf>
void Divider::list(const Division& division, std::int64_t first, std::int64_t end, SlotOf slot_of) {
  if (std::ssize(listed_) < end - first) listed_.resize(end - first);
  std::int32_t count = 0;
  for (std::int64_t position = first; position < end; ++position) {
    const auto slot = static_cast<std::int32_t>(slot_of(position));
    const std::int64_t want = division.wants[slot];
    listed_[count] = {want, division.form.ranked ? division.priorities[slot] : 0, count, slot};
    division.parts[slot] = 0;
    count += want >= 0 ? 1 : 0;
  }
  claims_ = std::span(listed_).first(count);
}

// A counting sort by lot, which keeps each lot in order of id.
void Divider::sort(const Division& division) {
  const auto count = static_cast<std::int32_t>(claims_.size());
  const auto like_first = [&](const Claim& claim) { return same_keys(division, claim.place, claims_[0].place); };
  if (std::ranges::all_of(claims_, like_first)) return ends_.assign(count > 0 ? 1 : 0, count);

  const int bits = std::bit_width(claims_.size()) + 1;
  lots_by_hash_.assign(std::size_t{1} << bits, -1);
  lots_.clear();
  ends_.clear();
  first_slots_.clear();
  for (const Claim& claim : claims_) {
    std::size_t at = hash_keys(division, claim.place) >> (64 - bits);
    while (lots_by_hash_[at] >= 0 && !same_keys(division, claim.place, first_slots_[lots_by_hash_[at]])) {
      at = (at + 1) & (lots_by_hash_.size() - 1);
    }
    if (lots_by_hash_[at] < 0) {
      lots_by_hash_[at] = static_cast<std::int32_t>(ends_.size());
      ends_.push_back(0);
      first_slots_.push_back(claim.place);
    }
    ++ends_[lots_.emplace_back(lots_by_hash_[at])];
  }
  std::int32_t placed = 0;
  for (std::int32_t& end : ends_) placed += std::exchange(end, placed);
  if (std::ssize(sorted_) < count) sorted_.resize(count);
  for (std::int32_t i = 0; i < count; ++i) sorted_[ends_[lots_[i]]++] = claims_[i];
  claims_ = std::span(sorted_).first(count);
}

void Divider::divide(const Division& division, std::span<Claim> claims) {
  const std::int64_t amount = division.amounts[claims[0].place];
  const bool agreed = std::ranges::all_of(claims, [&](const Claim& c) { return division.amounts[c.place] == amount; });
  if (agreed) apportioner_.divide(division.form, amount, claims);
  for (const Claim& claim : claims) division.parts[claim.place] = agreed ? claim.want : amounts_differ;
}

void Divider::divide_lots(Divider& sorter, const Division& division, std::int64_t first, std::int64_t end) {
  for (std::int64_t lot = first; lot < end; ++lot) {
    const std::int32_t begin = lot > 0 ? sorter.ends_[lot - 1] : 0;
    divide(division, sorter.claims_.subspan(begin, sorter.ends_[lot] - begin));
  }
}

// Most rations have enough for all. One pass into a few buckets shows which may not, as two lots in one bucket only
// seem to want more. Only those are then picked out.
void Divider::divide_few(const Division& division) {
  const std::size_t count = claims_.size();
  std::array<Bucket*, few> buckets;
  for (std::size_t i = 0; i < count; ++i) {
    Bucket& bucket = *(buckets[i] = &buckets_[hash_keys(division, claims_[i].place) >> (64 - bucket_bits)]);
    bucket.claims |= 1U << i;
    bucket.amount = division.amounts[claims_[i].place];
    bucket.wanted = add_wants(division.form.real, bucket.wanted, claims_[i].want);
  }
  std::uint32_t open = division.form.ration ? 0 : (1U << count) - 1;
  for (std::size_t i = 0; i < count; ++i) {
    const Bucket& bucket = *buckets[i];
    const bool doubtful = static_cast<int>(bucket.wanted > static_cast<std::uint64_t>(bucket.amount)) |
                          static_cast<int>(bucket.amount != division.amounts[claims_[i].place]);
    open |= bucket.claims & -static_cast<std::uint32_t>(doubtful);
    division.parts[claims_[i].place] = claims_[i].want;
  }
  while (open != 0) {
    const int first = std::countr_zero(open);
    std::array<Claim, few> lot;
    std::size_t size = 0;
    for (std::uint32_t left = open & buckets[first]->claims; left != 0; left &= left - 1) {
      const Claim& claim = claims_[std::countr_zero(left)];
      if (!same_keys(division, claim.place, claims_[first].place)) continue;
      lot[size++] = claim;
      open &= ~(left & -left);
    }
    divide(division, std::span(lot).first(size));
  }
  for (std::size_t i = 0; i < count; ++i) *buckets[i] = {};
}

void Divider::divide_families(const State& state, const Division& division, std::int64_t first, std::int64_t end) {
  const Members& members = state.links.group(division.form.group);
  const RowMap slot_of = members.slot_by_position();
  for (std::int64_t parent = first; parent < end; ++parent) {
    const auto [begin, stop] = members.positions(parent);
    list(division, begin, stop, slot_of);
    if (claims_.empty()) continue;
    if (claims_.size() <= few) {
      divide_few(division);
    } else {
      sort(division);
      divide_lots(*this, division, 0, std::ssize(ends_));
    }
  }
}

std::int64_t Divider::sort_table(const State& state, const Division& division) {
  list(division, 0, state.roster.slots(division.table), state.storage.slot_by_handle(division.table));
  if (state.roster.dead_rows(division.table) > 0) {
    const auto dead = [&](const Claim& claim) { return state.roster.is_dead(division.table, claim.place); };
    claims_ = claims_.first(claims_.size() - std::ranges::remove_if(claims_, dead).size());
  }
  sort(division);
  return std::ssize(ends_);
}

}  // namespace oikos::rt
