// The four functions that Halide's CUDA code calls, in place of Halide's own CUDA runtime, which
// caps registers at 64, looks only for libcuda.so, and aborts on some errors.
#include <HalideRuntime.h>

#include <array>
#include <atomic>
#include <memory>

#include "runtime/platform/cuda_code.h"
#include "runtime/platform/halide_hooks.h"
#include "runtime/platform/unload.h"

namespace halation::detail {
namespace {

// A kernel must ask for more than this, through CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES.
constexpr int default_shared_bytes = 48 << 10;
constexpr int shared_bytes_attribute = 8;

}  // namespace

extern "C" {

// Generated code only passes this on.
const void* halation_rt_cuda_device_interface() {
  static constexpr halide_device_interface_t unused{};
  return &unused;
}

// `state` is a word of the kernel's own, where its Module is kept.
int halation_rt_cuda_initialize_kernels(void* user_context, void** state, const char* ptx,
                                        int /*size*/) {
  const std::atomic_ref kept(*state);
  if (kept.load() != nullptr) return 0;
  return static_cast<LaunchContext*>(user_context)->attempt([&] {
    // The list of what to unload owns it, even where another thread's comes first.
    const auto module = std::make_shared<cuda::Module>(ptx);
    at_unload([module] {});
    void* none = nullptr;
    kept.compare_exchange_strong(none, module.get());
  });
}

void halation_rt_cuda_finalize_kernels(void* /*user_context*/, void* /*module*/) {}

// `sizes` ends with a 0.
int halation_rt_cuda_run(void* user_context, void* module, const char* name, int blocks_x,
                         int blocks_y, int blocks_z, int threads_x, int threads_y, int threads_z,
                         int shared_bytes, const size_t* sizes, void* const* arguments,
                         const int8_t* is_buffer) {
  if (blocks_x == 0 || blocks_y == 0 || blocks_z == 0) return 0;
  auto* context = static_cast<LaunchContext*>(user_context);
  return context->attempt([&] {
    // Generated code goes on after a failure, even that of making this module.
    context->rethrow_failure();
    std::array<void*, 512> parameters;
    for (size_t index = 0; sizes[index] != 0; ++index) {
      parameters.at(index) = is_buffer[index] != 0
                                 ? &static_cast<halide_buffer_t*>(arguments[index])->device
                                 : arguments[index];
    }
    const cuda::Device& device = cuda::current_device();
    void* const kernel =
        static_cast<cuda::Module*>(module)->entry_point(context->row(), name, device);
    if (shared_bytes > default_shared_bytes) {
      // Always the same value, so that callers on other threads cannot lower it.
      cuda::driver().set_kernel_attribute(shared_bytes_attribute, device.max_shared_bytes, kernel,
                                          device.handle);
    }
    cuda::driver().launch(kernel, blocks_x, blocks_y, blocks_z, threads_x, threads_y, threads_z,
                          shared_bytes, context->launcher().stream, parameters.data(), nullptr);
  });
}

}  // extern "C"

}  // namespace halation::detail
