// Its kernel stores the terms, as a map would. The runtime then sums them in place.
#include "compiler/planner/steps.h"

namespace halation::compiler {

StepTraits traits_of(const Array& array, const Scan& scan) {
  StepTraits traits{
      .kind = HALATION_PROGRAM_SCAN, .kept = array.axes, .verb = "summed along", .is_dense = true};
  for (int position = 0; const int axis : array.axes) {
    if (axis == scan.axis || axis == scan.second_axis) {
      traits.reduced.push_back(axis);
      traits.scanned.push_back(position);
    }
    ++position;
  }
  return traits;
}

void prepare(PlannedGraph& graph, Array& /*array*/, Scan& scan) {
  if (!scan.term->is_integer()) scan.term = graph.convert(scan.term, Kind::f64);
}

}  // namespace halation::compiler
