// Each CPU thread counts into bins of its own, and CUDA's blocks into the result.
#include <algorithm>

#include "runtime/pipeline/partials.h"
#include "runtime/pipeline/step.h"

namespace halation::detail::pipeline {

void run_scatter(Launches& launches) {
  // A thread must have enough terms to pay for its bins.
  const int64_t terms = launches.depth * launches.whole.x.end * launches.whole.y.end;
  const auto threads = static_cast<int>(
      std::clamp<int64_t>(terms / element_count(launches.result), 1, launches.threads()));
  const View partials = launches.make_partials(launches.kept, threads, threads == 1);
  launches.call.zero(partials);
  launches.run(Slots::shared, threads);
  if (threads > 1) join_partials(launches.call, HALATION_PROGRAM_SUM, partials, launches.result);
}

}  // namespace halation::detail::pipeline
