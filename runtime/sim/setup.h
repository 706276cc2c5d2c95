// What a world is started with, and the errors for a start that is refused.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "runtime/core/world.h"
#include "runtime/sim/data/table_file.h"
#include "runtime/sim/fault_message.h"
#include "runtime/sim/run.h"

namespace oikos::sim {

/// A model's params and rows, read once for any number of worlds.
class Setup {
 public:
  /// Reads --load, --set, --data and the model's own files. Throws Failure.
  Setup(const rt::Descriptor& model, const Options& options);
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;

  [[nodiscard]] const rt::Input& input() const { return input_; }
  [[nodiscard]] const rt::Settings& settings() const { return settings_; }
  [[nodiscard]] When when() const { return settings_.loaded ? When::Load : When::Start; }

  /// The failure for `world`, which was refused its start on this input.
  [[nodiscard]] Failure explain(const rt::World& world, const rt::Refusal& refusal) const;

 private:
  void load(const rt::Descriptor& model, const Options& options);
  void set_params(rt::TableInput params);
  TableFile open(std::int32_t table, std::string_view path);

  std::deque<std::string> kept_;  ///< What `files_` point into.
  std::map<std::int32_t, TableFile> files_;
  rt::Input input_;
  rt::Settings settings_;
};

}  // namespace oikos::sim
