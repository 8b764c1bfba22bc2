// Runs one step of a plan. Each kind has its file in steps/.
#pragma once

#include "runtime/pipeline/launches.h"

namespace halation::detail::pipeline {

void run_step(Call& call, const Bindings& bindings, const Step& step);
// Returns the list's length, which in a dry run is its limit.
int64_t run_list(Call& call, const Bindings& bindings, const Step& step);

// The result is not empty, and but for a map's or a recurrence's it is dense.
void run_map(Launches& launches);
void run_reduce(Launches& launches);
void run_scatter(Launches& launches);
void run_scan(Launches& launches);
void run_recurrence(Launches& launches);
void run_components(Launches& launches);

// The running sums of [planes, the scanned axis, the rest], in place.
void scan_on_cuda(Call& call, const View& lines);
// The mask that a list or components are made of. It refuses one that is past the limit.
const View& mask_of(const Bindings& bindings, const Step& step);

}  // namespace halation::detail::pipeline
