#include "compiler/emit/build.h"

#include <catch2/catch.hpp>
#include <cstdlib>
#include <optional>
#include <utility>

#include "compiler/emit/process.h"
#include "compiler/emit/temporary_folder.h"
#include "compiler/ir/builder.h"
#include "runtime/sim/data/file.h"

namespace oikos::testing {
namespace {

using Catch::Contains;
namespace fs = std::filesystem;

/// Sets an environment variable for as long as it lives.
class Setting {
 public:
  Setting(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

/// `out half = tick / 2`
std::vector<emit::Source> half_model() {
  constexpr int half_cell = rt::reserved_cells + 2;
  ir::Builder b({"tick", "", false, {{ir::Scalar::Pointer}, {ir::Scalar::Int}, {ir::Scalar::Int}}, {}, {}, {}}, 2);
  const ir::Value tick = b.load({ir::Scalar::Int}, rt::Element::I64, b.parameter(0), b.integer(rt::tick_cell));
  const ir::Value half = b.compute(ir::Arithmetic::Divide, {b.compute(ir::Arithmetic::ToReal, {tick}), b.real(2)});
  b.store(rt::Element::F64, b.parameter(0), b.integer(half_cell), half);

  const char* const empty = "";
  const rt::Place place{"half.oik", "out half = tick / 2", 1, 5, 4};
  const rt::Table world{
      "World", nullptr, place, {}, rt::reserved_cells, rt::reserved_cells + 1, -1, {}, -1, -1, -1, -1, -1,
      -1,      -1,      -1,    -1};
  const rt::Column column{rt::world_table, half_cell, 1, rt::Element::F64, rt::Lifetime::Scratch, -1};
  const rt::Part part{"", {}, -1, rt::Kind::Real, false, -1, {0, 0}, {}, {}};
  const rt::Value value{"half",        nullptr,          nullptr,    place, rt::world_table,
                        rt::Role::Out, rt::Source::Flow, {&part, 1}, {}};
  const rt::Step step{rt::Action::Run, 0, rt::world_table, {}};
  rt::Descriptor model{};
  model.name = "half";
  model.cells = half_cell + 1;
  model.texts = {&empty, 1};
  model.tables = {&world, 1};
  model.columns = {&column, 1};
  model.values = {&value, 1};
  model.tick = {&step, 1};
  const ir::Module module{2, {}, {}, {std::move(b).finish()}};
  return emit::print_simulator({&module, 1}, model);
}

TEST_CASE("a simulator replaces the file at its path, runs, and leaves no other files") {
  emit::TemporaryFolder folder;
  const fs::path simulator = folder.write("-my $HOME; 'sim'", "old");
  const fs::path scratch = folder.path() / "scratch space";
  fs::create_directory(scratch);
  const Setting temporary("TMPDIR", scratch);
  emit::build_simulator(half_model(), simulator, GENERATE(false, true));
  CHECK(fs::is_empty(scratch));
  CHECK(emit::run_process({simulator, "--ticks", "3"}, folder.path() / "report"));
  CHECK(sim::read_file(folder.path() / "report") == "tick,half\n0,0\n1,0.5\n2,1\n");
}

TEST_CASE("a build that cannot finish says why, and keeps the old simulator") {
  emit::TemporaryFolder folder;
  const fs::path output = folder.write("sim", "old");
  SECTION("no compiler") {
    const Setting compiler("CXX", "no-such-compiler -O1");
    CHECK_THROWS_WITH(emit::build_simulator(half_model(), output, false),
                      Contains("cannot run the C++ compiler `no-such-compiler`: No such file"));
  }
  SECTION("the compiler fails") {
    CHECK_THROWS_WITH(emit::build_simulator({{""}, {"#error out of luck\n"}}, output, false),
                      Contains("failed") && Contains("out of luck"));
  }
  SECTION("no temporary folder") {
    const Setting temporary("TMPDIR", folder.path() / "missing");
    CHECK_THROWS_WITH(emit::build_simulator(half_model(), output, false), Contains("cannot write temporary files"));
  }
  SECTION("no folder for the output") {
    CHECK_THROWS_WITH(emit::build_simulator(half_model(), folder.path() / "missing/sim", false),
                      Contains("missing/sim`: No such file"));
  }
  SECTION("the output is a folder") {
    CHECK_THROWS_WITH(emit::build_simulator(half_model(), folder.path(), false), Contains("Is a directory"));
  }
  CHECK(sim::read_file(output) == "old");
}

}  // namespace
}  // namespace oikos::testing
