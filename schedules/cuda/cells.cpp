// Several steps in one pass. All of a thread's loops are unrolled, so its cells stay in registers.
#include "generators/cells/deep_tiles.h"
#include "schedules/passes/cells/neighbours.h"
#include "schedules/passes/device_loads.h"
#include "schedules/passes/promises.h"

namespace halation::generators {

using namespace Halide;

void schedule_cuda(DeepTiles& d, const Pipeline& pipeline, const Target& target) {
  const RVar lane = d.at[0], thread = d.at[5];
  const std::array<Var, 3>& cell = d.cells.cell;
  const int lanes = d.cells.shape.lanes;
  Stage stage = d.output.update().allow_race_conditions().never_partition_all();
  stage.gpu_threads(thread).gpu_blocks(d.at[6]);
  lanes > 1 ? stage.vectorize(lane) : stage.unroll(lane);
  for (int inner = 1; inner < 5; ++inner) stage.unroll(d.at[inner]);

  std::vector<Func> all = d.rounds;
  all.insert(all.end(), {d.loaded, d.stored});
  for (Func& func : all) {
    func.compute_at(d.output, thread).never_partition_all();
    for (size_t side = 0; side < cell.size(); ++side)
      func.bound(cell[side], 0, d.cells.shape.cells[side]);
    if (lanes > 1 && func.name() == d.loaded.name()) func.vectorize(cell[0], lanes);
    for (const Var& along : cell) func.unroll(along);
  }
  d.stored.unroll(d.channel);
  d.cells.places.compute_at(d.output, thread);
  exchange_with_neighbours(pipeline, target);
  keep_loads_on_device(pipeline);
  keep_promises(pipeline);
}

}  // namespace halation::generators
