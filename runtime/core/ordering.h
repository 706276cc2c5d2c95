// What kernels have done to a list that they have filled: Service::Rank, Select and Apportion, for one thread.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/core/apportion.h"

namespace oikos::rt {

class Orderer {
 public:
  using Cells = std::vector<std::int64_t>;

  void rank(Cells& list, Form form, std::int64_t wanted);
  static void select(Cells& list, std::int64_t place);
  void apportion(Cells& list, Form form, std::int64_t amount);

 private:
  struct Candidate {
    std::int64_t rank, position;
  };

  Apportioner apportioner_;
  std::vector<Claim> claims_;
  std::vector<Candidate> candidates_;
  Cells chosen_;
};

}  // namespace oikos::rt
