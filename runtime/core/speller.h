// Scalars as reports, messages and views write them.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/core/state.h"

namespace oikos::rt {

void append_int(std::string& text, std::int64_t number);

/// The fewest digits that read back exactly, with an exponent only below 1e-4 and from 1e16 up.
void append_real(std::string& text, double number);

class Speller {
 public:
  explicit Speller(const State& state) : state_(state) {}

  /// Rows and enum keys go by name. A row is given by its handle.
  void append(std::string& text, Tag tag, Cell cell) const;

  /// Whether that is anything but a number or a bool.
  [[nodiscard]] bool is_word(Tag tag, Cell cell) const;

 private:
  const State& state_;
};

}  // namespace oikos::rt
