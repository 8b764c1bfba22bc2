// On the CPU, a task is a tile in some planes: the interior's kernel takes what it can of it, and
// the general one the rest. A reduction's tiles depend on the shape alone, so that floats add up
// alike on any number of threads.
#pragma once

#include "runtime/pipeline/launches.h"

namespace halation::detail::pipeline {

class CpuKernels {
 public:
  explicit CpuKernels(const Launches& launches);

  void run(const Rectangle& tile, const Interval& planes, int32_t slot) const;

 private:
  const Launches& launches_;
  Rectangle interior_;
};

// One of so many, which start at whole vectors.
Interval column_strip(int64_t width, int64_t strips, int64_t strip);

int64_t cpu_tile_count(const Launches& launches);
void run_cpu_tiles(const Launches& launches, Slots slots, int count);

}  // namespace halation::detail::pipeline
