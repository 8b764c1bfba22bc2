// Optional: views of the tensors that PyTorch, CuPy, JAX and NumPy exchange. It needs dlpack.h.
#pragma once

#include <dlpack/dlpack.h>

#include "halation/core.hpp"

namespace halation {

inline View view_of(const DLTensor& tensor) {
  // Codes from kDLInt on. Old headers have no name for the last, which is bool.
  constexpr const char* kinds[] = {"i", "u", "f", "handle", "bf", "c", "u"};
  const DLDataType& element = tensor.dtype;
  std::string type = element.code < std::size(kinds) ? kinds[element.code] : "unknown";
  type += std::to_string(element.bits);
  if (element.lanes != 1) type += "x" + std::to_string(element.lanes);

  const DLDeviceType place = tensor.device.device_type;
  const bool on_gpu = place == kDLCUDA || place == kDLCUDAManaged;
  if (!on_gpu && place != kDLCPU && place != kDLCUDAHost) {
    throw Error(HALATION_UNSUPPORTED, "the tensor's device_type is " + std::to_string(place) +
                                          "; it must be on the CPU or on CUDA");
  }
  if (tensor.ndim < 0) throw Error(HALATION_INVALID_ARGUMENT, "the tensor's ndim is negative");
  View view(static_cast<char*>(tensor.data) + tensor.byte_offset, type_named(type),
            Shape(tensor.shape, tensor.shape + tensor.ndim), on_gpu ? HALATION_CUDA : HALATION_CPU);
  for (int axis = 0; tensor.strides != nullptr && axis < view.rank; ++axis) {
    view.strides[axis] = tensor.strides[axis];
  }
  return view;
}

}  // namespace halation
