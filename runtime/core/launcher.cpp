#include "runtime/core/launcher.h"

#include <algorithm>
#include <cstring>

#include "runtime/core/arguments.h"
#include "runtime/core/error.h"
#include "runtime/platform/cpu.h"
#include "runtime/platform/cuda_device.h"
#include "runtime/platform/halide_hooks.h"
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

Launcher host_launcher() {
  return {.isa = best_isa()};
}

}  // namespace halation::detail
