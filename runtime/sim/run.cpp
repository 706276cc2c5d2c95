#include "runtime/sim/run.h"

#include <algorithm>
#include <cinttypes>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <span>

#include "runtime/core/state_hash.h"
#include "runtime/core/world.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/fault_message.h"
#include "runtime/sim/history.h"
#include "runtime/sim/names.h"
#include "runtime/sim/paths.h"
#include "runtime/sim/profile.h"
#include "runtime/sim/progress.h"
#include "runtime/sim/question.h"
#include "runtime/sim/report.h"
#include "runtime/sim/saves/saves.h"
#include "runtime/sim/setup.h"

namespace oikos::sim {
namespace {

/// With --keep-going, a fault that comes back in every tick would bury all else.
constexpr int most_repeats = 10;

std::span<const rt::Script> find_scripts(const rt::Descriptor& model, const std::string& name) {
  if (name.empty()) return {};
  std::vector<std::string> names;
  for (const rt::Scenario& scenario : model.scenarios) {
    if (scenario.name == name) return {scenario.scripts.begin(), scenario.scripts.end()};
    names.emplace_back(scenario.name);
  }
  refuse_command("the model has no scenario " + quote(name), suggest(name, names));
}

std::vector<Question> find_questions(const rt::Descriptor& model, const Options& options) {
  if (!options.views.empty() && !options.watch.empty())
    refuse_command("`--view` and `--watch` cannot go together", "views are printed in place of the report");
  std::vector<Question> questions;
  questions.reserve(options.views.size());
  for (const std::string& text : options.views) questions.emplace_back(model, text);
  return questions;
}

/// Whether the run can go on. Throws Failure if the world is refused.
bool start(rt::World& world, const Setup& setup, const Options& options, const Console& console) {
  const std::optional<rt::Refusal> refusal = world.start(setup.input());
  if (const std::optional<rt::Fault>& first = world.faults().first; first && !first->error) {
    console.show(first_fault_message(world, setup.when()));
    if (!options.keep_going) return false;
  }
  if (refusal) throw setup.explain(world, *refusal);
  return true;
}

std::int64_t end_tick(const rt::World& world, std::int64_t ticks) {
  const std::int64_t most = std::numeric_limits<std::int64_t>::max() - world.tick();
  if (ticks > most) refuse_command("`--ticks` can be at most " + std::to_string(most) + " after this save");
  return world.tick() + ticks;
}

std::unique_ptr<Report> make_report(const Selection& selection, Output& output) {
  const std::optional<int> width = terminal_width(output.file());
  return width ? table_report(selection, output, *width) : csv_report(selection, output);
}

/// The ticks of a world that has started.
class Run {
 public:
  Run(rt::World& world, std::vector<Watched> watched, std::span<const rt::Script> scripts,
      std::span<const Question> questions, const Options& options, const Console& console)
      : world_(world),
        options_(options),
        console_(console),
        first_tick_(world.tick()),
        end_tick_(end_tick(world, options.ticks)),
        scripts_(std::ranges::lower_bound(scripts, first_tick_, {}, &rt::Script::tick), scripts.end()),
        questions_(questions),
        selection_(world, std::move(watched)),
        history_(world, options),
        output_(console.out, options.out),
        report_(questions.empty() ? make_report(selection_, output_) : nullptr),
        progress_(console.err, options.ticks),
        faults_(world.faults().count) {}

  ExitStatus run() {
    world_.timings().on = options_.profile;
    const rt::Clock::time_point began = rt::Clock::now();
    while (!ending_ && world_.tick() < end_tick_) {
      if (!scripts_.empty() && scripts_.front().tick == world_.tick()) {
        run_script();
      } else {
        run_ticks();
      }
      history_.write_events();
    }
    const rt::Clock::duration spent = rt::Clock::now() - began;
    progress_.clear();
    report_ ? report_->finish() : show_views();
    output_.close();
    history_.finish(console_);
    if (options_.profile) {
      std::fputs(profile_text(world_, world_.timings(), world_.tick() - first_tick_, spent).c_str(), console_.err);
      std::fputs(view_profile_text(view_times_).c_str(), console_.err);
    }
    if (ending_) console_.show(ending_->message);
    if (!ending_ && faults_ > 1) show_total();
    if (options_.hash) std::fprintf(console_.err, "hash: %016" PRIx64 "\n", rt::state_hash(world_));
    if (ending_) return ending_->status;
    if (!options_.save.empty()) save_world(world_, options_.save);
    return faults_ > 0 ? ExitStatus::Fault : ExitStatus::Fine;
  }

 private:
  /// What cut the run short.
  struct Ending {
    ExitStatus status;
    Message message;
  };

  void run_script() {
    const std::optional<rt::ScriptFailure> failure = world_.run_script(scripts_.front());
    scripts_ = scripts_.subspan(1);
    if (!failure) return take_faults();
    ending_ = {ExitStatus::BadInput, failure_message(world_, *failure)};
    ending_->message.text.insert(0, "scenario " + quote(options_.scenario) + " failed: ");
  }

  /// Runs one tick, or more if nothing is to be done between them. A tick that ends the run is not reported, since its
  /// fault has made up some of its values.
  void run_ticks() {
    const std::int64_t tick = world_.tick();
    const std::int64_t done = tick - first_tick_;
    if (done == progress_.due()) progress_.update(done);
    std::int64_t most = history_.has_events() ? 1 : progress_.due() - done;
    if (!scripts_.empty()) most = std::min(most, scripts_.front().tick - tick);

    const std::int64_t unreported = ticks_to_next_row(tick);
    if (unreported == 0) record_before_tick();
    world_.run(std::clamp<std::int64_t>(unreported, 1, most));
    if (unreported == 0 && (options_.keep_going || world_.faults().count == 0)) {
      selection_.record(rt::Source::Flow);
      report_->add(tick);
    }
    take_faults();
  }

  /// With --keep-going, a view that has a fault is null.
  void show_views() {
    if (ending_) return;
    std::vector<std::vector<rt::Argument>> arguments;
    try {
      for (const Question& question : questions_) arguments.push_back(question.arguments(world_));
    } catch (const Failure& failure) {
      ending_ = {failure.status, failure.messages.front()};
    }
    for (std::size_t i = 0; i < questions_.size() && !ending_; ++i) {
      const rt::Clock::time_point began = rt::Clock::now();
      const rt::Answer answer = world_.ask(questions_[i].view(), arguments[i]);
      const rt::Clock::duration spent = rt::Clock::now() - began;
      view_times_[questions_[i].view().name].push_back(spent);
      take_faults("the view " + quote(questions_[i].text()) + " failed: ");
      if (ending_) return;
      output_.write(answer.status == rt::Answer::Status::Ok ? answer.json : "null");
      output_.write("\n");
    }
  }

  void take_faults(std::string_view lead = {}) {
    const rt::Faults& faults = world_.faults();
    if (faults.count == 0) return;
    faults_ += faults.count;
    if (options_.keep_going && repeats_[faults.first->site]++ >= most_repeats) return;
    Message message = first_fault_message(world_, When::Tick);
    message.text.insert(0, lead);
    if (options_.keep_going) return show(message);
    ending_ = {ExitStatus::Fault, message};
  }

  /// --last adds the last tick to those of --every, or else stands alone.
  [[nodiscard]] std::int64_t ticks_to_next_row(std::int64_t tick) const {
    if (!report_) return end_tick_ - tick;
    const std::int64_t to_last = end_tick_ - 1 - tick;
    if (options_.every == 1) return options_.last ? to_last : 0;
    const std::int64_t to_multiple = (options_.every - tick % options_.every) % options_.every;
    return options_.last ? std::min(to_multiple, to_last) : to_multiple;
  }

  void record_before_tick() {
    world_.settle();
    selection_.find_rows();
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
    if (report_) report_->flush();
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
  std::int64_t first_tick_, end_tick_;
  std::span<const rt::Script> scripts_;  ///< Those yet to run.
  std::span<const Question> questions_;
  Selection selection_;
  History history_;  ///< These two open their files only when nothing else can refuse the run.
  Output output_;
  std::unique_ptr<Report> report_;  ///< Null if views take its place.
  Progress progress_;
  std::int64_t faults_;
  std::map<std::int32_t, std::int64_t> repeats_;  ///< By site.
  std::set<std::int32_t> warned_;
  ViewTimes view_times_;
  std::optional<Ending> ending_;
};

}  // namespace

ExitStatus run(const rt::Descriptor& model, const Options& options, const Console& console) {
  std::vector<Watched> watched = find_watched(model, options.watch);
  const std::span<const rt::Script> scripts = find_scripts(model, options.scenario);
  const std::vector<Question> questions = find_questions(model, options);
  refuse_shared_paths(options);
  if (!options.save.empty()) check_writable(options.save);

  auto setup = std::make_unique<const Setup>(model, options);
  rt::World world(model, setup->settings());
  if (!start(world, *setup, options, console)) return ExitStatus::Fault;
  setup.reset();  // Its input can be as large as the world.
  for (const Question& question : questions) question.check_rows(world);
  return Run(world, std::move(watched), scripts, questions, options, console).run();
}

}  // namespace oikos::sim
