// The kernel loops along the terms, and never along the bins.
#include "compiler/planner/hoist.h"
#include "compiler/planner/steps.h"

namespace halation::compiler {

StepTraits traits_of(const Array& array, const Scatter& scatter) {
  return {.kind = HALATION_PROGRAM_SCATTER,
          .kept = {array.axes.begin(), array.axes.end() - 1},
          .reduced = scatter.axes,
          .verb = "reduced over",
          .has_partials = true,
          .takes_channels = false};
}

// Integers add up alike in any order, so the terms are met in that of their memory.
void prepare(PlannedGraph& graph, Array& /*array*/, Scatter& scatter) {
  scatter.axes = in_memory_order(graph, scatter.axes, {scatter.key, scatter.term}, {});
}

}  // namespace halation::compiler
