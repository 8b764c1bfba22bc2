// A tile of generators/common/groups.h is a block, and a lane is a thread.
#pragma once

#include "generators/common/groups.h"

namespace halation::generators {

// The states meet in shared memory. `output` is a function of the lane, the tile and z.
inline void schedule_thread_groups(JoinedGroups& j, Halide::Func output) {
  const auto& [lane, item, tile, z, shape, size, count] = j.groups;
  output.bound(lane, 0, shape.lanes).gpu_threads(lane).gpu_blocks(tile, z).never_partition_all();
  j.total.compute_at(output, lane).store_in(Halide::MemoryType::Register);
  for (Halide::Func states : {j.states, j.neighbours}) {
    states.compute_at(output, tile)
        .store_in(Halide::MemoryType::GPUShared)
        .bound(lane, 0, shape.lanes)
        .gpu_threads(lane);
  }
  j.states.bound(item, 0, shape.items).reorder(item, lane).unroll(item);
}

}  // namespace halation::generators
