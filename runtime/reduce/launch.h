// Hands one tile of a pass to a kernel, in the form that the device's schedule takes.
#pragma once

#include "runtime/reduce/pass.h"

namespace halation::detail {

// The source's words are [z, y, x, r]. The target's are [z, y, x], of the kernel's own types, and
// dense along x.
void launch_fold(const Launcher& launcher, const Pass& pass, const Words& source,
                 const Words& target);

// The words are dense and have one shape. `previous` is read where beta is not 0.
void launch_ending(const Launcher& launcher, const Ending& ending, const Words& state,
                   const View& previous, const View& result);

}  // namespace halation::detail
