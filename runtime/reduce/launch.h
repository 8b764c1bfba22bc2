// Hands one tile of a pass to a kernel, in the form that the device's schedule takes.
#pragma once

#include "runtime/reduce/pass.h"

namespace halation::detail::reduce {

// The source's fields are [z, y, x, r]. The target's are [z, y, x], of the kernel's own types, and
// dense along x.
void launch_reduction(const Launcher& launcher, const Pass& pass, const Fields& source,
                      const Fields& target);

// The fields are dense and have one shape. `previous` is read where beta is not 0.
void launch_epilogue(const Launcher& launcher, const Epilogue& epilogue, const Fields& state,
                     const View& previous, const View& result);

}  // namespace halation::detail::reduce
