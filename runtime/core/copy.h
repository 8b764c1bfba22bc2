// Copies and conversions, all through the one converting kernel.
#pragma once

#include <cstdint>

#include "runtime/core/launcher.h"

namespace halation::detail {

// The views have one shape, are on the launcher's device, and do not overlap. A complex one is
// copied only to another.
void copy(const Launcher& launcher, const View& from, const View& to);

}  // namespace halation::detail
