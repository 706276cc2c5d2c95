// What went wrong while a world ran. It is the same however the work was shared among threads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/core/descriptor.h"

namespace oikos::rt {

struct State;

/// One part of a value, in a form that outlasts the rows of its moment.
struct Shown {
  std::optional<Cell> cell;  ///< Empty for none.
  std::string row_name{};    ///< For a Kind::Row.
};

struct Fault {
  std::int32_t guard = 0;  ///< -1 for a step of a script or an exchange that names no row.
  std::int32_t site = 0;
  std::int64_t row = 0;  ///< The handle that it had in the guard's table.
  std::int64_t tick = 0;
  bool error = false;  ///< It refuses the start, or fails the script.

  // Filled in by `describe`.
  std::string row_name{};
  std::vector<Shown> shown{};  ///< Each part of each value in the site's message, in order.

  [[nodiscard]] bool precedes(const Fault& other) const {
    return std::tie(guard, row, site) < std::tie(other.guard, other.row, other.site);
  }
};

/// From the arguments of Service::Fault.
Fault fault_at(const State& state, std::int64_t guard, std::int64_t site, std::int64_t slot);

/// Reads the fault's row's name and its message's values, before they can change.
void describe(const State& state, Fault& fault);

struct Faults {
  std::int64_t count = 0;
  std::optional<Fault> first{};        ///< The earliest in the flow of data, then the lowest id.
  std::optional<Fault> first_error{};  ///< The same, among errors.

  /// Both are for faults of the same phase.
  void add(const Fault& fault) {
    ++count;
    keep_earlier(first, fault);
    if (fault.error) keep_earlier(first_error, fault);
  }

  void merge(const Faults& other) {
    count += other.count;
    if (other.first) keep_earlier(first, *other.first);
    if (other.first_error) keep_earlier(first_error, *other.first_error);
  }

  /// Adds faults that have just happened, after all of these, and describes those that it keeps.
  void append(const State& state, const Faults& later);

 private:
  static void keep_earlier(std::optional<Fault>& kept, const Fault& fault) {
    if (!kept || fault.precedes(*kept)) kept = fault;
  }
};

/// Why a script failed.
struct ScriptFailure {
  Fault step;
  std::optional<Fault> cause{};
};

}  // namespace oikos::rt
