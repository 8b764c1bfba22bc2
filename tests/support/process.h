// What the tests ask of the process that they run in.
#pragma once

#include <cstdint>
#include <functional>

namespace halation::test {

// The exit status of `body` in a child process, which dies if it hangs. It is -1 after a signal.
int in_child(const std::function<int()>& body);

struct Resources {
  int64_t heap_bytes, threads, open_files;
  int64_t gpu_bytes;  // 0 on the CPU
};

// Waits for the GPU.
Resources resources_in_use();

}  // namespace halation::test
