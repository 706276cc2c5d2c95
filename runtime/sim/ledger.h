// Totals what exchanges did: their outcomes, and the sources and sinks of each field.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "runtime/core/descriptor.h"

namespace oikos::sim {

/// A sum of ints, or of reals. It would take 2^64 ints to overflow it.
struct Total {
  __int128 whole = 0;
  double real = 0;

  Total& operator+=(const Total& other) {
    whole += other.whole;
    real += other.real;
    return *this;
  }

  Total operator-() const { return {-whole, -real}; }
};

class Ledger {
 public:
  /// What scripts do outside any exchange goes under the name of `scenario`.
  Ledger(const rt::Descriptor& model, std::string scenario)
      : model_(model),
        scenario_(std::move(scenario)),
        outcomes_(model.exchanges.count),
        totals_(model.transfers.count) {}

  void count(std::int32_t exchange, rt::Outcome outcome) { ++outcomes_[exchange][static_cast<std::size_t>(outcome)]; }
  void add(std::int32_t transfer, std::int32_t from_key, std::int32_t to_key, rt::Cell amount);

  [[nodiscard]] std::string text() const;

 private:
  const rt::Descriptor& model_;
  std::string scenario_;
  std::vector<std::array<std::int64_t, 3>> outcomes_;                           ///< By exchange.
  std::vector<std::map<std::pair<std::int32_t, std::int32_t>, Total>> totals_;  ///< By transfer, then by its two keys.
};

}  // namespace oikos::sim
