// The line on a terminal that counts the steps of a long run.
#pragma once

#include <chrono>
#include <cstdint>

#include "halation/core.hpp"

namespace halation::apps {

class StepLine {
 public:
  StepLine() = default;
  ~StepLine() { erase(); }
  StepLine(const StepLine&) = delete;
  StepLine& operator=(const StepLine&) = delete;

  // Calls with that execution then report here. Nothing is shown but on a terminal.
  void listen_to(Execution& execution);
  // Where a run is many calls: the steps that came before the next, and the most in all.
  void advance(int64_t taken, int64_t most);
  // Before anything else is printed.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  void show(int64_t taken, int64_t most);

  bool is_listening_ = false, is_shown_ = false;
  int64_t before_ = 0, most_ = 0;
  Clock::time_point start_, next_;
};

}  // namespace halation::apps
