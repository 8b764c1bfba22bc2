// The stages for a column and a row: of equal weights on either device, and of any on CUDA.
#pragma once

#include "runtime/stencil/footprint.h"
#include "runtime/stencil/tap_stages.h"

namespace halation::detail::stencil {

// The longest row that these take. On CUDA it must fit a block, with so many sums of this size.
int64_t widest_row(const Planner& planner, size_t sum_bytes, size_t sums = 1);

// Taps of one weight that lie next to each other.
std::optional<Run> level_run(const Taps& taps, int axis);

Stage box_largest(const Planner& planner, const Run& column, const Run& row, const Keys& keys);
// The step's taps are runs, each of one weight, and it adds up in a float. One that skips NaN
// divides by the sum of the weights that are left, before its own divisor. On the CPU, it has under
// 2^16 of them.
Stage box_sum(const Planner& planner, const SumStep& step, const Run& column, const Run& row,
              bool skips_nan = false);
// The exact mean of u8, u16 or i16, in their own type. Any sum fits 31 bits.
Stage integer_box(const Planner& planner, const Run& column, const Run& row, int type,
                  double divisor);

// On CUDA. The step's first taps lie along y. It skips NaN as a box does.
Stage separable_sum(Planner& planner, const SumStep& step, bool skips_nan = false);

}  // namespace halation::detail::stencil
