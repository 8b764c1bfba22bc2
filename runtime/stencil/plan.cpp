#include "runtime/stencil/plan.h"

#include "runtime/stencil/planes.h"
#include "runtime/stencil/small_stage.h"

namespace halation::detail::stencil {

Plan make_plan(Planner& planner, const Window& window, Types types) {
  switch (window.op) {
    case WindowOp::gradient:
      return {small_gradient(planner, window.halo, working_type(window, types))};
    case WindowOp::rank: return rank_plan(planner, window, types.input);
    case WindowOp::sum:
      if (window.skips_nan) return {mean_of_numbers(planner, window, types)};
      if (sums_in_halves(window, types)) return {sum_of_halves(planner, window, types)};
      return sum_plan(planner, window, types);
    default: return extreme_plan(planner, window, types.input);
  }
}

}  // namespace halation::detail::stencil
