// Runs one step of a plan. Each kind has its file in steps/.
#pragma once

#include "runtime/pipeline/launches.h"

namespace halation::detail::pipeline {

void run_step(Call& call, const Bindings& bindings, const Step& step);

// The result is not empty, and but for a map's it is dense.
void run_map(Launches& launches);
void run_reduce(Launches& launches);
void run_scatter(Launches& launches);
void run_scan(Launches& launches);

}  // namespace halation::detail::pipeline
