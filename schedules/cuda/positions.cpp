// A block takes a group, with a thread for each run.
#include "generators/positions/schedule.h"

#include "schedules/cuda/shared_memory.h"
#include "schedules/tuning/runtime.h"

namespace halation::generators::positions {

using namespace Halide;

namespace tuned = tuning::runtime::cuda;

void schedule_cuda(GroupedPositions& p) {
  const Var block("block"), one("one");
  const RVar first("first"), owner("owner"), item("item");
  constexpr int runs = tuned::position_parts * tuned::position_parts;
  p.group_counts.compute_root().split(p.group, block, one, 1).gpu_blocks(block).gpu_threads(one);
  in_shared_memory(p.group_sum, {p.group_counts, block}).gpu_threads(p.part);
  p.group_sum.update().atomic().reorder(p.part, p.group_runs).gpu_threads(p.group_runs);

  p.span.compute_root().update(0).gpu_single_thread();
  p.span.update(1).atomic().gpu_tile(p.groups.x, first, owner, runs, TailStrategy::GuardWithIf);

  p.positions.update()
      .allow_race_conditions()
      .unroll(p.events.x, tuned::items)
      .gpu_threads(p.events.y)
      .gpu_blocks(p.events.z);
  const LoopLevel group(p.positions, p.events.z);
  in_shared_memory(p.run_bits, group).gpu_threads(p.run);
  in_shared_memory(p.part_count, group).gpu_threads(p.part);
  p.part_count.update().gpu_threads(p.part).unroll(p.part_runs);
  in_shared_memory(p.run_start, group).gpu_threads(p.run);
  p.run_start.update().gpu_threads(p.run).unroll(p.earlier);

  const Var thread("thread");
  Func shares = p.group_start.update()
                    .split(p.earlier_groups, item, owner, runs, TailStrategy::GuardWithIf)
                    .rfactor(owner, thread);
  in_shared_memory(p.group_start, group).gpu_threads(p.part);
  p.group_start.update().atomic().reorder(p.part, owner).gpu_threads(owner);
  shares.compute_at(p.group_start, owner).update().never_partition_all();
}

}  // namespace halation::generators::positions
