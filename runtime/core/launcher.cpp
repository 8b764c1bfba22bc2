#include "runtime/core/launcher.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "runtime/core/arguments.h"
#include "runtime/core/error.h"
#include "runtime/platform/cpu.h"
#include "runtime/platform/cuda_device.h"
#include "runtime/platform/halide_hooks.h"
#include "runtime/platform/large_pages.h"
#include "runtime/platform/thread_pool.h"
#include "schedules/tuning/runtime.h"

namespace halation::detail {
namespace {

const Row& choose_row(const Launcher& launcher, const Kernel& kernel) {
  // A dry run has no GPU to ask, and most kernels have one row for all.
  const bool asks = launcher.on_cuda() && !launcher.dry_run && !kernel.rows.empty() &&
                    kernel.rows.back().capability > 0;
  if (const Row* row = kernel.row_for(launcher.isa, asks ? cuda::current_device().capability : 0))
    return *row;
  fail(HALATION_UNSUPPORTED, "this build has no ", isa_names[static_cast<int>(launcher.isa)],
       " code; configure it with HALATION_ISAS=all");
}

}  // namespace

std::atomic<void (*)(const Row&)> launch_observer;

void Launcher::zero(void* memory, size_t bytes) const {
  if (dry_run) return;
  if (on_cuda()) {
    cuda::driver().set_bytes(memory, 0, bytes, stream);
  } else {
    std::memset(memory, 0, bytes);
  }
}

void Launcher::set(void* memory, int32_t value) const {
  if (dry_run) return;
  if (on_cuda()) {
    cuda::driver().set_words(memory, value, 1, stream);
  } else {
    std::memcpy(memory, &value, sizeof value);
  }
}

OwnedMemory Launcher::allocate(size_t bytes) const {
  if (on_cuda()) return cuda::allocate(bytes, stream);
  using Pages = LargePages<std::byte>;
  try {
    return {Pages::allocate(bytes),
            [bytes](void* owned) { Pages::deallocate(static_cast<std::byte*>(owned), bytes); }};
  } catch (const std::bad_alloc&) {
    fail(HALATION_OUT_OF_MEMORY, "out of host memory: this call needs ", bytes >> 20,
         " MiB of scratch");
  }
}

void Launcher::send(const void* host, void* target, size_t bytes) const {
  if (dry_run || bytes == 0) return;
  if (on_cuda()) {
    // The driver has taken its own copy of pageable memory by the time this returns.
    cuda::driver().upload(target, host, bytes, stream);
  } else {
    std::memcpy(target, host, bytes);
  }
}

void Launcher::fetch(const void* source, void* host, size_t bytes) const {
  if (dry_run || bytes == 0) return;
  if (on_cuda()) {
    cuda::driver().download(host, source, bytes, stream);
    cuda::driver().wait_for_stream(stream);
  } else {
    std::memcpy(host, source, bytes);
  }
}

Launcher Launcher::for_work(int64_t operations) const {
  Launcher fitted = *this;
  fitted.threads = static_cast<int>(
      std::clamp<int64_t>(operations / tuning::runtime::cpu::operations_per_thread, 1, threads));
  return fitted;
}

void Launcher::run_untyped(const Kernel* kernel, const void* arguments) const {
  if (kernel == nullptr)
    fail(HALATION_INTERNAL_ERROR, "a kernel was chosen that no variant declares");
  const Row& row = choose_row(*this, *kernel);
  if (dry_run) return;
  if (auto* observer = launch_observer.load(std::memory_order_relaxed)) observer(row);

  LaunchContext context(*this, row);
  ArgumentList list(&context, on_cuda());
  row.bind(arguments, list);
  context.call(kernel->name, list.data());
}

Launcher choose_launcher(const halation_execution& execution, int views_device) {
  if (execution.device < HALATION_DEVICE_DEFAULT || execution.device > HALATION_CUDA) {
    refuse("execution.device is ", execution.device, ", which is no halation_device");
  }
  if (execution.threads < 0 || execution.threads > max_threads) {
    refuse("execution.threads is ", execution.threads, "; give 1 to ", max_threads,
           ", or 0 for the default");
  }
  if (execution.isa < HALATION_ISA_BEST || execution.isa > HALATION_ISA_AVX512) {
    refuse("execution.isa is ", execution.isa, ", which is no halation_isa");
  }
  if (views_device == HALATION_CUDA && execution.device == HALATION_CPU) {
    refuse("execution.device is the CPU, but the views are on the GPU");
  }
  if (views_device == HALATION_CUDA || execution.device == HALATION_CUDA) {
    return {.isa = Isa::cuda, .stream = execution.cuda_stream};
  }
  const Isa allowed = execution.isa == HALATION_ISA_BEST
                          ? best_isa()
                          : static_cast<Isa>(execution.isa - HALATION_ISA_BASELINE);
  return {.isa = std::min(allowed, best_isa()),
          .threads = execution.threads > 0 ? execution.threads : default_threads()};
}

Launcher host_launcher() {
  return {.isa = best_isa()};
}

}  // namespace halation::detail
