// On CUDA, one launch takes the interior, and another the four boxes of the border around it.
#include <algorithm>
#include <bit>

#include "runtime/pipeline/launches.h"
#include "schedules/tuning/pipeline.h"

namespace halation::detail::pipeline {

namespace {

using contract::pipeline::aligned_elements;
using tuning::pipeline::cuda::block_threads;
using tuning::pipeline::cuda::max_idle;
using tuning::pipeline::cuda::min_interior_share;
using Launch = Launches::Launch;

// Null where none suits the views.
const halation_program_kernel* interior_kernel(const Launches& of) {
  if (!of.all_streamed(has_dense_rows) || !of.all_short()) return nullptr;
  if (is_compiled(of.step.aligned_interior) && of.all_streamed(has_aligned_rows))
    return &of.step.aligned_interior;
  return is_compiled(of.step.unaligned_interior) ? &of.step.unaligned_interior : nullptr;
}

// A block is as wide as it can be while few of its threads are idle.
int lane_bits_for(const Step& step, int64_t threads_across, int lanes) {
  while (step.y >= 0 && lanes > 1 &&
         static_cast<double>(round_up(threads_across, lanes)) >
             max_idle * static_cast<double>(threads_across)) {
    lanes /= 2;
  }
  return std::countr_zero(static_cast<unsigned>(lanes));
}

// Whole tiles of threads. The blocks start at x = 0, so that a warp's rows are aligned.
Launch interior_launch(const Launches& of, const halation_program_kernel& kernel,
                       Rectangle& interior) {
  interior = interior_of(of.step, of.bindings.extents,
                         &kernel == &of.step.aligned_interior ? aligned_elements : 1);
  interior.x = {round_up(interior.x.begin, kernel.columns),
                interior.x.end - (interior.x.end % kernel.columns)};
  // A scatter's kernel takes the rows that are left over too.
  if (of.array.kind != HALATION_PROGRAM_SCATTER || interior.y.size() < kernel.rows)
    interior.y.end -= interior.y.size() % kernel.rows;
  // Two kernels would each read most of a small plane.
  const auto area = [](const Rectangle& part) {
    return static_cast<double>(part.x.size() * part.y.size());
  };
  if (area(interior) < min_interior_share * area(of.whole)) interior = {};
  if (interior.empty()) return {};
  const int bits = lane_bits_for(of.step, interior.x.end / kernel.columns, kernel.widest);
  const int64_t across = ceil_div(interior.x.end / kernel.columns, 1 << bits);
  const int64_t down = ceil_div(ceil_div(interior.y.size(), kernel.rows), block_threads >> bits);
  return {0, 0, 0, narrowed(across * down), {box_of(interior, 0, across, bits)}};
}

Launch border_launch(const Launches& of, const Rectangle& interior, int32_t slot) {
  const halation_program_kernel& kernel = of.step.cuda_general;
  const int widest = kernel.widest;
  const int64_t columns = kernel.columns / widest, rows = kernel.rows / (block_threads / widest);
  Launch border{0, 0, slot, 0, {}};
  for (size_t side = 0; const Rectangle& part : border_of(of.whole, interior)) {
    // A thin strip takes wider blocks, so that it has a row for each of their warps.
    int lanes = widest;
    while (kernel.shares_tile == 0 && lanes < block_threads &&
           part.y.size() <= rows * (block_threads / (2 * lanes))) {
      lanes *= 2;
    }
    const int bits = lane_bits_for(
        of.step, kernel.shares_tile != 0 ? widest : ceil_div(part.x.size(), columns), lanes);
    const int64_t across = ceil_div(part.x.size(), columns << bits);
    border.boxes[side++] = box_of(part, border.blocks, across, bits);
    border.blocks = narrowed(border.blocks +
                             (across * ceil_div(part.y.size(), rows * (block_threads >> bits))));
  }
  return border;
}

}  // namespace

// Whichever kernels run: a workspace is asked for without the pointers that choose them.
int64_t max_cuda_blocks(const Launches& launches) {
  int64_t most = border_launch(launches, {}, 0).blocks;
  for (const auto* kernel : {&launches.step.aligned_interior, &launches.step.unaligned_interior}) {
    if (!is_compiled(*kernel)) continue;
    Rectangle interior;
    const int64_t blocks = interior_launch(launches, *kernel, interior).blocks;
    most = std::max(most, blocks + border_launch(launches, interior, 0).blocks);
  }
  return most;
}

void run_cuda_blocks(const Launches& launches, Slots slots) {
  const halation_program_kernel* const fast = interior_kernel(launches);
  Rectangle interior;
  const Launch inner = fast != nullptr ? interior_launch(launches, *fast, interior) : Launch{};
  const Launch border =
      border_launch(launches, interior, slots == Slots::shared ? 0 : inner.blocks);
  for (int64_t z = launches.running.begin; z < launches.running.end; z += max_grid_side) {
    for (auto [kernel, where] :
         {std::pair(&launches.step.cuda_general, border), std::pair(fast, inner)}) {
      where.z = narrowed(z);
      where.depth = narrowed(std::min(launches.running.end - z, max_grid_side));
      if (where.blocks > 0) launches.launch(*kernel, where);
    }
  }
}

}  // namespace halation::detail::pipeline
