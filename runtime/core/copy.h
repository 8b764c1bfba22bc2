// Copies and conversions, all through the one converting kernel.
#pragma once

#include <cstdint>

#include "runtime/core/kernel.h"

namespace halation::detail {

// The views have one shape, are on the launcher's device, and do not overlap. A complex one is
// copied only to another.
void copy(const Launcher& launcher, const View& from, const View& to);

// A value stored as `type`, in the low bytes of the result.
uint64_t stored_bits(double value, int type);

// What such bits read back as.
double stored_value(uint64_t bits, int type);

}  // namespace halation::detail
