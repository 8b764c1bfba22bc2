#include "runtime/pipeline/step.h"

namespace halation::detail::pipeline {

void run_step(Call& call, const Bindings& bindings, const Step& step) {
  call.with_reusable_scratch([&] {
    Launches launches(call, bindings, step);
    if (element_count(launches.result) == 0) return;
    switch (static_cast<halation_program_kind>(launches.array.kind)) {
      case HALATION_PROGRAM_MAP: return run_map(launches);
      case HALATION_PROGRAM_REDUCE: return run_reduce(launches);
      case HALATION_PROGRAM_SCATTER: return run_scatter(launches);
      case HALATION_PROGRAM_SCAN: return run_scan(launches);
      case HALATION_PROGRAM_INPUT:
      case HALATION_PROGRAM_TABLE: return;
    }
  });
}

}  // namespace halation::detail::pipeline
