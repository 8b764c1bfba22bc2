// The kernels that every pipeline shares. Their views are dense, and of i64 or f64.
#pragma once

#include "runtime/core/call.h"

namespace halation::detail::pipeline {

// Fills them with the value that changes no result. `op` is a halation_program_op.
void clear_partials(Call& call, int op, const View& partials);

// The partials are [the result's leading part, slots, the rest of the result], where the first two
// may be cut anywhere.
void join_partials(Call& call, int op, const View& partials, const View& result);

}  // namespace halation::detail::pipeline
