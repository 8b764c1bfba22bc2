// Conversion on CUDA. A thread takes a few elements of a long row. Otherwise it takes one, over all
// three axes at once, since any may be short.
#include "generators/transfer/schedule.h"
#include "schedules/tuning/runtime.h"

namespace halation::generators::transfer {

using namespace Halide;

namespace {

namespace tuned = tuning::runtime::cuda;

}  // namespace

void schedule_cuda(Convert& c) {
  const Var element("element"), block("block"), thread("thread"), item("item");
  const int span = tuned::threads * tuned::items;
  for (int index = 0; index < std::ssize(c.sources); ++index) {
    // Specialising is what keeps the other sources, which are the wrong size, from being read.
    Stage source = c.output.specialize(c.source == index);
    source.specialize(c.output.output_buffer().width() >= span)
        .split(c.x, block, c.x, span, TailStrategy::ShiftInwards)
        .split(c.x, item, thread, tuned::threads)
        .reorder(item, thread)
        .unroll(item)
        .fuse(block, c.y, block)
        .fuse(block, c.z, block)
        .gpu_threads(thread)
        .gpu_blocks(block)
        .never_partition_all();
    source.fuse(c.x, c.y, element)
        .fuse(element, c.z, element)
        .gpu_tile(element, block, thread, tuned::threads, TailStrategy::GuardWithIf)
        .never_partition_all();
  }
  c.output.specialize_fail("unknown source type");
}

void schedule_cuda(Constants& c) {
  const Var block("block"), thread("thread");
  c.output.gpu_tile(c.i, block, thread, tuned::threads, TailStrategy::GuardWithIf);
}

}  // namespace halation::generators::transfer
