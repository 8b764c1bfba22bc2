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

template <class List>
auto each(const List& list) {
  return std::span(list.items, list.count);
}

// Refuses inputs that are not as the source declares them. `inputs` are in the order of `arrays`.
Extents extents_of(const Plan& plan, std::span<const int32_t> arrays,
                   std::span<const Operand> inputs);

// Dense and with no data.
View shape_of(const Array& array, const Extents& extents);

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
