// The extents of a call's axes, and the layouts of its arrays.
#pragma once

#include <span>
#include <vector>

#include "contract/program.h"
#include "runtime/core/call.h"

namespace halation::detail::pipeline {

using Plan = halation_program_plan;
using Step = halation_program_step;
using Array = halation_program_array;
using Extents = std::vector<int64_t>;  // by axis
using Sizes = std::vector<int64_t>;    // by param, of those that extents and counts are made of

template <class List>
auto each(const List& list) {
  return std::span(list.items, list.count);
}

// Refuses inputs that are not as the source declares them. `inputs` are in the order of `arrays`.
// A list has the length of its limit.
Extents extents_of(const Plan& plan, std::span<const int32_t> arrays,
                   std::span<const Operand> inputs, const Sizes& sizes);

// Gives a list's axis its length, and so every axis that is made from it.
void shorten(const Plan& plan, int list_axis, int64_t length, const Sizes& sizes, Extents& extents);
// Whether one of its extents waits for a list.
bool is_listed(const Plan& plan, std::span<const int32_t> axes);

// Dense and with no data.
View shape_of(const Array& array, const Extents& extents);

// The same memory, as far as these extents go.
View shortened(View view, const Array& array, const Extents& extents);

void require_fit(const Plan& plan, const Array& array, const Extents& extents,
                 const Operand& output);

// Refuses an axis that is too short for an index that the array's formula has.
void require_needs(const Plan& plan, const Array& array, const Extents& extents);

// With rows as the interior's kernels want them.
View scratch_for(Call& call, const Plan& plan, const Array& array, const Extents& extents);

bool has_dense_rows(const Array& array, const View& view);
// Whether those also start at multiples of aligned_elements.
bool has_aligned_rows(const Array& array, const View& view);

}  // namespace halation::detail::pipeline
