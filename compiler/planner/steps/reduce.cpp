// Each tile of the reduced axes leaves a partial result, and those are joined in a fixed order.
#include "compiler/planner/steps.h"

namespace halation::compiler {

StepTraits traits_of(const Array& array, const Reduce& reduce) {
  return {.kind = HALATION_PROGRAM_REDUCE,
          .kept = array.axes,
          .reduced = reduce.axes,
          .op = reduce.op,
          .verb = "reduced over",
          .has_partials = true,
          .is_dense = true};
}

}  // namespace halation::compiler
