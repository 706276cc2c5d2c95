// What kernels have done to a list that they have filled: Service::Rank, Select and Apportion, for one thread.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/core/apportion.h"

namespace oikos::rt {

class Orderer {
 public:
  using Cells = std::span<std::int64_t>;

  /// Gives the cells that are left.
  Cells rank(Cells list, Form form, std::int64_t wanted);
  void select(Cells list, std::int64_t place);
  void apportion(Cells list, Form form, std::int64_t amount);

 private:
  struct Candidate {
    std::int64_t rank, position;
  };

  Apportioner apportioner_;
  std::vector<Claim> claims_;
  std::vector<Candidate> candidates_;
  std::vector<std::int64_t> spare_;
};

}  // namespace oikos::rt
