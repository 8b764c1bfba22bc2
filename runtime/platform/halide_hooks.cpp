#include "runtime/platform/halide_hooks.h"

#include <HalideRuntime.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "runtime/core/error.h"
#include "runtime/platform/thread_pool.h"

namespace halation::detail {
namespace {

struct HeapMark {
  void* start;
  uintptr_t complement_of_block;
};

}  // namespace

void LaunchContext::call(const char* name, void** arguments) const {
  const int code = row_->entry_point(arguments);
  if (code == halide_error_code_out_of_memory) throw std::bad_alloc();
  rethrow_failure();
  if (code != 0) fail(HALATION_INTERNAL_ERROR, name, " failed with code ", code);
}

// These replace the weak definitions in Halide's runtime, under the names that
// cmake/RenameRuntime.cmake gives them. They are beside call() so that the linker always sees them.
extern "C" {

void halation_rt_error(void* user_context, const char* message) {
  static_cast<LaunchContext*>(user_context)->attempt([&] {
    fail(HALATION_INTERNAL_ERROR, "a kernel refused its arguments: ", message);
  });
}

int halation_rt_do_par_for(void* user_context, halide_task_t task, int min, int size,
                           uint8_t* closure) {
  auto* context = static_cast<LaunchContext*>(user_context);
  std::atomic<int> task_code = 0;
  const int pool_code = context->attempt([&] {
    parallel_for(size, context->launcher().threads, [&](int64_t index, int /*worker*/) {
      const int code = task(user_context, min + static_cast<int>(index), closure);
      if (code != 0) task_code = code;
    });
  });
  return pool_code != 0 ? pool_code : task_code.load();
}

// Where the heap refuses a large MemoryType::Stack allocation, Halide takes it from the stack after
// all, and later frees that. So each block of the heap is marked.
void* halation_rt_malloc(void* /*user_context*/, size_t bytes) {
  constexpr size_t alignment = 128;
  // Vector loads may pass the end.
  auto* start = static_cast<char*>(std::malloc(sizeof(HeapMark) + bytes + (2 * alignment)));
  if (start == nullptr) return nullptr;
  char* block = start + sizeof(HeapMark);
  block += -reinterpret_cast<uintptr_t>(block) % alignment;
  new (block - sizeof(HeapMark)) HeapMark{start, ~reinterpret_cast<uintptr_t>(block)};
  return block;
}

void halation_rt_free(void* /*user_context*/, void* block) {
  const HeapMark& mark = static_cast<const HeapMark*>(block)[-1];
  if (mark.complement_of_block == ~reinterpret_cast<uintptr_t>(block)) std::free(mark.start);
}

// A CUDA kernel is only ever given memory that is on the device already.
int halation_rt_copy_to_device(void* /*user_context*/, void* /*buffer*/, const void* /*device*/) {
  return 0;
}

}  // extern "C"

}  // namespace halation::detail
