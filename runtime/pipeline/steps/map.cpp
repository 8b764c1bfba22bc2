// The kernels write the elements themselves.
#include "runtime/pipeline/step.h"

namespace halation::detail::pipeline {

void run_map(Launches& launches) {
  launches.run(Slots::own, launches.threads());
}

}  // namespace halation::detail::pipeline
