// The part of saves.h that loads a world.
#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "runtime/core/save_fit.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/names.h"
#include "runtime/sim/saves/gaps.h"
#include "runtime/sim/saves/save_file.h"
#include "runtime/sim/saves/saves.h"

namespace oikos::sim {
namespace {

void check_drops(const rt::saves::Save& save, std::span<const std::string> drops) {
  if (drops.empty()) return;
  const std::vector<std::string> all = rt::saves::droppable_names(save);
  const std::set<std::string> unique(all.begin(), all.end());
  const std::vector<std::string> names(unique.begin(), unique.end());
  for (const std::string& drop : drops) {
    if (std::ranges::any_of(names, [&](const std::string& name) { return is_within(name, drop); })) continue;
    refuse_command("the save has no " + quote(drop) + " to drop", suggest(drop, names));
  }
}

/// As a shell would have it. A key from a file may hold any character.
std::string drop_flag(std::string_view name) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
  if (name.find_first_not_of(plain) == std::string_view::npos) return "--drop " + std::string(name);
  std::string flag = "--drop '";
  for (const char byte : name) flag += byte == '\'' ? "'\\''" : std::string(1, byte);
  return flag + '\'';
}

void check_losses(const std::vector<rt::saves::Loss>& losses, const std::string& path,
                  std::span<const std::string> drops) {
  std::set<std::string_view> listed;
  std::string text = "loading this save would lose data:";
  std::string flags;
  bool is_ambiguous = false;
  for (const rt::saves::Loss& loss : losses) {
    if (std::ranges::any_of(drops, [&](const std::string& drop) { return loss.is_allowed_by(drop); })) continue;
    if (!listed.insert(loss.drop).second) continue;
    text += '\n' + printable(loss.message);
    flags += (flags.empty() ? "" : " ") + drop_flag(loss.drop);
    is_ambiguous = is_ambiguous || loss.is_ambiguous;
  }
  if (listed.empty()) return;
  const std::string keep = is_ambiguous ? "to keep what `was` makes ambiguous, rename it to a name that the save lacks"
                                        : "to keep what was only renamed, write `was` and its old name after the new; "
                                          "an instance or a port needs its old name back";
  throw Failure(ExitStatus::BadInput, {{text, {{path}}, "to discard it, add `" + printable(flags) + "`\n" + keep}});
}

}  // namespace

Loaded load_world(const rt::Descriptor& model, const std::string& path, std::span<const std::string> drops) {
  const SaveFile file(path);
  check_drops(file.save(), drops);
  rt::saves::Fit fit = rt::saves::fit(model, file.save());
  check_losses(fit.losses, path, drops);

  std::vector<Message> missing;
  for (rt::TableInput& table : fit.input) {
    if (table.table == rt::world_table) continue;  // The command line may yet set its params.
    fill_gaps(model, fit.input, table);
    std::ranges::move(explain_gaps(model, table), std::back_inserter(missing));
  }
  if (!missing.empty()) throw Failure(ExitStatus::BadInput, std::move(missing));
  return {std::move(fit.input), file.save().tick, file.save().seed};
}

}  // namespace oikos::sim
