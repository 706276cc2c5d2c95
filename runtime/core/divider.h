// Divides amounts among the rows of a table: Service::Divide, for one thread.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/core/apportion.h"
#include "runtime/core/state.h"

namespace oikos::rt {

/// The columns of one Service::Divide.
struct Division {
  Division(const State& state, Form form, std::int32_t input, std::int32_t output);

  Form form;
  std::int32_t table;
  std::int64_t stride;
  const std::int64_t *wants, *amounts, *priorities, *keys;
  std::int64_t* parts;
};

class Divider {
 public:
  /// Among the members of each of these parents, by slot, in the division's group.
  void divide_families(const State& state, const Division& division, std::int64_t first, std::int64_t end);

  /// Lists the claims of all the table's rows, so that those with equal keys lie together. Gives the number of lots.
  std::int64_t sort_table(const State& state, const Division& division);
  /// Among each of these lots of what `sorter` has listed.
  void divide_lots(Divider& sorter, const Division& division, std::int64_t first, std::int64_t end);

 private:
  static constexpr int bucket_bits = 6;

  struct Bucket {
    std::uint64_t wanted;
    std::int64_t amount;   ///< That of its last claim.
    std::uint32_t claims;  ///< A bit for each.
  };

  /// Lists the claims of `slot_of(position)` for each position, but for the rows that take no part.
  template <class SlotOf>
  void list(const Division& division, std::int64_t first, std::int64_t end, SlotOf slot_of);

  void sort(const Division& division);
  void divide_few(const Division& division);
  void divide(const Division& division, std::span<Claim> claims);

  Apportioner apportioner_;
  std::vector<Claim> listed_, sorted_;
  std::span<Claim> claims_;
  std::array<Bucket, 1U << bucket_bits> buckets_{};
  std::vector<std::int32_t> ends_;  ///< Of each lot, in `claims_`.
  std::vector<std::int32_t> lots_by_hash_, lots_, first_slots_;
};

}  // namespace oikos::rt
