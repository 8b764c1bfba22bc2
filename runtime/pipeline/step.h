// Runs one step of a plan: its kernels over the interior and the border, and what finishes their
// results.
#pragma once

#include "runtime/pipeline/shapes.h"

namespace halation::detail::pipeline {

struct Bindings {
  const Plan& plan;
  const Extents& extents;
  const std::vector<View>& views;  // by array. Those of folds and scans are dense
  const void* const* params;
};

void run_step(Call& call, const Bindings& bindings, const Step& step);

}  // namespace halation::detail::pipeline
