// The terms are stored as a map's are, and then replaced by their running sums.
#include "kernels/partials_table.h"
#include "runtime/pipeline/step.h"

namespace halation::detail::pipeline {

void run_scan(Launches& launches) {
  run_map(launches);
  const View& terms = launches.result;
  const int64_t length = terms.shape[launches.step.scanned_position];
  const int64_t width = terms.strides[launches.step.scanned_position];
  const View lines =
      dense_view(terms.data, terms.type, {element_count(terms) / (length * width), length, width});
  launches.call.launcher().run(kernels::Scan::find({.type = terms.type}),
                               {.output = buffer_of(lines)});
}

}  // namespace halation::detail::pipeline
