// An entity's rows, from the CSV file that holds them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/core/descriptor.h"
#include "runtime/core/input.h"
#include "runtime/sim/data/message.h"

namespace oikos::sim {

struct TableFile {
  std::int32_t table;
  std::string_view path;  ///< As messages show it.
  std::string_view bytes;
};

/// Throws Failure with the file's errors, which include a required part with a blank cell or no column.
rt::TableInput read_table(const rt::Descriptor& model, const TableFile& file);

/// Messages for the cells that a world refused, with their places in the file. All of `cells` belong to `file.table`;
/// past the first few they are only counted. `input` is what the world was given, and supplies "did you mean".
std::vector<Message> explain_cells(const rt::Descriptor& model, const TableFile& file,
                                   std::span<const rt::BadCell> cells, const rt::Input& input);

}  // namespace oikos::sim
