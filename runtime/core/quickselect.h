// Finds an order statistic in linear time. std::nth_element spends most of its time on mispredicted branches.
#pragma once

#include <cstddef>
#include <span>

#include "runtime/core/hasher.h"

namespace oikos::rt {

/// A place below `size` that follows no pattern that data is likely to have.
inline std::size_t pivot_among(std::size_t size) { return (Hasher().add(size).value() >> 32U) * size >> 32U; }

/// Moves those for which `holds` to the front, in order, over the others.
template <class T, class Holds>
std::span<T> keep_if(std::span<T> items, const Holds& holds) {
  std::size_t kept = 0;
  for (const T item : items) {
    items[kept] = item;
    kept += holds(item) ? 1 : 0;
  }
  return items.first(kept);
}

/// The one that would have `place` before it if they were sorted. It spoils them.
template <class T>
T nth_least(std::span<T> items, std::size_t place) {
  while (true) {
    const T pivot = items[pivot_among(items.size())];
    std::size_t less = 0;
    std::size_t greater = 0;
    for (const T item : items) {
      less += item < pivot ? 1 : 0;
      greater += item > pivot ? 1 : 0;
    }
    if (place < less) {
      items = keep_if(items, [&](T item) { return item < pivot; });
    } else if (place >= items.size() - greater) {
      place -= items.size() - greater;
      items = keep_if(items, [&](T item) { return item > pivot; });
    } else {
      return pivot;
    }
  }
}

}  // namespace oikos::rt
