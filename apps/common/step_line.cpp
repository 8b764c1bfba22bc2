#include "apps/common/step_line.h"

#include <unistd.h>

#include <cmath>
#include <iostream>
#include <utility>

namespace halation::apps {

using namespace std::chrono_literals;

void StepLine::listen_to(Execution& execution) {
  is_listening_ = isatty(STDERR_FILENO) != 0;
  if (!is_listening_) return;
  start_ = Clock::now();
  next_ = start_ + 500ms;
  execution.progress_context = this;
  execution.progress = [](void* context, int64_t taken, int64_t most) {
    auto& self = *static_cast<StepLine*>(context);
    self.show(self.before_ + taken, std::max(self.most_, most));
    return 0;
  };
}

void StepLine::advance(int64_t taken, int64_t most) {
  if (taken == 0) start_ = Clock::now();
  before_ = taken;
  most_ = most;
  show(taken, most);
}

void StepLine::erase() {
  if (std::exchange(is_shown_, false)) std::cerr << "\r\x1B[K";
}

void StepLine::show(int64_t taken, int64_t most) {
  const Clock::time_point now = Clock::now();
  if (!is_listening_ || taken == 0 || now < next_) return;
  next_ = now + 200ms;
  erase();
  const double each =
      std::chrono::duration<double>(now - start_).count() / static_cast<double>(taken);
  std::cerr << "step " + std::to_string(taken) + " of " + std::to_string(most) + ", " +
                   std::to_string(std::lround(each * static_cast<double>(most - taken))) +
                   " s left";
  is_shown_ = true;
}

}  // namespace halation::apps
