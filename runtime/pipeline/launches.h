// A step's kernels with their arguments, and the ways to spread them over its elements.
#pragma once

#include "contract/pipeline.h"
#include "runtime/pipeline/boxes.h"

namespace halation::detail::pipeline {

struct Bindings {
  const Plan& plan;
  const Extents& extents;
  const std::vector<View>& views;  // by array
  const void* const* params;
};

// Which slot of the partial results a kernel is given.
enum class Slots {
  own,     // one for each CPU tile or CUDA block, of each plane
  shared,  // one for each CPU thread, or one for the whole GPU
  ordered  // on the CPU, one for each of so many shares of the tiles, whichever thread takes it
};

struct Launches {
  using Launch = contract::pipeline::Launch<int32_t>;

  // Refuses a step that is past a limit.
  Launches(Call& in, const Bindings& bound, const Step& of);

  // That are worth starting, on the CPU.
  [[nodiscard]] int threads() const;
  // Of Slots::own.
  [[nodiscard]] int64_t slots_per_plane() const;
  // The kernels then write these, as [planes, slots, the rest of the result]. One slot for each
  // kept plane is the result's own memory, with `is_result`.
  View make_partials(int64_t planes, int64_t slots, bool is_result = false);
  // `count` is of the threads, or of the shares.
  void run(Slots slots, int count) const;

  // For the two devices' files.
  [[nodiscard]] bool all_streamed(bool (*test)(const Array&, const View&)) const;
  [[nodiscard]] bool all_short() const;
  void launch(const halation_program_kernel& compiled, Launch where) const;

  Call& call;
  const Bindings& bindings;
  const Step& step;
  const Array& array = bindings.plan.arrays.items[step.writes.items[0]];
  const View& result = bindings.views[step.writes.items[0]];
  Rectangle whole = whole_of(step, bindings.extents);
  int64_t depth = 1,
          kept = 1;    // planes: the outer axes as one, and those of them that the result has
  Interval running;    // the planes that run() takes, which at first are all
  int32_t copies = 1;  // of a histogram's bins in each slot, on the CPU

 private:
  std::vector<int32_t> extents_;
  std::vector<Buffer> buffers_;
};

int32_t narrowed(int64_t value);
bool has_short_offsets(const View& view);
bool is_compiled(const halation_program_kernel& kernel);
contract::pipeline::Box<int32_t> box_of(const Rectangle& part, int64_t first_block = 0,
                                        int64_t across = 1, int lane_bits = 0);

// In cuda_blocks.cpp.
int64_t max_cuda_blocks(const Launches& launches);
void run_cuda_blocks(const Launches& launches, Slots slots);

}  // namespace halation::detail::pipeline
