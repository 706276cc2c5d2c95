#include "compiler/driver/stack.h"

#include <pthread.h>

#include <future>
#include <system_error>

namespace oikos {
namespace {

/// The height of expressions is limited so that this is enough.
constexpr std::size_t stack_bytes = std::size_t{512} << 20U;

}  // namespace

void on_large_stack(const std::function<void()>& work) {
  using Task = std::packaged_task<void()>;
  Task task(work);
  const auto run = [](void* data) -> void* {
    (*static_cast<Task*>(data))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run, &task);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start the compiler");
  pthread_join(thread, nullptr);
  task.get_future().get();
}

}  // namespace oikos
