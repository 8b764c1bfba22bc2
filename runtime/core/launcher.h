// Where kernels run, and how one is launched.
#pragma once

#include <atomic>
#include <type_traits>

#include "contract/kernels.h"
#include "runtime/core/kernel.h"
#include "runtime/platform/cuda_memory.h"

namespace halation::detail {

using contract::max_grid_side;

struct Launcher {
  Isa isa = Isa::baseline;  // on the CPU, the highest level allowed
  int threads = 1;
  void* stream = nullptr;
  bool dry_run = false;  // nothing is launched

  [[nodiscard]] bool on_cuda() const { return isa == Isa::cuda; }
  // With no more threads than so many element operations pay for.
  [[nodiscard]] Launcher for_work(int64_t operations) const;

  // On its device, whose context is current.
  [[nodiscard]] OwnedMemory allocate(size_t bytes) const;
  void zero(void* memory, size_t bytes) const;
  void set(void* memory, int32_t value) const;
  void send(const void* host, void* target, size_t bytes) const;
  void fetch(const void* source, void* host, size_t bytes) const;

  template <class Arguments>
  void run(TypedKernel<Arguments> kernel, const std::type_identity_t<Arguments>& arguments) const {
    run_untyped(kernel.kernel, &arguments);
  }
  // `arguments` is whatever the kernel's rows bind.
  void run_untyped(const Kernel* kernel, const void* arguments) const;
};

// Refuses settings that make no sense for views on that halation_device.
Launcher choose_launcher(const halation_execution& execution, int views_device);

// For the little host work that any call may need.
Launcher host_launcher();

// Called before every launch where it is set. The tests use it to prove that each row has run.
extern std::atomic<void (*)(const Row&)> launch_observer;

}  // namespace halation::detail
