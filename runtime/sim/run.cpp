#include "runtime/sim/run.h"

#include <algorithm>
#include <cinttypes>
#include <map>
#include <set>

#include "runtime/core/state_hash.h"
#include "runtime/core/world.h"
#include "runtime/sim/fault_message.h"
#include "runtime/sim/progress.h"
#include "runtime/sim/report.h"
#include "runtime/sim/setup.h"

namespace oikos::sim {
namespace {

/// With --keep-going, a fault that comes back in every tick would bury all else.
constexpr int most_repeats = 10;

/// Whether the run can go on. Throws Failure if the world is refused.
bool start(rt::World& world, const Options& options, const Console& console) {
  const Setup setup(world.model(), options);
  const std::optional<rt::Refusal> refusal = world.start(setup.input());
  const std::optional<rt::Fault>& first = world.faults().first;
  if (first && world.model().sites[first->site].severity == rt::Severity::Fault) {
    console.show(first_fault_message(world, When::Start));
    if (!options.keep_going) return false;
  }
  if (refusal) throw setup.explain(world, *refusal);
  return true;
}

std::unique_ptr<Report> make_report(const Selection& selection, Output& output) {
  const std::optional<int> width = terminal_width(output.file());
  return width ? table_report(selection, output, *width) : csv_report(selection, output);
}

/// The ticks of a world that has started.
class Run {
 public:
  Run(rt::World& world, std::vector<Watched> watched, const Options& options, const Console& console)
      : world_(world),
        options_(options),
        console_(console),
        selection_(world, std::move(watched)),
        output_(console.out, options.out),
        report_(make_report(selection_, output_)),
        progress_(console.err, options.ticks),
        faults_(world.faults().count) {}

  ExitStatus run() {
    const bool finished = run_ticks();
    progress_.clear();
    report_->finish();
    output_.close();
    if (!finished) console_.show(first_fault_message(world_, When::Tick));
    if (finished && faults_ > 1) show_total();
    if (options_.hash) std::fprintf(console_.err, "hash: %016" PRIx64 "\n", rt::state_hash(world_));
    return faults_ > 0 ? ExitStatus::Fault : ExitStatus::Fine;
  }

 private:
  /// False if a fault has ended the run. Its tick is not reported, since the fault has made up some of its values.
  bool run_ticks() {
    while (world_.tick() < options_.ticks) {
      const std::int64_t tick = world_.tick();
      if (tick == progress_.due()) progress_.update(tick);
      const std::int64_t unreported = ticks_to_next_row(tick);
      if (unreported == 0) record_before_tick();
      world_.run(std::clamp<std::int64_t>(unreported, 1, progress_.due() - tick));

      faults_ += world_.faults().count;
      if (world_.faults().first && !options_.keep_going) return false;
      if (unreported == 0) {
        selection_.record(rt::Source::Flow);
        report_->add(tick);
      }
      if (world_.faults().first && repeats_[world_.faults().first->site]++ < most_repeats) {
        show(first_fault_message(world_, When::Tick));
      }
    }
    return true;
  }

  /// --last adds the last tick to those of --every, or else stands alone.
  [[nodiscard]] std::int64_t ticks_to_next_row(std::int64_t tick) const {
    const std::int64_t to_last = options_.ticks - 1 - tick;
    if (options_.every == 1) return options_.last ? to_last : 0;
    const std::int64_t to_multiple = (options_.every - tick % options_.every) % options_.every;
    return options_.last ? std::min(to_multiple, to_last) : to_multiple;
  }

  void record_before_tick() {
    selection_.record(rt::Source::State);
    if (!selection_.needs_watch_phase()) return;
    world_.watch([this](const rt::Guard& guard, std::int64_t row) { return selection_.affected_by(guard, row); });
    selection_.record(rt::Source::Watch);
    if (world_.faults().first && warned_.insert(world_.faults().first->site).second) {
      Message message = first_fault_message(world_, When::Tick);
      message.severity = "warning";
      message.hint = "this value is computed only to be watched, so its faults do not count and are shown once";
      show(message);
    }
  }

  void show(const Message& message) {
    progress_.clear();
    report_->flush();
    console_.show(message);
  }

  void show_total() const {
    Message total{.text = "the run had " + std::to_string(faults_) + " faults", .severity = "note"};
    if (std::ranges::any_of(repeats_, [](const auto& site) { return site.second > most_repeats; })) {
      total.text += "; no one place was shown more than " + std::to_string(most_repeats) + " times";
    }
    console_.show(total);
  }

  rt::World& world_;
  const Options& options_;
  const Console& console_;
  Selection selection_;
  Output output_;  ///< Opened only when nothing else can refuse the run.
  std::unique_ptr<Report> report_;
  Progress progress_;
  std::int64_t faults_;
  std::map<std::int32_t, std::int64_t> repeats_;  ///< By site.
  std::set<std::int32_t> warned_;
};

}  // namespace

ExitStatus run(const rt::Descriptor& model, const Options& options, const Console& console) {
  std::vector<Watched> watched = find_watched(model, options.watch);
  rt::World world(model, settings_for(options));
  if (!start(world, options, console)) return ExitStatus::Fault;
  return Run(world, std::move(watched), options, console).run();
}

}  // namespace oikos::sim
