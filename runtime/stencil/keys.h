// The integers by which kernels compare elements. generators/stencil/elements.h applies these.
#pragma once

#include "runtime/stencil/window.h"

namespace halation::detail::stencil {

// The largest key is what a maximum wants, or a minimum, or the last of a rank's order. NaN lies
// above the numbers, or where an extreme skips it, below.
struct Keys {
  Keys(int element, const Window& window);

  // For a kernel that takes them by these names.
  template <class Arguments>
  void give_to(Arguments& arguments) const {
    arguments.flip = flip;
    if constexpr (requires { arguments.magnitude; }) {
      arguments.magnitude = magnitude;
      arguments.rotation = rotation;
    }
    if constexpr (requires { arguments.last_number; }) arguments.last_number = last_number;
  }

  int type;
  int kernel_type;  // as which the kernels take it
  uint64_t flip = 0, magnitude = 0, rotation = 0, last_number = 0;
};

}  // namespace halation::detail::stencil
