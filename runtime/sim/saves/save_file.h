// A save on disk, read and checked.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "runtime/core/save_view.h"

namespace oikos::sim {

class SaveFile {
 public:
  /// Throws Failure if the file cannot be read, or is not a whole save.
  explicit SaveFile(const std::string& path);

  [[nodiscard]] const rt::saves::Save& save() const { return save_; }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(char* bytes) const;
  };

  std::unique_ptr<char, Unmap> bytes_{nullptr, {0}};
  rt::saves::Save save_;
};

}  // namespace oikos::sim
