// Runs the steps of a plan that a call's outputs need.
#pragma once

#include "runtime/pipeline/shapes.h"

namespace halation::detail::pipeline {

struct Arguments {
  const std::vector<int>& arrays;  // the inputs, and the outputs that are asked for
  const std::vector<View>& views;  // theirs
  const void* const* params;
  const Sizes& sizes;
  bool is_query;  // for the workspace, which needs no params but those of extents
};

// Every array has room for the limits of the lists. Returns the extents with their lengths.
Extents run_plan(Call& call, const Plan& plan, Extents extents, const Arguments& arguments);

}  // namespace halation::detail::pipeline
