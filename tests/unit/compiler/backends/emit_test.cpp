#include "compiler/emit/emit.h"

#include <dlfcn.h>

#include <array>
#include <catch2/catch.hpp>
#include <memory>
#include <numeric>

#include "compiler/emit/process.h"
#include "compiler/emit/runtime_files.h"
#include "compiler/emit/temporary_folder.h"
#include "compiler/jit/jit.h"
#include "runtime/sim/data/file.h"
#include "tests/unit/compiler/backends/random_module.h"
#include "tests/unit/compiler/backends/trial.h"

namespace oikos::testing {
namespace {

using Command = std::vector<std::string>;

/// Emitted C++, compiled as a host would, with no flag that concerns arithmetic.
class Library {
 public:
  Library(const std::string& cpp, Command command) {
    for (const emit::EmbeddedFile& file : emit::runtime_files()) {
      if (file.path.ends_with(".h")) folder_.write(file.path, file.bytes);
    }
    const std::string output = folder_.path() / "model.so";
    command.insert(command.end(), {"-std=gnu++20", "-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-I",
                                   folder_.path(), "-o", output, folder_.write("model.cpp", cpp)});
    if (emit::run_process(command, folder_.path() / "log")) handle_.reset(dlopen(output.c_str(), RTLD_NOW));
  }

  [[nodiscard]] std::string log() const { return sim::read_file(folder_.path() / "log").substr(0, 4000); }

  [[nodiscard]] const rt::Descriptor& model() const {
    INFO(log());
    REQUIRE(handle_ != nullptr);
    return *static_cast<const rt::Descriptor*>(dlsym(handle_.get(), std::string(emit::descriptor_symbol).c_str()));
  }

 private:
  emit::TemporaryFolder folder_;
  std::unique_ptr<void, int (*)(void*)> handle_{nullptr, dlclose};
};

template <class T, std::size_t size>
rt::List<T> list(const std::array<T, size>& items) {
  return {items.data(), static_cast<std::int32_t>(size)};
}

TEST_CASE("emitted C++ agrees with the reference") {
  const auto [width, flag] = GENERATE(table<int, std::string>(
      {{1, "-march=native"}, {2, "-O2"}, {4, "-march=native"}, {8, "-march=native"}, {4, "-DOIKOS_PLAIN_LANES"}}));
  const ir::Module module = random_module(width, width + flag.size());
  const Trial trial(module);
  for (const char* compiler : {"g++", "clang++-19"}) {
    CAPTURE(width, flag, compiler);
    Command command{compiler, flag};
    if (width == 4 && jit::host_width() == 8) command.emplace_back("-mno-avx512f");
    const Library library(emit::print_cpp(module, {}), command);
    const rt::List<rt::Kernel> kernels = library.model().kernels;
    CHECK_THAT(trial.difference({kernels.begin(), kernels.end()}), Catch::Equals(""));
  }
}

TEST_CASE("emitted C++ refuses fast-math") {
  const Library library(emit::print_cpp({}, {}),
                        {"g++", "-fsyntax-only", GENERATE("-ffast-math", "-freciprocal-math")});
  CHECK_THAT(library.log(), Catch::Contains("needs exact IEEE arithmetic"));
}

TEST_CASE("a descriptor comes through whole, whatever its texts hold") {
  const char* text =
      "\"\\\n#error */ ?\?/\r\x01"
      "7 {} \xe2\x80\xae C\xc3\xb4te \xff R\"(\\";
  std::string bytes(512, '\0');
  std::iota(bytes.begin(), bytes.end(), '\0');
  const rt::Place place{"a.oik", text, 1, 2, 3};
  const std::array texts{"", text};
  const std::array enums{rt::Enum{"Good", list(texts), {&texts[1], 1}}, rt::Enum{"Empty", {}, {}}};
  const std::array tables{
      rt::Table{"World", nullptr, place, {}, 1, 2, 3, {}, 5, 6, 7, 8, 9, 10, 11, 12, 13},
      rt::Table{"Empty", "Old", place, {"empty.csv", "", 0}, 0, 0, 0, {}, 0, 0, 0, 0, -1, -1, -1, -1, -1},
      rt::Table{text, text, place, {text, bytes.data(), 512}, 8, 7, 6, {}, 4, 3, 2, 1, 0, 0, 0, 0, 0}};
  const std::array columns{rt::Column{1, 2, 3, rt::Element::F64, rt::Lifetime::Start, 4}};
  const std::array groups{rt::Group{1, 2, 3, 4, 5, 6}};
  const std::array links{rt::Link{1, -1, rt::OnRemoval::Cascade}};
  const std::array path{0, 1};
  const std::array parts{rt::Part{".grain", list(path), 6, rt::Kind::Row, true, 1, {2, 3}, {4, 5}, {}}};
  const std::array uses{7, 8};
  const std::array values{
      rt::Value{"int", "long", nullptr, place, 1, rt::Role::Out, rt::Source::Watch, list(parts), list(uses)}};
  const std::array pieces{rt::MessagePiece{text, -1}};
  const std::array sites{rt::Site{place, rt::Severity::Error, list(pieces), "hint"}};
  const std::array guards{rt::Guard{1, 2, 3}};
  const std::array costs{rt::Cost{3, 4}};
  const std::array steps{rt::Step{rt::Action::Index, 1, 2, list(costs)}, rt::Step{rt::Action::Swap, 3, 4, {}}};
  const std::array rules{rt::Rule{1, 2}};
  const std::array transfers{rt::Transfer{1, 2, 3, rt::Kind::Int}};
  const std::array scripts{rt::Script{text, place, 1LL << 40, 5}, rt::Script{"second", place, 0, 6}};
  const std::array scenarios{rt::Scenario{"war", {scripts.data(), 1}}};
  const rt::Descriptor given{.name = text,
                             .cells = 9,
                             .texts = list(texts),
                             .enums = list(enums),
                             .tables = list(tables),
                             .columns = list(columns),
                             .groups = list(groups),
                             .links = list(links),
                             .values = list(values),
                             .sites = list(sites),
                             .guards = list(guards),
                             .kernels = {},
                             .start = {steps.data(), 1},
                             .prime = {},
                             .tick = list(steps),
                             .invariants = {&steps[1], 1},
                             .rules = list(rules),
                             .watch = {},
                             .exchanges = {&texts[1], 1},
                             .transfers = list(transfers),
                             .scenarios = list(scenarios),
                             .tests = list(scripts)};
  const ir::Module module{1, {}, {}, {{"main", text, true, {}, {}, {}, {{}}}}};

  const std::string cpp = emit::print_cpp(module, given);
  const Library library(cpp, {GENERATE("g++", "clang++-19"), "-trigraphs"});
  const rt::Descriptor& model = library.model();
  CHECK(emit::print_cpp(module, model) == cpp);
  CHECK(model.kernels.count == 1);
  CHECK(std::string(model.name) == text);
  CHECK(std::string(model.enums[0].keys[1]) == text);
  CHECK(std::string(model.sites[0].place.line_text) == text);
  CHECK(std::string(model.tables[2].data.bytes, model.tables[2].data.size) == bytes);
  CHECK(model.tables[0].data.bytes == nullptr);
  CHECK(model.tables[1].data.bytes != nullptr);
  CHECK(model.values[0].header == nullptr);
  CHECK(model.values[0].source == rt::Source::Watch);
  CHECK(model.values[0].parts[0].present.key == 5);
  CHECK(std::string(model.values[0].was) == "long");
  CHECK(model.values[0].parts[0].path[1] == 1);
  CHECK(model.tables[0].live == 13);
  CHECK(model.links[0].on_removal == rt::OnRemoval::Cascade);
  CHECK(model.tick[0].costs[0].operations == 4);
  CHECK(model.invariants[0].action == rt::Action::Swap);
  CHECK(model.rules[0].kernel == 2);
  CHECK(std::string(model.exchanges[0]) == text);
  CHECK(model.transfers[0].to == 3);
  CHECK(model.scenarios[0].scripts[0].tick == 1LL << 40);
  CHECK(model.tests[1].kernel == 6);
  CHECK(std::vector{model.start.count, model.tick.count, model.watch.count} == std::vector{1, 2, 0});
}

}  // namespace
}  // namespace oikos::testing
