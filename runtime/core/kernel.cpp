#include "runtime/core/kernel.h"

#include <HalideRuntime.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <optional>

#include "runtime/core/error.h"
#include "runtime/platform/cpu.h"
#include "runtime/platform/cuda_driver.h"
#include "runtime/platform/launch_context.h"
#include "runtime/platform/thread_pool.h"

extern "C" const void* halation_rt_cuda_device_interface();

namespace halation::detail {
namespace {

constexpr int64_t offset_limit = std::numeric_limits<int32_t>::max();
// Waking a thread costs about as much as this many element operations.
constexpr int64_t operations_per_thread = 1 << 17;
constexpr size_t max_arguments = 224;
constexpr size_t max_buffers = 40;

halide_type_code_t type_code(int type) {
  switch (halation_type_name(type)[0]) {
    case 'u': return halide_type_uint;
    case 'i': return halide_type_int;
    case 'b': return halide_type_bfloat;
    default: return halide_type_float;
  }
}

struct HeapMark {
  void* start;
  uintptr_t complement_of_block;
};

class NativeBuffer {
 public:
  void* describe(const Buffer& buffer, bool on_cuda) {
    for (int axis = 0; axis < buffer.rank; ++axis) {
      const Buffer::Dimension& dimension = buffer.dimensions[axis];
      dimensions_[axis] = {0, static_cast<int32_t>(dimension.extent),
                           static_cast<int32_t>(dimension.stride)};
    }
    raw_.type = {type_code(buffer.type), static_cast<uint8_t>(8 * halation_type_size(buffer.type))};
    raw_.dimensions = buffer.rank;
    raw_.dim = dimensions_.data();
    // On CUDA too: an undef() stage does nothing, but Halide puts it on the host and wants a
    // pointer.
    raw_.host = static_cast<uint8_t*>(buffer.data);
    if (on_cuda) {
      raw_.device = reinterpret_cast<uintptr_t>(buffer.data);
      raw_.device_interface =
          static_cast<const halide_device_interface_t*>(halation_rt_cuda_device_interface());
    }
    return &raw_;
  }

 private:
  halide_buffer_t raw_{};
  std::array<halide_dimension_t, 4> dimensions_;
};

// The kernel's best row for `isa`: on the CPU, a lower level serves where it has none.
Isa choose_row(const Kernel& kernel, Isa isa) {
  const int lowest = isa == Isa::cuda ? static_cast<int>(isa) : 0;
  for (int row = static_cast<int>(isa); row >= lowest; --row) {
    if (kernel.entry_points[row] != nullptr) return static_cast<Isa>(row);
  }
  fail(HALATION_UNSUPPORTED, "this build has no ", isa_names[static_cast<int>(isa)],
       " code; configure it with HALATION_ISAS=all");
}

}  // namespace

std::atomic<void (*)(const Kernel&, Isa)> launch_observer;

Buffer::Buffer(const void* first, int element, std::initializer_list<Dimension> axes)
    : data(const_cast<void*>(first)), type(element), rank(static_cast<int>(axes.size())) {
  std::ranges::copy(axes, dimensions.begin());
  int64_t count = 1;
  int64_t span = 0;
  for (Dimension& dimension : std::span(dimensions).first(rank)) {
    if (dimension.extent == 1 && std::abs(dimension.stride) > offset_limit) dimension.stride = 0;
    count *= dimension.extent;
    span += (dimension.extent - 1) * std::abs(dimension.stride);
    if (std::max({count, span, dimension.extent * std::abs(dimension.stride)}) > offset_limit) {
      fail(HALATION_UNSUPPORTED, "an operand spans 2^31 elements or more, which is past the limit");
    }
  }
}

Buffer buffer_of(const View& view) {
  return {view.data,
          view.type,
          {{view.shape[2], view.strides[2]},
           {view.shape[1], view.strides[1]},
           {view.shape[0], view.strides[0]}}};
}

bool has_aligned_rows(const Buffer& buffer, int elements) {
  const std::span axes = std::span(buffer.dimensions).first(buffer.rank);
  const auto is_whole = [&](const Buffer::Dimension& axis) { return axis.stride % elements == 0; };
  return is_aligned(buffer.data, elements * halation_type_size(buffer.type)) &&
         axes[0].stride == 1 && axes[0].extent % elements == 0 &&
         std::ranges::all_of(axes.subspan(1), is_whole);
}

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
  fitted.threads =
      static_cast<int>(std::clamp<int64_t>(operations / operations_per_thread, 1, threads));
  return fitted;
}

void Launcher::run(const Kernel& kernel, std::span<const Argument> arguments) const {
  const Isa row = choose_row(kernel, isa);
  if (dry_run) return;
  if (auto* observer = launch_observer.load(std::memory_order_relaxed)) observer(kernel, row);

  LaunchContext context(*this, kernel);
  void* user_context = &context;
  // Each is set as it is needed: clearing them all shows in a small call.
  std::array<std::optional<NativeBuffer>, max_buffers> buffers;
  std::array<void*, max_arguments> argv;
  argv[0] = static_cast<void*>(&user_context);
  size_t next_buffer = 0;
  for (size_t next = 1; const Argument& argument : arguments) {
    argv.at(next++) =
        argument.buffer != nullptr
            ? buffers.at(next_buffer++).emplace().describe(*argument.buffer, on_cuda())
            : const_cast<void*>(argument.scalar);
  }

  const int code = kernel.entry_points[static_cast<int>(row)](argv.data());
  if (code == halide_error_code_out_of_memory) throw std::bad_alloc();
  context.rethrow_failure();
  if (code != 0) fail(HALATION_INTERNAL_ERROR, kernel.name, " failed with code ", code);
}

Launcher host_launcher() {
  return {.isa = best_isa()};
}

// These replace the weak definitions in Halide's runtime, under the names that
// cmake/RenameRuntime.cmake gives them. They are in this file so that the linker always sees them,
// and visible so that a pipeline that halation-pipe loads can call them.
extern "C" {

HALATION_API void halation_rt_error(void* user_context, const char* message) {
  static_cast<LaunchContext*>(user_context)->attempt([&] {
    fail(HALATION_INTERNAL_ERROR, "a kernel refused its arguments: ", message);
  });
}

HALATION_API int halation_rt_do_par_for(void* user_context, halide_task_t task, int min, int size,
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
HALATION_API void* halation_rt_malloc(void* /*user_context*/, size_t bytes) {
  constexpr size_t alignment = 128;
  // Vector loads may pass the end.
  auto* start = static_cast<char*>(std::malloc(sizeof(HeapMark) + bytes + (2 * alignment)));
  if (start == nullptr) return nullptr;
  char* block = start + sizeof(HeapMark);
  block += -reinterpret_cast<uintptr_t>(block) % alignment;
  new (block - sizeof(HeapMark)) HeapMark{start, ~reinterpret_cast<uintptr_t>(block)};
  return block;
}

HALATION_API void halation_rt_free(void* /*user_context*/, void* block) {
  const HeapMark& mark = static_cast<const HeapMark*>(block)[-1];
  if (mark.complement_of_block == ~reinterpret_cast<uintptr_t>(block)) std::free(mark.start);
}

// A CUDA kernel is only ever given memory that is on the device already.
HALATION_API int halation_rt_copy_to_device(void* /*user_context*/, void* /*buffer*/,
                                            const void* /*device*/) {
  return 0;
}

}  // extern "C"

}  // namespace halation::detail
