#include <sys/resource.h>
#include <sys/stat.h>

#include <catch2/catch.hpp>
#include <csignal>

#include "runtime/sim/data/file.h"
#include "tests/unit/runtime/saves/fixture.h"

namespace oikos::sim::fixture {
namespace {

namespace fs = std::filesystem;
using Catch::StartsWith;

struct Saver {
  Model model{{{}, {}, {{"gold"}}}};
  rt::World world{model.descriptor(), {.seed = -5, .tick = 9}};
  Folder folder;

  Saver() { model.start(world, model.input({{"gold", "3"}})); }

  std::string save(const std::string& path) {
    return failure_of([&] { save_world(world, path); });
  }

  [[nodiscard]] std::string load(const std::string& path) const {
    return failure_of([&] { return load_world(model.descriptor(), path, {}); });
  }
};

TEST_CASE_METHOD(Saver, "a save replaces a file, keeps its permissions and leaves nothing else") {
  const std::string path = folder.put("a.save", "old");
  fs::permissions(path, fs::perms{0640});
  check_writable(path);
  check_writable(folder / "new.save");
  CHECK(read_file(path) == "old");
  save_world(world, path);
  CHECK(folder.files() == 1);
  CHECK(fs::status(path).permissions() == fs::perms{0640});
  const Loaded loaded = load_world(model.descriptor(), path, {});
  CHECK(model.show(loaded.input) == Content{{"gold", "3"}});
  CHECK(loaded.tick == 9);
  CHECK(loaded.seed == -5);
}

TEST_CASE_METHOD(Saver, "a save goes through links, also to a file that is not there yet") {
  fs::create_directory(folder / "slots");
  fs::create_symlink("1.save", folder / "slots/latest");
  fs::create_symlink("slots/latest", folder / "link");
  for (int round = 0; round < 2; ++round) save_world(world, folder / "link");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(fs::is_symlink(folder / "slots/latest"));
  CHECK(load(folder / "slots/1.save") == "no failure");
}

TEST_CASE_METHOD(Saver, "a write that runs out of room leaves the old file and no other") {
  const std::string path = folder.put("a.save", "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{10, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string failure = save(path);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK(failure == "1 cannot write this save: File too large");
  CHECK(read_file(path) == "old");
  CHECK(folder.files() == 1);
}

TEST_CASE_METHOD(Saver, "what is no ordinary file is neither written nor read") {
  fs::create_symlink("loop", folder / "loop");
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  for (const std::string& path : {folder / "loop", folder / "pipe", folder / "", folder / "no/a.save", std::string()}) {
    CAPTURE(path);
    CHECK_THAT(failure_of([&] { check_writable(path); }), StartsWith("1 cannot write this save: "));
    CHECK_THAT(save(path), StartsWith("1 cannot write this save: "));
    CHECK_THAT(load(path), StartsWith("1 cannot read this save: "));
  }
  CHECK(folder.files() == 2);
  CHECK(load(folder.put("empty", "")) == "1 this is not an Oikos save: it is empty");
}

/// With the folder's name left out.
std::string diff(const std::string& a, const std::string& b) {
  const Folder folder;
  std::FILE* out = std::fopen((folder / "out").c_str(), "w");
  CHECK(diff_saves(folder.put("a", a), folder.put("b", b), {out}) == ExitStatus::Fine);
  std::fclose(out);
  std::string text = read_file(folder / "out");
  const std::string prefix = folder / "";
  while (text.find(prefix) != std::string::npos) text.erase(text.find(prefix), prefix.size());
  return text;
}

TEST_CASE("a diff names rows by key, and follows links by id") {
  const Model model({{"Good wheat iron"},
                     {"Pop"},
                     {{.name = "Pop:name", .kind = Kind::Text, .key = true},
                      {.name = "Pop:boss", .kind = Kind::Row, .target = "Pop", .optional = true},
                      {"Pop:stock", Kind::Real, "", {"Good"}},
                      {.name = "post~", .kind = Kind::Text, .delay = 2}}});
  const std::string a = model.save({{"Pop", "0 1 2 3"},
                                    {"Pop.name", "Ada Bob Cy"},
                                    {"Pop.boss", "none 2 1"},
                                    {"Pop.stock.wheat", "1 2 0"},
                                    {"Pop.stock.iron", "4 5 6"},
                                    {"post~@0", "x"},
                                    {"post~@1", "y"},
                                    {"post~@2", "x"}},
                                   4, 1);
  const std::string b = model.save({{"Pop", "1 2 3 4"},
                                    {"Pop.name", "Bob Cy Di"},
                                    {"Pop.boss", "1 none 0"},
                                    {"Pop.stock.wheat", "2 -0 9"},
                                    {"Pop.stock.iron", "5.5 6 9"},
                                    {"post~@0", "\x1B"},
                                    {"post~@1", "y"},
                                    {"post~@2", "x"}},
                                   5, 2);
  CHECK(diff(a, a) == "the saves hold the same world\n");
  CHECK(diff(a, b) ==
        "tick: 4 -> 5\n"
        "seed: 1 -> 2\n"
        "post~@0: \"x\" -> \"\\x1B\"\n"
        "Pop next id: 3 -> 4\n"
        "Pop[Ada]: only in a\n"
        "Pop[Di]: only in b\n"
        "Pop[Cy].boss: Pop[Bob] -> none\n"
        "Pop[Bob].stock.iron: 5 -> 5.5\n"
        "Pop[Cy].stock.wheat: 0 -> -0\n");
}

TEST_CASE("a diff spans models, and summarises") {
  const Model before({{"Good wheat iron"},
                      {"Pop"},
                      {{"Pop:old", Kind::Bool}, {"gold", Kind::Int}, {"x"}, {"likes", Kind::Enum, "Good"}}});
  const Model after(
      {{"Good coal wheat iron"}, {"Pop", "Town"}, {{"Pop:old", Kind::Bool}, {"gold"}, {"likes", Kind::Enum, "Good"}}});
  CHECK(diff(before.save({{"Pop", "0 1 2 3 4 5 6 7 8 9 10 11 12 20"},
                          {"Pop.old", "0 0 0 0 0 0 0 0 0 0 0 0 0"},
                          {"gold", "1"},
                          {"x", "1"},
                          {"likes", "iron"}}),
             after.save({{"Pop", "0 1 2 3 4 5 6 20"},
                         {"Town", "0"},
                         {"Pop.old", "1 1 1 1 1 1 1"},
                         {"gold", "1"},
                         {"likes", "iron"}})) ==
        "gold: type int -> real\n"
        "x: only in a\n"
        "Pop rows: 13 -> 7\n"
        "Pop[7]: only in a\nPop[8]: only in a\nPop[9]: only in a\nPop[10]: only in a\nPop[11]: only in a\n"
        "Pop: and 1 more only in a\n"
        "Pop[0].old: false -> true\nPop[1].old: false -> true\nPop[2].old: false -> true\n"
        "Pop[3].old: false -> true\nPop[4].old: false -> true\n"
        "Pop.old: and 2 more that differ\n"
        "Town: only in b\n");
}

}  // namespace
}  // namespace oikos::sim::fixture
