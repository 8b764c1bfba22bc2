// Chooses a window's method by the costs in schedules/tuning/stencil.h. Each kind has a file.
#pragma once

#include "runtime/stencil/stage.h"

namespace halation::detail::stencil {

// The stages' halos add up to the window's. What the first reads or the last writes may differ from
// `types`, and is then converted. They take one step of a window that has two.
Plan sum_plan(Planner& planner, const Window& window, Types types);
Plan extreme_plan(Planner& planner, const Window& window, int type);
Plan rank_plan(Planner& planner, const Window& window, int type);

Plan make_plan(Planner& planner, const Window& window, Types types);

}  // namespace halation::detail::stencil
