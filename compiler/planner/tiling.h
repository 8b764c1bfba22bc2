// The sizes of a kernel's tiles, on each device.
#pragma once

#include "compiler/planner/schedule_file.h"

namespace halation::compiler {

// Each sets its part of the step's tiling, once the step has those formulas.
void choose_cpu_tile(const PlannedGraph& graph, Step& step, const Schedule& schedule);
// None, where the interior does not suit a CUDA thread's registers.
void choose_thread_tiles(const PlannedGraph& graph, Step& step, const Schedule& schedule);
// Says whether the planes fit a CUDA block's shared memory.
bool choose_block_tile(const PlannedGraph& graph, Step& step, const Schedule& schedule);
// Whether a CUDA block's buffers leave room only for a tile that is small beside their halos.
bool is_mostly_halo(const PlannedGraph& graph, const Step& step);

}  // namespace halation::compiler
