// Each tile leaves a partial result, and those are joined in a fixed order.
#include "runtime/pipeline/partials.h"
#include "runtime/pipeline/step.h"

namespace halation::detail::pipeline {

void run_reduce(Launches& launches) {
  Call& call = launches.call;
  const int op = launches.step.op;
  // Integers add up alike in any order, so CUDA's blocks add theirs to the result.
  if (call.launcher().on_cuda() && op == HALATION_PROGRAM_SUM &&
      launches.result.type == HALATION_I64) {
    call.zero(launches.make_partials(launches.kept, 1, true));
    launches.run(Slots::shared, 1);
    return;
  }
  // Rows that are one tile each need no joining.
  const int64_t slots = launches.slots_per_plane();
  const bool is_result = slots == 1 && launches.depth == launches.kept;
  const View partials = launches.make_partials(launches.depth, slots, is_result);
  clear_partials(call, op, partials);
  launches.run(Slots::own, launches.threads());
  if (!is_result) join_partials(call, op, partials, launches.result);
}

}  // namespace halation::detail::pipeline
