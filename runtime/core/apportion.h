// Divides one amount among some claims: the meaning of `share`, `ration` and `split` wherever they need an order.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "runtime/core/descriptor.h"

namespace oikos::rt {

/// Reals are given by their bits. Amounts and wants are finite and not negative, and no priority is a NaN.
struct Claim {
  std::int64_t want;      ///< Or weight. It becomes the part.
  std::int64_t priority;  ///< Only for a ration.
  std::int32_t place;     ///< The caller's own.
};

/// An int that is ordered as the number with these bits is.
inline std::int64_t rank_of(std::int64_t bits, bool real) {
  const std::int64_t negative = real ? bits >> 63 : 0;
  return (bits ^ (negative & INT64_MAX)) - negative;
}

class Apportioner {
 public:
  /// Reals are summed in the order of the claims, and of equal remainders the first gets a leftover.
  void divide(Form form, std::int64_t amount, std::span<Claim> claims);

 private:
  __extension__ using Wide = unsigned __int128;

  template <class Number, class Total>
  void divide(Form form, Number amount, std::span<Claim> claims);
  template <class Number, class Total>
  void by_priority(Total amount, std::span<Claim> claims);
  static void pro_rata(double amount, double total, std::span<Claim> claims);
  void pro_rata(std::int64_t amount, Wide total, std::span<Claim> claims);

  template <class Whole>
  void among_many(std::uint64_t amount, Whole total, std::span<Claim> claims);
  static void by_counting(std::uint64_t amount, std::uint64_t total, std::span<Claim> claims);

  std::vector<Claim> open_;
  std::tuple<std::vector<std::uint64_t>, std::vector<Wide>> remainders_;
};

}  // namespace oikos::rt
