// Conversion on the CPU. It runs on one thread, because its callers are already tiled over threads.
#include "generators/transfer/schedule.h"

namespace halation::generators::transfer {

using namespace Halide;

void schedule_cpu(Convert& c, const Target& target) {
  const int lanes = target.natural_vector_size<float>();
  const OutputImageParam output = c.output.output_buffer();
  for (int index = 0; const ImageParam& source : c.sources) {
    // Specialising is what keeps the other sources, which are the wrong size, from being read.
    c.output.specialize(c.source == index++)
        .specialize(source.dim(0).stride() == 1 && output.dim(0).stride() == 1 &&
                    output.width() >= lanes)
        .vectorize(c.x, lanes, TailStrategy::ShiftInwards);
  }
  c.output.specialize_fail("unknown source type");
}

}  // namespace halation::generators::transfer
