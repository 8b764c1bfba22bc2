// A pipeline's partial results are few beside its elements, so plain loops serve. Scans take
// vectors.
#include "generators/partials/schedule.h"

namespace halation::generators::partials {

using namespace Halide;

void schedule_cpu(Join& j, const Target& /*target*/) {
  j.joined.compute_at(j.output, j.element);
}

void schedule_cpu(ScanDown& s, const Target& target) {
  s.output.update()
      .reorder(s.across, s.along)
      .vectorize(s.across, target.natural_vector_size(s.output.type()), TailStrategy::GuardWithIf);
}

// A run waits for the one before it, so the rows take turns.
void schedule_cpu(ScanAlong& s) {
  s.output.update(0).allow_race_conditions().vectorize(s.at.x).never_partition_all();
  s.output.update(1).never_partition_all();
  for (Func& level : s.levels) level.compute_at(s.output, s.at.y).vectorize(s.lane);
}

}  // namespace halation::generators::partials
