// Calls live kernels (rules, scripts and views), and answers their calls back.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "runtime/core/composer.h"
#include "runtime/core/editor.h"
#include "runtime/core/runner.h"
#include "runtime/core/scratch_lists.h"
#include "runtime/core/verifier.h"

namespace oikos::rt {

/// What is recorded for an Observer. Each costs time.
struct Interests {
  bool events = false;
  bool ledger = false;
};

class Actor : Worker {
 public:
  /// It adds to `faults`. `run_ticks` does Service::Run, and adds to them too.
  Actor(State& state, Runner& runner, Faults& faults, std::function<void(std::int64_t)> run_ticks);

  void run_rules();
  std::optional<ScriptFailure> run_script(const Script& script);
  /// Takes and gives an array of the composer's. Empty after a fault.
  std::optional<std::int64_t> run_view(const View& view, std::int64_t arguments);
  void observe(Observer* observer, Interests interests);
  [[nodiscard]] Composer& composer() { return composer_; }

 private:
  static std::int64_t serve(Worker* self, std::int64_t service, std::int64_t a, std::int64_t b, std::int64_t c);
  std::int64_t serve_rest(Service service, std::int64_t a, std::int64_t b, std::int64_t c);
  void run_kernel(std::int32_t kernel, std::int64_t rows);
  std::int64_t fault(std::int64_t guard, std::int64_t site, std::int64_t slot);
  std::int64_t verify();
  void emit(std::int32_t value);
  bool run_ticks(std::int64_t ticks);
  void fail(std::int64_t site, std::int64_t cause);
  void remember(Fault cause);

  State& state_;
  Runner& runner_;
  Faults& faults_;
  std::function<void(std::int64_t)> run_ticks_;
  Journal journal_;
  Editor editor_;
  Verifier verifier_;
  ScratchLists lists_;
  Composer composer_;
  std::optional<std::int64_t> answer_;
  bool keeps_events_ = false;
  bool in_script_ = false;
  bool run_faulted_ = false;              ///< Then the fault is the whole story, and the script need not add to it.
  std::map<std::int32_t, Fault> causes_;  ///< The script's latest at each site, since their values do not last.
  std::optional<ScriptFailure> failure_;
};

}  // namespace oikos::rt
