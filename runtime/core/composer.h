// Makes texts and arrays for live kernels: see Service::Append and those after it.
//
// A text joins the world's own for as long as it lasts, so that equal texts still have equal indices.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/core/state.h"

namespace oikos::rt {

class Composer {
 public:
  /// Forgets, when it ends, all that was made while it lived.
  class Scope {
   public:
    explicit Scope(Composer& composer)
        : composer_(composer), arrays_(composer.ends_.size()), texts_(composer.state_.texts.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { composer_.keep_only(arrays_, texts_); }

   private:
    Composer& composer_;
    std::size_t arrays_;
    std::int64_t texts_;
  };

  explicit Composer(State& state) : state_(state) {}

  std::int64_t append(std::int64_t chain, Cell cell, Tag tag = {});
  std::int64_t spell(std::int64_t chain);
  std::int64_t seal(std::int64_t chain);
  /// Empty if there is none of that number.
  [[nodiscard]] std::span<const Cell> array(std::int64_t number) const;

 private:
  struct Link {
    std::int64_t previous;
    Cell cell;
    Tag tag;
  };

  [[nodiscard]] const Link& last_of(std::int64_t chain) const { return links_[chain - empty_chain - 1]; }
  void append_text(const Link& link);
  void keep_only(std::size_t arrays, std::int64_t texts);

  State& state_;
  std::vector<Link> links_;
  std::vector<Cell> cells_;
  std::vector<std::size_t> ends_{0};  ///< Of each array's cells.
  std::vector<const Link*> pieces_;
  std::string text_;
};

}  // namespace oikos::rt
