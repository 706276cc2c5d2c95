// Divides amounts among the rows of a table: Service::Divide, for one thread.
#pragma once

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

/// A lot is the rows that divide one amount. The part of a row that takes no part is left as it was.
class Divider {
 public:
  /// Among the members of each of these parents, by slot, in the division's group.
  void divide_families(const State& state, const Division& division, std::int64_t first, std::int64_t end);

  /// Lists the claims of all the table's rows, lot by lot. Gives the number of lots.
  std::int64_t sort_table(const State& state, const Division& division);
  /// Among each of these lots of what `sorter` has listed.
  void divide_lots(Divider& sorter, const Division& division, std::int64_t first, std::int64_t end);

 private:
  /// The claims of the rows at these positions that take part.
  std::span<Claim> list(const Division& division, std::int64_t first, std::int64_t end, RowMap slot_of);
  void sort(const Division& division, std::span<Claim> claims);
  void divide_family(const Division& division, std::span<Claim> claims);
  void divide(const Division& division, std::span<Claim> claims);

  Apportioner apportioner_;
  std::vector<std::int32_t> slots_;
  std::vector<Claim> listed_, sorted_;
  std::span<Claim> lots_;
  std::vector<std::int32_t> ends_;  ///< Of each of `lots_`.
  std::vector<std::int32_t> lots_by_hash_, lot_numbers_, first_slots_;
};

}  // namespace oikos::rt
