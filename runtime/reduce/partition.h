// How a reduction's work is shaped for each device. Only the size of a tile depends on the number
// of threads, and that changes the order of no sum.
#pragma once

#include "runtime/reduce/pass.h"

namespace halation::detail::reduce {

// Whether lanes or threads share an output. This and the next take `others` in any order.
bool should_run_inner(const Launcher& launcher, const Pass& pass);
// Into how many partial states the reduced axis is cut. With 1 the pass reduces it whole.
int64_t partial_count(const Launcher& launcher, const Pass& pass);
// Outputs that one launch takes.
int64_t tile_size(const Launcher& launcher, const Pass& pass, bool uses_scratch);

// Partial states that a pass may leave before its outputs are taken in chunks.
int64_t max_partials(const Launcher& launcher);

// Whether the CPU should transpose dense rows of this length, which start so far apart.
bool are_short_rows(int64_t length, int64_t stride, int type);

// How many elements a CUDA thread takes for each that it would with a light state.
int64_t weight_of(const Pass& pass);

// CUDA threads that share an output.
int64_t group_size(int64_t length, int64_t outputs);

}  // namespace halation::detail::reduce
