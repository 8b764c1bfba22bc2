#include "apps/common/progress.h"

#include <unistd.h>

#include <cmath>
#include <iostream>

namespace halation::apps {

Progress::Progress(std::string program, size_t count)
    : program_(std::move(program)), count_(count), is_shown_(isatty(STDERR_FILENO) != 0) {
  show();
}

Progress::~Progress() {
  erase();
}

void Progress::erase() const {
  if (is_shown_) std::cerr << "\r\x1B[K";
}

void Progress::show() const {
  if (!is_shown_) return;
  std::string line = std::to_string(finished_) + " of " + std::to_string(count_) + " files";
  if (failures_ > 0) line += ", " + std::to_string(failures_) + " failed";
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
  if (finished_ > 0 && spent.count() > 1) {
    const double each = spent.count() / static_cast<double>(finished_);
    line += ", " + std::to_string(std::lround(each * static_cast<double>(count_ - finished_))) +
            " s left";
  }
  std::cerr << line;
}

void Progress::finish(size_t input, std::string printed, const std::string& message,
                      bool has_failed) {
  const std::scoped_lock lock(mutex_);
  erase();
  if (!message.empty()) std::cerr << program_ + ": " + message + '\n';
  if (has_failed) ++failures_;
  unprinted_[input] = std::move(printed);
  while (const auto next = unprinted_.extract(next_to_print_)) {
    std::cout << next.mapped() << std::flush;
    ++next_to_print_;
  }
  ++finished_;
  show();
}

}  // namespace halation::apps
