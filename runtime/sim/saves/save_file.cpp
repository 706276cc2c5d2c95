// The part of saves.h that writes files, and save_file.h.
#include "runtime/sim/saves/save_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "runtime/core/save.h"
#include "runtime/sim/saves/saves.h"

namespace oikos::sim {
namespace {

namespace fs = std::filesystem;

/// An open file, or -1.
struct Handle {
  int number = -1;

  explicit Handle(int number = -1) : number(number) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (number >= 0) close(number);
  }
};

/// Something done to a file, which may go wrong.
struct Task {
  std::string verb, path;

  [[noreturn]] void refuse(const std::string& reason) const {
    throw Failure(ExitStatus::BadInput, {{"cannot " + verb + " this save: " + reason, {{path}}}});
  }

  void check(bool done) const {
    if (!done) refuse(std::generic_category().message(errno));
  }

  void check_regular(const struct stat& status) const {
    if (!S_ISREG(status.st_mode)) refuse(S_ISDIR(status.st_mode) ? "it is a folder" : "it is not an ordinary file");
  }
};

/// A new file beside the one that it will replace. It is removed unless it does.
class Replacement {
 public:
  explicit Replacement(const std::string& path) : task_{"write", path}, target_(path) {
    if (path.empty()) task_.refuse("its name is empty");
    has_old_ = stat(path.c_str(), &old_) == 0;
    task_.check(has_old_ ? access(path.c_str(), W_OK) == 0 : errno == ENOENT);
    if (has_old_) task_.check_regular(old_);
    // A link's target need not exist yet. `stat` has refused a loop of links.
    for (std::error_code no_link; !no_link;) {
      const fs::path next = fs::read_symlink(target_, no_link);
      if (!no_link) target_ = target_.parent_path() / next;
    }
    for (int attempt = 0; file_.number < 0; ++attempt) {
      temporary_ = target_.parent_path() / (".oikos-save-" + std::to_string(getpid()) + '-' + std::to_string(attempt));
      file_.number = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, has_old_ ? 0600 : 0666);
      task_.check(file_.number >= 0 || errno == EEXIST);
    }
  }

  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    if (!temporary_.empty()) unlink(temporary_.c_str());
  }

  void replace_with(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t written = write(file_.number, bytes.data(), bytes.size());
      task_.check(written >= 0 || errno == EINTR);
      if (written > 0) bytes.remove_prefix(written);
    }
    // Some file systems have no permissions to keep, and some cannot sync a folder. The save is whole without either.
    if (has_old_) fchmod(file_.number, old_.st_mode & 0777);
    task_.check(fsync(file_.number) == 0);
    task_.check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
    temporary_.clear();
    fsync(Handle(open((target_.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC)).number);
  }

 private:
  Task task_;
  fs::path target_, temporary_;
  bool has_old_ = false;
  struct stat old_{};
  Handle file_;
};

}  // namespace

void check_writable(const std::string& path) { const Replacement trial(path); }

void save_world(rt::World& world, const std::string& path) {
  const std::string bytes = rt::saves::write(world);
  Replacement(path).replace_with(bytes);
}

// Mapped, so that a save is never copied, and a large file of another kind is refused by its first page.
SaveFile::SaveFile(const std::string& path) {
  const Task task{"read", path};
  const Handle file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  task.check(file.number >= 0 && fstat(file.number, &status) == 0);
  task.check_regular(status);
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size > 0) {
    void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number, 0);
    task.check(bytes != MAP_FAILED);
    bytes_ = {static_cast<char*>(bytes), {size}};
  }

  auto result = rt::saves::read({bytes_.get(), size});
  if (const auto* bad = std::get_if<rt::saves::BadSave>(&result)) {
    throw Failure(ExitStatus::BadInput, {{bad->message, {{path}}}});
  }
  save_ = std::get<rt::saves::Save>(std::move(result));
}

void SaveFile::Unmap::operator()(char* bytes) const { munmap(bytes, size); }

}  // namespace oikos::sim
