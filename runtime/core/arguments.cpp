#include "runtime/core/arguments.h"

#include <HalideRuntime.h>

#include <new>

#include "runtime/platform/halide_hooks.h"

namespace halation::detail {
namespace {

halide_type_t halide_type(int type) {
  const contract::TypeInfo info = contract::type_info(type);
  const halide_type_code_t real = type == HALATION_BF16 ? halide_type_bfloat : halide_type_float;
  const halide_type_code_t whole = info.is_signed ? halide_type_int : halide_type_uint;
  return {is_float(type) ? real : whole, static_cast<uint8_t>(8 * info.size)};
}

struct HalideBuffer {
  halide_buffer_t raw{};
  std::array<halide_dimension_t, Buffer::max_rank> dimensions;
};

}  // namespace

void ArgumentList::add_buffer(const Buffer& buffer, int type) {
  static_assert(sizeof(HalideBuffer) <= sizeof(Description));
  auto& [raw, dimensions] = *new (&buffers_.at(buffer_count_++)) HalideBuffer;
  for (int axis = 0; axis < buffer.rank; ++axis) {
    const Buffer::Dimension& dimension = buffer.dimensions[axis];
    dimensions[axis] = {0, static_cast<int32_t>(dimension.extent),
                        static_cast<int32_t>(dimension.stride)};
  }
  raw.type = halide_type(type);
  raw.dimensions = buffer.rank;
  raw.dim = dimensions.data();
  // On CUDA too: an undef() stage does nothing, but Halide puts it on the host and wants a pointer.
  raw.host = static_cast<uint8_t*>(buffer.data);
  if (on_cuda_) {
    raw.device = reinterpret_cast<uintptr_t>(buffer.data);
    raw.device_interface =
        static_cast<const halide_device_interface_t*>(halation_rt_cuda_device_interface());
  }
  add_pointer(&raw);
}

}  // namespace halation::detail
