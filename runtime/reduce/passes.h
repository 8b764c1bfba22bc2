// Runs a checked sum as one pass over the input where the reduced run is short, and otherwise as
// passes that each sum one axis in chunks, with the partial sums in f64.
#pragma once

#include <array>

#include "runtime/core/call.h"

namespace halation::detail {

using AxisSet = std::array<bool, HALATION_MAX_RANK>;

// The output has the input's rank, with extent 1 along `reduced`. Neither is empty.
void run_sum(Call& call, const View& input, const View& output, const AxisSet& reduced,
             double divisor);

}  // namespace halation::detail
