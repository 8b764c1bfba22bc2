// Threshold-count as its definition reads, one event at a time. No reference shares code with the
// kernels or the runtime.
#pragma once

#include <map>

#include "halation/count.h"
#include "tests/reference/tensor.h"

namespace halation::reference {

// The indices of the selected events.
std::vector<size_t> select(const Numbers& values, const Numbers& thresholds,
                           halation_comparison comparison);

using Counts = std::map<Number, int64_t>;

Counts count(const Numbers& attributes, const Numbers& values, const Numbers& thresholds,
             halation_comparison comparison);

// area[y, x] for each event, or NaN where it is outside.
Numbers look_up(const Tensor& area, const Numbers& x, const Numbers& y);

}  // namespace halation::reference
