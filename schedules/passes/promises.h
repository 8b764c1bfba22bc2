// Uncovers the values that opaque_between() hid, once a pipeline's loops are laid out.
#pragma once

#include <Halide.h>

namespace halation::generators {

inline constexpr const char* opaque_function = "halation_hidden";

void keep_promises(Halide::Pipeline pipeline);

}  // namespace halation::generators
