// What went wrong in one phase. It is the same however the work was shared among threads.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "runtime/core/descriptor.h"

namespace oikos::rt {

struct Fault {
  std::int32_t guard = 0;
  std::int32_t site = 0;
  std::int64_t row = 0;  ///< An id in the guard's table.
  std::int64_t tick = 0;
  /// Each part of each value in the site's message, in order, as the phase left it. Empty stands for none.
  std::vector<std::optional<Cell>> shown{};

  [[nodiscard]] bool precedes(const Fault& other) const {
    return std::tie(guard, row, site) < std::tie(other.guard, other.row, other.site);
  }
};

struct Faults {
  std::int64_t count = 0;
  std::optional<Fault> first{};        ///< The earliest in the flow of data, then the lowest id.
  std::optional<Fault> first_error{};  ///< The same, among those of Severity::Error.

  void add(const Fault& fault, Severity severity) {
    ++count;
    keep_earlier(first, fault);
    if (severity == Severity::Error) keep_earlier(first_error, fault);
  }

  void merge(const Faults& other) {
    count += other.count;
    if (other.first) keep_earlier(first, *other.first);
    if (other.first_error) keep_earlier(first_error, *other.first_error);
  }

 private:
  static void keep_earlier(std::optional<Fault>& kept, const Fault& fault) {
    if (!kept || fault.precedes(*kept)) kept = fault;
  }
};

}  // namespace oikos::rt
