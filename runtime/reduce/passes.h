// Runs a checked reduction as passes that each fold one axis, or cut a long one into partial
// states.
#pragma once

#include <array>

#include "runtime/core/call.h"
#include "runtime/reduce/problem.h"

namespace halation::detail::reduce {

using AxisSet = std::array<bool, HALATION_MAX_RANK>;

// The values and indices have the input's rank, with extent 1 along `reduced`. One of them may be
// absent, with type 0. No view is empty.
void run_passes(Call& call, const Problem& problem, const View& input, const View& values,
                const View& indices, const AxisSet& reduced);

}  // namespace halation::detail::reduce
