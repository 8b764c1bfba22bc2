#include "apps/common/memory_queue.h"

#include <algorithm>

namespace halation::apps {
namespace {

// Small files go side by side in this.
constexpr uint64_t spare_bytes = 32 << 20;

}  // namespace

size_t MemoryQueue::enter() {
  const std::scoped_lock lock(mutex_);
  claims_[entered_] = {};
  return entered_++;
}

bool MemoryQueue::fits(size_t input, bool with_result) const {
  const auto own = claims_.find(input);
  uint64_t total = own->second.input + (with_result ? own->second.result : 0);
  for (auto earlier = claims_.begin(); earlier != own && is_limited_; ++earlier) {
    total += earlier->second.input + earlier->second.result;
    if (!earlier->second.is_known || total > (2 * largest_) + spare_bytes) return false;
  }
  return true;
}

void MemoryQueue::wait(std::unique_lock<std::mutex>& lock, size_t input, bool with_result) {
  claims_[input].is_known = true;
  changed_.notify_all();
  ++waiting_;
  changed_.wait(lock, [&] { return fits(input, with_result); });
  --waiting_;
}

void MemoryQueue::wait_to_read(size_t input, uint64_t bytes) {
  std::unique_lock lock(mutex_);
  Claim& claim = claims_[input];
  claim.input += bytes;
  claim.result += bytes;
  largest_ = std::max(largest_, claim.input);
  wait(lock, input, false);
}

void MemoryQueue::wait_to_compute(size_t input) {
  std::unique_lock lock(mutex_);
  wait(lock, input, true);
}

void MemoryQueue::free_input(size_t input) {
  const std::scoped_lock lock(mutex_);
  claims_[input].input = 0;
  changed_.notify_all();
}

void MemoryQueue::leave(size_t input) {
  const std::scoped_lock lock(mutex_);
  claims_.erase(input);
  changed_.notify_all();
}

int MemoryQueue::running() {
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(std::max<size_t>(claims_.size() - waiting_, 1));
}

}  // namespace halation::apps
