// A word's positions are one vector.
#include "generators/positions/schedule.h"

namespace halation::generators::positions {

void schedule_cpu(SerialPositions& p) {
  p.starts.compute_root().update(0).unscheduled();
  p.starts.update(1).unscheduled();
  p.positions.update().allow_race_conditions().vectorize(p.lanes.x);
}

}  // namespace halation::generators::positions
