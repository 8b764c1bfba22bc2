// A pipeline's partial results are few beside its elements, so plain loops serve.
#include "generators/partials/schedule.h"

namespace halation::generators::partials {

using namespace Halide;

void schedule_cpu(Join& j, const Target& /*target*/) {
  j.joined.compute_at(j.output, j.element);
}

void schedule_cpu(Scan& s, const Target& /*target*/) {
  s.output.update().never_partition_all();
}

}  // namespace halation::generators::partials
