// Places in files, errors as text and JSON, and `use`.
#include <catch2/catch.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "lang/parse/limits.h"
#include "tests/unit/lang/parsed.h"

namespace oikos::testing {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::Contains;

class Folder {
 public:
  Folder() {
    std::string pattern = fs::temp_directory_path() / "oikos-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    path_ = pattern;
  }
  ~Folder() { fs::remove_all(path_); }

  fs::path write(const std::string& name, const std::string& text) {
    fs::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name) << text;
    return path_ / name;
  }

  Parsed load(const std::string& text) { return Parsed(text, write("main.oik", text)); }

 private:
  fs::path path_;
};

TEST_CASE("positions count characters, whatever the line ends") {
  Sources sources;
  const std::string text = "\xEF\xBB\xBFone\r\né€ two\rthree\n";
  const std::uint32_t file = sources.add("m.oik", text);
  const auto describe = [&](const std::string& part) {
    const auto begin = static_cast<std::uint32_t>(text.rfind(part));
    const Position at = sources.position({file, begin, static_cast<std::uint32_t>(begin + part.size())});
    return std::tuple(at.line, at.column, at.length, std::string(at.line_text));
  };
  CHECK(describe("one") == std::tuple(1, 1, 3, "one"));
  CHECK(describe("€ t") == std::tuple(2, 2, 3, "é€ two"));
  CHECK(describe("two\rthree") == std::tuple(2, 4, 3, "é€ two"));
  CHECK(describe("ree") == std::tuple(3, 3, 3, "three"));
  CHECK(describe("") == std::tuple(4, 1, 0, ""));
}

TEST_CASE("an excerpt does not copy a huge line") {
  Sources sources;
  const std::uint32_t file = sources.add("m.oik", std::string(50'000, 'a'));
  CHECK(excerpt(sources, {file, 5, 6}).line_text.size() == 10'000);
  CHECK(excerpt(sources, {file, 40'000, 40'001}).line_text.empty());
  CHECK(excerpt(sources, {file, 40'000, 40'001}).column == 40'001);
}

TEST_CASE("errors are rendered in source order, each once") {
  Sources sources;
  const std::uint32_t file = sources.add("m.oik", "in a\nin a\n");
  const Diagnostic twice = Diagnostic{Code::Duplicate, {file, 8, 9}, "\"a\" again"}
                               .here("second")
                               .label({file, 3, 4}, "first")
                               .hint("rename");
  const Diagnostic early{Code::Misplaced, {file, 0, 2}, "not here"};

  CHECK(render_text({twice, early, twice}, sources, false) ==
        "m.oik:1:1: error: not here [misplaced]\n"
        "   1 | in a\n"
        "     | ^^\n"
        "m.oik:2:4: error: \"a\" again [duplicate]\n"
        "   2 | in a\n"
        "     |    ^ second\n"
        "   1 | in a\n"
        "     |    - first\n"
        "  hint: rename\n");

  std::string json = render_json({twice, twice}, sources);
  std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
  CHECK(json == R"([{"severity":"error","code":"duplicate","message":"\"a\"again","file":"m.oik","line":2,"column":4,)"
                R"("length":1,"label":"second","related":[{"file":"m.oik","line":1,"column":4,"length":1,)"
                R"("label":"first"}],"hint":"rename"}])");
  CHECK(render_json({}, sources) == "[]\n");
}

TEST_CASE("a used file is found from the file that names it, and read once") {
  Folder folder;
  folder.write("lib/a.oik", R"(in a; use "b.oik"; use "../main.oik")");
  folder.write("lib/b.oik", R"(in b; use "./a.oik")");
  const Parsed parsed = folder.load(R"(use "lib/a.oik"; use "lib/../lib/a.oik"; in main)");
  CHECK(parsed.errors().empty());
  CHECK(parsed.printed() ==
        "use \"lib/a.oik\"\n"
        "in a\nuse \"b.oik\"\n"
        "in b\nuse \"./a.oik\"\n"
        "use \"../main.oik\"\n"
        "use \"lib/../lib/a.oik\"\nin main\n");
}

TEST_CASE("a file that cannot be used is named at its `use`") {
  Folder folder;
  fs::resize_file(folder.write("lib/huge.oik", ""), parse::most_file_bytes + 1);
  const Parsed parsed = folder.load("use \"absent.oik\"\nuse \"lib\"\nuse \"lib/huge.oik\"\nuse std.maths");
  CHECK(parsed.errors() == "1:5 missing-file, 2:5 missing-file, 3:5 limit, 4:9 missing-file");
  CHECK_THAT(parsed.report(), Contains("did you mean `math`?"));
  CHECK(parsed.program.incomplete);
}

TEST_CASE("a standard module is built in, and read once") {
  const Parsed parsed("use std.math; use std.math");
  CHECK(parsed.errors().empty());
  CHECK(parsed.statement<ast::FnDecl>(1).name.text == "lerp");
  CHECK(parsed.program.statements.back().span.file == 0);
  CHECK(parsed.sources.file(1).standard);
}

}  // namespace
}  // namespace oikos::testing
