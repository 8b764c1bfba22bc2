// The platform: all that a port to another system, or another kind of GPU, would change.
//
//   cpu, processors    which instruction sets the CPU has, and how many CPUs the process may use
//   thread_pool        the one pool of all families; thread_cache keeps an object for each thread
//   cuda_driver        opens libcuda.so.1 on first use; cuda_device chooses the GPU and its context
//   cuda_code, cuda_launch, cuda_memory   load a kernel, launch it, and pool its scratch
//   unload             gives everything back when dlclose unloads the library
//
// Generated code reaches these through hooks that replace Halide's own runtime. A schedule's
// `.parallel(task)`, for example, compiles to a call of halation_rt_do_par_for(), which hands the
// loop to the pool. Each hook is given the LaunchContext below, as Halide's "user context".
#pragma once

#include <exception>
#include <mutex>

#include "runtime/core/launcher.h"

namespace halation::detail {

class LaunchContext {
 public:
  LaunchContext(const Launcher& launcher, const Row& row) : launcher_(launcher), row_(&row) {}

  [[nodiscard]] const Launcher& launcher() const { return launcher_; }
  [[nodiscard]] const Row& row() const { return *row_; }

  // Runs the row, and throws whatever failed inside it.
  void call(const char* name, void** arguments) const;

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
  const Row* row_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

extern "C" const void* halation_rt_cuda_device_interface();

}  // namespace halation::detail
