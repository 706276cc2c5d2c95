// All of a world's links, each with its other end.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/core/members.h"

namespace oikos::rt {

struct LinkEnds {
  LinkEnds(Storage& storage, const Roster& roster, std::int32_t index);

  std::int32_t index;  ///< In Descriptor::links.
  OnRemoval on_removal;
  bool acyclic;
  LinkColumn column;
  Members members;
};

class Links {
 public:
  Links(Storage& storage, const Roster& roster);

  [[nodiscard]] LinkEnds& operator[](std::int64_t link) const { return *links_[link]; }
  [[nodiscard]] Members& group(std::int64_t group) const { return *groups_[group]; }
  [[nodiscard]] std::span<const std::unique_ptr<LinkEnds>> all() const { return links_; }

  /// The links that a table's rows hold, and those that point at them.
  [[nodiscard]] std::span<LinkEnds* const> from(std::int32_t table) const { return from_[table]; }
  [[nodiscard]] std::span<LinkEnds* const> to(std::int32_t table) const { return to_[table]; }

  /// Sorts each table that has a home, then builds every group. Returns the table at which memory ran out, if it did.
  [[nodiscard]] std::optional<std::int32_t> cluster();

  /// A latch may have changed any link, and has rebuilt only groups.
  void forget_indexes() const {
    for (const auto& link : links_) link->members.forget_index();
  }

 private:
  std::optional<std::int32_t> cluster_table(std::int32_t table);

  Storage& storage_;
  std::vector<std::unique_ptr<LinkEnds>> links_;
  std::vector<Members*> groups_;
  std::vector<std::vector<LinkEnds*>> from_, to_;
};

}  // namespace oikos::rt
