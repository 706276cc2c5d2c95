// Writes what a starting world is given into its columns, where the start kernels find it.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/core/input.h"
#include "runtime/core/state.h"

namespace oikos::rt {

/// Null if the table is given no rows.
const TableInput* find_input(const Input& input, std::int32_t table);

/// For each value: whether it, or a start value that uses it, decides something that the input leaves open.
std::vector<bool> deciding_values(const Descriptor& model, const Input& input);

/// Both return the cells that are missing or name no row. A part with no column at all is missing once, in row 0.
class GivenWriter {
 public:
  GivenWriter(State& state, const Input& input)
      : storage_(state.storage), texts_(state.texts), keys_(state.keys), input_(input) {}

  /// All of a table's stored values but its links.
  std::vector<BadCell> write_table(std::int32_t table);

  std::vector<BadCell> write_link(std::int32_t value);

 private:
  void write_value(std::int32_t value, std::vector<BadCell>& bad);
  void write_column(const TableInput& table, const InputColumn& column, std::vector<BadCell>& bad);

  Storage& storage_;
  Texts& texts_;
  const Keys& keys_;
  const Input& input_;
};

}  // namespace oikos::rt
