// One pass of a reduction: reduces one axis, a tile of the others at a time.
#pragma once

#include <array>
#include <vector>

#include "runtime/core/blocks.h"
#include "runtime/core/call.h"
#include "runtime/reduce/strategy.h"

namespace halation::detail::reduce {

// What the strides of an Axis step through, in a reduction.
enum StrideIndex : int {
  in_source,
  in_values,   // the first field of the target
  in_indices,  // its other fields
  in_index,    // the index that an arg op reports
};

// Only their data and type matter. One that is not wanted has type 0.
using Fields = std::array<View, contract::reduce::max_fields>;

struct Pass {
  Strategy strategy;
  bool is_inner;
  Fields source, target;
  Axis reduced_axis;
  std::vector<Axis> others;  // as merged() leaves them. No stride through the source is negative
  int64_t first_index;
  // The source passes through scratch, for its type or for strides that no kernel reaches.
  bool converts;

  [[nodiscard]] int64_t output_count() const;
};

void run_pass(Call& call, const Pass& pass);

}  // namespace halation::detail::reduce
