#include "runtime/pipeline/step.h"

namespace halation::detail::pipeline {

void run_step(Call& call, const Bindings& bindings, const Step& step) {
  const auto run = [&] {
    Launches launches(call, bindings, step);
    if (element_count(launches.result) == 0) return;
    switch (static_cast<halation_program_kind>(launches.array.kind)) {
      case HALATION_PROGRAM_MAP:
      case HALATION_PROGRAM_MASK: return run_map(launches);
      case HALATION_PROGRAM_REDUCE: return run_reduce(launches);
      case HALATION_PROGRAM_SCATTER: return run_scatter(launches);
      case HALATION_PROGRAM_SCAN: return run_scan(launches);
      case HALATION_PROGRAM_RECURRENCE: return run_recurrence(launches);
      case HALATION_PROGRAM_COMPONENTS: return run_components(launches);
      case HALATION_PROGRAM_LIST:
      case HALATION_PROGRAM_CARRIED:
      case HALATION_PROGRAM_LAST:
      case HALATION_PROGRAM_INPUT:
      case HALATION_PROGRAM_TABLE:
      case HALATION_PROGRAM_PAST: return;
    }
  };
  // A shorter list may be cut into more blocks.
  is_listed(bindings.plan, each(step.extents)) ? call.with_own_scratch(run)
                                               : call.with_reusable_scratch(run);
}

}  // namespace halation::detail::pipeline
