// A step of the build: `oikos_embed OUTPUT [PATH FILE]...` defines runtime_files(), with each FILE's bytes at PATH.
#include <fstream>
#include <iostream>
#include <string>

#include "compiler/emit/literal.h"
#include "runtime/sim/data/file.h"

int main(int argc, char** argv) try {
  using oikos::emit::string_literal;
  std::ofstream output;
  output.exceptions(std::ios::failbit | std::ios::badbit);
  output.open(argv[1]);
  output << "#include \"compiler/emit/runtime_files.h\"\n\n"
            "std::span<const oikos::emit::EmbeddedFile> oikos::emit::runtime_files() {\n"
            "  static constexpr EmbeddedFile files[] = {\n";
  for (int i = 2; i + 1 < argc; i += 2) {
    const std::string bytes = oikos::sim::read_file(argv[i + 1]);
    output << "      {" << string_literal(argv[i]) << ", {" << string_literal(bytes) << ", " << bytes.size() << "}},\n";
  }
  output << "  };\n  return files;\n}\n";
  output.close();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
