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
  if (!is_ordered && !launches.call.launcher().on_cuda() &&
      element_count(launches.result) / launches.kept <= tuning::pipeline::cpu::max_copied_bins &&
      worthwhile >= sets * tuning::pipeline::cpu::min_copied_terms) {
    launches.copies = contract::pipeline::bin_copies;
  }
  const int slots = sets * launches.copies;
  const View partials = launches.make_partials(launches.kept, slots, slots == 1);
  launches.call.zero(partials);
  launches.run(is_ordered ? Slots::ordered : Slots::shared, sets);
  if (slots > 1) join_partials(launches.call, launches.step.op, partials, launches.result);
}

}  // namespace halation::detail::pipeline
