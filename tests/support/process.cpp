#include "tests/support/process.h"

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "runtime/platform/cuda_driver.h"
#include "tests/support/backend.h"

namespace halation::test {

int in_child(const std::function<int()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    // An exception must not reach the parent's tests.
    [&]() noexcept { _exit(body()); }();
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

Resources resources_in_use() {
  const auto entries = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  // A thread that was joined is listed a little longer, so this waits for a steady count.
  int64_t threads = 0;
  for (int alike = 0; alike < 20; ++alike) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const int64_t now = entries("/proc/self/task");
    if (now != threads) alike = 0;
    threads = now;
  }
  size_t free = 0;
  size_t total = 0;
  if (on_gpu()) {
    detail::cuda::Function<>{"cuCtxSynchronize"}();
    detail::cuda::Function<size_t*, size_t*>{"cuMemGetInfo_v2"}(&free, &total);
  }
  const struct mallinfo2 heap = mallinfo2();
  return {static_cast<int64_t>(heap.uordblks + heap.hblkhd), threads, entries("/proc/self/fd"),
          static_cast<int64_t>(total - free)};
}

}  // namespace halation::test
