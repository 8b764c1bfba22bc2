// Conversion on CUDA. A thread takes a few elements of a long row. Otherwise it takes one, over all
// three axes at once, since any may be short.
#include "generators/transfer/schedule.h"

namespace halation::generators::transfer {

using namespace Halide;

namespace {

constexpr struct {
  int threads = 256;
  int items = 8;  // loads that a thread has in flight
} tuning;

}  // namespace

void schedule_cuda(Convert& c) {
  const Var element("element"), block("block"), thread("thread"), item("turn");
  const int span = tuning.threads * tuning.items;
  for (int index = 0; index < std::ssize(c.sources); ++index) {
    // Specialising is what keeps the other sources, which are the wrong size, from being read.
    Stage source = c.output.specialize(c.source == index);
    source.specialize(c.output.output_buffer().width() >= span)
        .split(c.x, block, c.x, span, TailStrategy::ShiftInwards)
        .split(c.x, item, thread, tuning.threads)
        .reorder(item, thread)
        .unroll(item)
        .fuse(block, c.y, block)
        .fuse(block, c.z, block)
        .gpu_threads(thread)
        .gpu_blocks(block)
        .never_partition_all();
    source.fuse(c.x, c.y, element)
        .fuse(element, c.z, element)
        .gpu_tile(element, block, thread, tuning.threads, TailStrategy::GuardWithIf)
        .never_partition_all();
  }
  c.output.specialize_fail("unknown source type");
}

void schedule_cuda(Constants& c) {
  const Var block("block"), thread("thread");
  c.output.gpu_tile(c.i, block, thread, tuning.threads, TailStrategy::GuardWithIf);
}

}  // namespace halation::generators::transfer
