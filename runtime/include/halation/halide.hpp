// Optional: views of an application's own Halide buffers. It needs HalideRuntime.h or Halide.h.
#pragma once

#ifndef HALIDE_HALIDERUNTIME_H
#include <HalideRuntime.h>
#endif

#include "halation/core.hpp"

namespace halation {

// The axes are reversed, so (x, y, c) becomes [c, y, x], and each starts at its min. With
// HALATION_CUDA it is of the buffer's CUDA memory. Mark an output dirty after the call.
inline View view_of(const halide_buffer_t& buffer, halation_device where = HALATION_CPU) {
  const bool on_gpu = where == HALATION_CUDA;
  if (on_gpu ? buffer.host_dirty() : buffer.device_dirty()) {
    throw Error(HALATION_INVALID_ARGUMENT,
                on_gpu ? "the buffer's host copy is newer; call copy_to_device() first"
                       : "the buffer's device copy is newer; call copy_to_host() first");
  }
  constexpr const char* kinds[] = {"i", "u", "f", "handle", "bf"};
  const halide_type_t& element = buffer.type;
  std::string type = element.code < std::size(kinds) ? kinds[element.code] : "unknown";
  type += std::to_string(8 * element.bytes());  // a bool has one bit, and takes a byte
  if (element.lanes != 1) type += "x" + std::to_string(element.lanes);

  Shape extents;
  for (int axis = buffer.dimensions; axis-- > 0;) extents.push_back(buffer.dim[axis].extent);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Halide keeps a CUDA pointer as an integer
  View view(on_gpu ? reinterpret_cast<void*>(buffer.device) : buffer.host, type_named(type),
            extents, where);
  for (int axis = 0; axis < view.rank; ++axis) {
    view.strides[axis] = buffer.dim[view.rank - 1 - axis].stride;
  }
  return view;
}

}  // namespace halation
