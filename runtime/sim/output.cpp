#include "runtime/sim/output.h"

#include <sys/ioctl.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "runtime/sim/data/message.h"

namespace oikos::sim {

std::optional<int> terminal_width(std::FILE* file) {
  constexpr int usual_width = 80;
  winsize size{};
  if (ioctl(fileno(file), TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col > 0 ? size.ws_col : usual_width;
}

Output::Output(std::FILE* standard, std::string path) : path_(std::move(path)), file_(standard) {
  if (path_.empty()) return;
  own_.reset(file_ = std::fopen(path_.c_str(), "wb"));
  check(file_ != nullptr);
}

void Output::write(std::string_view text) {
  check(std::fwrite(text.data(), 1, text.size(), file_) == text.size() && std::fflush(file_) == 0);
}

void Output::close() {
  if (own_) check(std::fclose(own_.release()) == 0);
}

void Output::check(bool done) const {
  if (done) return;
  const std::string reason = std::generic_category().message(errno);
  if (path_.empty()) throw Failure(ExitStatus::BadInput, {{"cannot write to standard output: " + reason}});
  throw Failure(ExitStatus::BadInput, {{"cannot write this file: " + reason, {{path_}}}});
}

}  // namespace oikos::sim
