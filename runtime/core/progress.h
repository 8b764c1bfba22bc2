// Tells the caller how far a long run of steps has come, and lets it stop the run.
#pragma once

#include <chrono>

#include "runtime/core/error.h"

namespace halation::detail {

class Progress {
 public:
  Progress() = default;
  explicit Progress(const halation_execution& execution)
      : callback_(execution.progress), context_(execution.progress_context) {}

  void report(int64_t taken, int64_t most) {
    taken_ = taken;
    most_ = most;
    repeat();
  }

  // From a loop inside a step.
  void repeat() {
    if (callback_ == nullptr) return;
    const Clock::time_point now = Clock::now();
    if (last_ == Clock::time_point()) last_ = now;
    if (now - last_ < interval) return;
    last_ = now;
    if (callback_(context_, taken_, most_) != 0)
      fail(HALATION_STOPPED, "the run was stopped after ", taken_, " steps");
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{100};

  decltype(halation_execution::progress) callback_ = nullptr;
  void* context_ = nullptr;
  int64_t taken_ = 0, most_ = 0;
  Clock::time_point last_;
};

}  // namespace halation::detail
