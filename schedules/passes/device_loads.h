// Keeps the host from reading the GPU's memory.
//
// Where a select hangs on one element of an input, Halide tests that element before the launch, to
// skip the stages that are not needed. But a kernel's buffers have only their address on the
// device.
#pragma once

#include <Halide.h>

namespace halation::generators {

// Moves such tests into the blocks, and throws at any other load on the host.
void keep_loads_on_device(Halide::Pipeline pipeline);

}  // namespace halation::generators
