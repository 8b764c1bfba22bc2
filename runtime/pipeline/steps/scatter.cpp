// Each CPU thread counts into bins of its own, and CUDA's blocks into the result. The order of
// floats shows in their sum, so there the bins belong to fixed shares of the tiles.
#include <algorithm>

#include "runtime/pipeline/partials.h"
#include "runtime/pipeline/step.h"
#include "schedules/tuning/pipeline.h"

namespace halation::detail::pipeline {

void run_scatter(Launches& launches) {
  const bool is_ordered = launches.result.type == HALATION_F64;
  // A set of bins must have enough terms to pay for it.
  const int64_t terms = launches.depth * launches.whole.x.end * launches.whole.y.end;
  const int64_t worthwhile = terms / element_count(launches.result);
  const auto sets = static_cast<int>(
      is_ordered ? std::clamp<int64_t>(worthwhile / 8, 1, tuning::pipeline::cpu::max_bin_shares)
                 : std::clamp<int64_t>(worthwhile, 1, launches.threads()));
  const View partials = launches.make_partials(launches.kept, sets, sets == 1);
  launches.call.zero(partials);
  launches.run(is_ordered ? Slots::ordered : Slots::shared, sets);
  if (sets > 1) join_partials(launches.call, launches.step.op, partials, launches.result);
}

}  // namespace halation::detail::pipeline
