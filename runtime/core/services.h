// Answers the calls that any kernel may make, other than Service::Fault. Each thread has a bench of its own.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "runtime/core/divider.h"
#include "runtime/core/lineage.h"
#include "runtime/core/ordering.h"

namespace oikos::rt {

class Services {
 public:
  /// Calls `work(first, end, thread)` for ranges that cover `count` items, which take about `operations` in all.
  using Work = std::function<void(std::int64_t first, std::int64_t end, std::int32_t thread)>;
  using Spread = std::function<void(std::int64_t count, std::int64_t operations, const Work& work)>;

  Services(const State& state, std::int32_t threads, Spread spread);

  std::int64_t answer(std::int32_t thread, Service service, std::int64_t a, std::int64_t b, std::int64_t c);

 private:
  /// The lists that one thread has kept for one column, end to end.
  struct Shelf {
    std::vector<std::int64_t> cells;
    std::int64_t stamp = 0;
  };

  struct OwnList : ListHead {
    std::vector<std::int64_t> memory;

    static OwnList& at(std::int64_t address);
    void reserve(std::int64_t count);
  };

  struct alignas(cache_line) Bench {
    std::deque<OwnList> lists;  ///< By place.
    Orderer orderer;
    Divider divider;
  };

  static void order(Orderer& orderer, Service service, OwnList& list, std::int64_t length, Form form);
  std::int64_t keep(std::int32_t thread, const OwnList& list, std::int64_t column, std::int64_t stamp);
  [[nodiscard]] std::int64_t read(std::int64_t list, std::int64_t index) const;
  void divide(const Division& division);

  const State& state_;
  Spread spread_;
  Lineage lineage_;
  std::vector<Bench> benches_;
  std::vector<Shelf> shelves_;
  std::vector<std::size_t> first_shelves_;  ///< By column. There is one for each thread.
};

}  // namespace oikos::rt
