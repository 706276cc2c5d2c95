// Runs the realm, and keeps what it writes.
#pragma once

#include <unistd.h>

#include <catch2/catch.hpp>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>

#include "runtime/sim/run.h"
#include "tests/unit/runtime/core/realm.h"

namespace oikos::sim {

/// A stream into memory.
class Capture {
 public:
  Capture() = default;
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    std::fclose(file_);
    std::free(bytes_);
  }

  [[nodiscard]] std::FILE* file() const { return file_; }

  [[nodiscard]] std::string text() const {
    std::fflush(file_);
    return {bytes_, size_};
  }

 private:
  char* bytes_ = nullptr;
  std::size_t size_ = 0;
  std::FILE* file_ = open_memstream(&bytes_, &size_);
};

struct Outcome {
  int status;
  std::string out, err;
};

inline Outcome capture(const std::function<ExitStatus(const Console&)>& command) {
  const Capture out;
  const Capture err;
  const Console console{out.file(), err.file()};
  ExitStatus status{};
  try {
    status = command(console);
  } catch (const Failure& failure) {
    for (const Message& message : failure.messages) console.show(message);
    status = failure.status;
  }
  return {static_cast<int>(status), out.text(), err.text()};
}

inline void check_refused(const Outcome& outcome, int status, const std::string& text) {
  CHECK(outcome.status == status);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, Catch::Contains(text));
}

struct ScratchFile {
  explicit ScratchFile(std::string_view text, const std::string& ending = ".csv")
      : path(std::filesystem::temp_directory_path() / ("oikos-run-" + std::to_string(getpid()) + ending)) {
    std::ofstream(path) << text;
  }
  ~ScratchFile() { std::filesystem::remove(path); }

  std::string path;
};

/// The realm, with its own data.
struct Simulator : rt::realm::Realm {
  Simulator() { set_nations("name,wealth\n\"Rome, Upper\",4\nGaul,0\n"); }

  Outcome operator()(const Options& options) {
    return capture([&](const Console& console) { return sim::run(descriptor(), options, console); });
  }
};

}  // namespace oikos::sim
