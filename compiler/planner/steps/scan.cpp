// Its kernel stores the terms, as a map would. The runtime then sums them in place.
#include <algorithm>

#include "compiler/planner/steps.h"

namespace halation::compiler {

StepTraits traits_of(const Array& array, const Scan& scan) {
  return {.kind = HALATION_PROGRAM_SCAN,
          .kept = array.axes,
          .reduced = {scan.axis},
          .verb = "summed along",
          .scanned_position =
              static_cast<int>(std::ranges::find(array.axes, scan.axis) - array.axes.begin())};
}

void prepare(PlannedGraph& graph, Array& /*array*/, Scan& scan) {
  if (!scan.term->is_integer()) scan.term = graph.convert(scan.term, Kind::f64);
}

}  // namespace halation::compiler
