// One --view, matched to the model's view of that name.
#pragma once

#include <string>
#include <vector>

#include "runtime/core/world.h"
#include "runtime/sim/view_call.h"

namespace oikos::sim {

class Question {
 public:
  /// Throws Failure if there is no such view, or the arguments do not suit it.
  Question(const rt::Descriptor& model, const std::string& text);

  [[nodiscard]] const rt::View& view() const { return *view_; }
  /// As it was written.
  [[nodiscard]] const std::string& text() const { return text_; }

  /// Throws Failure for a row that no tick could bring into this world.
  void check_rows(const rt::World& world) const;

  /// They last as long as this does. Throws Failure for a row that is not there.
  [[nodiscard]] std::vector<rt::Argument> arguments(const rt::World& world) const;

 private:
  /// What is given for one parameter.
  struct Slot {
    rt::Given given = rt::Given::No;
    ViewCall::Argument written{};
    rt::Cell cell{};
  };

  void place(const ViewCall& call);
  void read(const rt::Descriptor& model, const rt::Parameter& parameter, Slot& slot) const;
  [[nodiscard]] std::int64_t find_id(const rt::World& world, std::int32_t table, const Slot& slot) const;
  [[nodiscard]] std::vector<std::string> parameter_names() const;
  [[nodiscard]] std::string failure() const;
  [[noreturn]] void refuse_arguments(const std::string& why) const;

  std::string text_;
  const rt::View* view_ = nullptr;
  std::vector<Slot> slots_;
};

}  // namespace oikos::sim
