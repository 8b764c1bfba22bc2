// Chooses between an algorithm's two schedules, which argument-dependent lookup finds.
#pragma once

#include <Halide.h>

namespace halation::generators {

template <class Algorithm, class... Layout>
void schedule(Algorithm& algorithm, const Halide::Target& target, const Layout&... layout) {
  if (target.has_gpu_feature()) {
    schedule_cuda(algorithm, layout...);
  } else {
    schedule_cpu(algorithm, target, layout...);
  }
}

}  // namespace halation::generators
