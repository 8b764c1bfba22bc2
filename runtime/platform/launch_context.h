// What generated code carries, as its user context, to the functions that it calls back.
#pragma once

#include <exception>
#include <mutex>

#include "runtime/core/kernel.h"

namespace halation::detail {

class LaunchContext {
 public:
  LaunchContext(const Launcher& launcher, const Kernel& kernel)
      : launcher_(launcher), kernel_(&kernel) {}

  [[nodiscard]] const Launcher& launcher() const { return launcher_; }
  [[nodiscard]] const Kernel& kernel() const { return *kernel_; }

  // Exceptions cannot cross generated code. This keeps the first, and returns Halide's error code.
  template <class Body>
  int attempt(const Body& body) noexcept {
    try {
      body();
      return 0;
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      return -1;
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  Launcher launcher_;
  const Kernel* kernel_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace halation::detail
