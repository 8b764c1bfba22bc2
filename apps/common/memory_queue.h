// Lets several inputs be under way in little more memory than the largest would take alone.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>

namespace halation::apps {

// A result is taken to be as large as its input. Memory goes to the inputs in their order, so the
// earliest never waits. With large files, one is then decoded while the one before is encoded.
class MemoryQueue {
 public:
  explicit MemoryQueue(bool is_limited) : is_limited_(is_limited) {}

  // The number of the next input, which counts from 0.
  size_t enter();
  void wait_to_read(size_t input, uint64_t bytes);
  void wait_to_compute(size_t input);
  // Only its result is left.
  void free_input(size_t input);
  void leave(size_t input);

  // How many are under way and not waiting, which is 1 at least.
  [[nodiscard]] int running();

 private:
  struct Claim {
    uint64_t input = 0, result = 0;
    bool is_known = false;
  };

  void wait(std::unique_lock<std::mutex>& lock, size_t input, bool with_result);
  [[nodiscard]] bool fits(size_t input, bool with_result) const;

  bool is_limited_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<size_t, Claim> claims_;
  size_t entered_ = 0, waiting_ = 0;
  uint64_t largest_ = 0;
};

}  // namespace halation::apps
