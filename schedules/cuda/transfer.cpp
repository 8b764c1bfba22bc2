// Conversion on CUDA: an element a thread, over all three axes at once, since any may be short.
#include "schedules/transfer.h"

namespace halation {

using namespace Halide;

namespace {

constexpr struct {
  int threads = 256;
} tuning;

}  // namespace

void schedule_cuda(Convert& c) {
  const Var element("element"), block("block"), thread("thread");
  c.output.fuse(c.x, c.y, element)
      .fuse(element, c.z, element)
      .gpu_tile(element, block, thread, tuning.threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  // Specialising is what keeps the other sources, which are the wrong size, from being read.
  for (int index = 0; index < std::ssize(c.sources); ++index) {
    c.output.specialize(c.source == index);
  }
  c.output.specialize_fail("unknown source type");
}

void schedule_cuda(Constants& c) {
  const Var block("block"), thread("thread");
  c.output.gpu_tile(c.i, block, thread, tuning.threads, TailStrategy::GuardWithIf);
}

}  // namespace halation
