#include "runtime/reduce/partition.h"

#include <algorithm>
#include <bit>

#include "schedules/tuning/reduce.h"

namespace halation::detail::reduce {
namespace {

namespace tuned = tuning::reduce;

using contract::cpu_vector_bytes;
using contract::vec4;
using contract::warp;
using tuned::cpu::row_lanes;
using tuned::cuda::threads;

// No lane adds more terms than this in one pass, which docs/reference/reduce.md's bound relies on.
constexpr int64_t longest_chain = 1024;

struct ScratchLimits {
  int64_t outputs, converted_bytes, partials;
};

ScratchLimits scratch_limits(const Launcher& launcher) {
  return launcher.on_cuda() ? ScratchLimits{tuned::cuda::scratch_outputs,
                                            tuned::cuda::converted_bytes, tuned::cuda::max_partials}
                            : ScratchLimits{tuned::cpu::scratch_outputs,
                                            tuned::cpu::converted_bytes, tuned::cpu::max_partials};
}

// The outputs that lie between one reduced element and the next.
int64_t inner_count(const Pass& pass) {
  int64_t count = 1;
  for (const Axis& axis : pass.others) {
    if (axis.strides[in_source] < pass.reduced_axis.strides[in_source]) count *= axis.extent;
  }
  return count;
}

int element_bytes(const Pass& pass) {
  return static_cast<int>(halation_type_size(pass.strategy.accumulator.input));
}

int64_t cpu_partial_count(const Pass& pass) {
  const int64_t length = pass.reduced_axis.extent;
  if (pass.is_inner) return ceil_div(length, longest_chain * row_lanes(element_bytes(pass)));
  const int64_t inner = inner_count(pass);
  if (inner == 1 && length <= longest_chain) return 1;
  const int64_t needed = ceil_div(
      length, pass.converts ? tuned::cpu::converted_state_planes : tuned::cpu::state_planes);
  // Partial states side by side make a few channels into a row that fills vectors.
  const int64_t filling = ceil_div(cpu_vector_bytes / element_bytes(pass), inner);
  return inner > 1 && length / filling >= tuned::cpu::min_state_elements ? std::max(needed, filling)
                                                                         : needed;
}

int64_t cuda_partial_count(const Pass& pass) {
  const int64_t length = pass.reduced_axis.extent;
  const int64_t outputs = pass.output_count();
  if (pass.is_inner) {
    return std::max(ceil_div(length, longest_chain * threads),
                    length <= 2 * tuned::cuda::min_block_elements
                        ? 1
                        : std::min(tuned::cuda::busy_blocks / outputs,
                                   length / tuned::cuda::min_block_elements));
  }
  const int64_t needed = ceil_div(length, longest_chain);
  if (outputs >= tuned::cuda::enough_outputs) return needed;
  return std::max(needed, std::min(tuned::cuda::wanted_outputs / outputs,
                                   length / tuned::cuda::min_state_elements));
}

}  // namespace

int64_t weight_of(const Pass& pass) {
  return pass.strategy.accumulator.field_count() > 2 ? tuned::cuda::heavy_factor : 1;
}

bool should_run_inner(const Launcher& launcher, const Pass& pass) {
  if (!pass.strategy.accumulator.inner.runs_on(launcher.isa)) return false;
  const int64_t length = pass.reduced_axis.extent;
  if (!launcher.on_cuda()) {
    return inner_count(pass) == 1 && (pass.converts || pass.reduced_axis.strides[in_source] == 1) &&
           length >= row_lanes(element_bytes(pass));
  }
  const int64_t outputs = pass.output_count();
  const int64_t in_word = contract::reduce::row_word_bytes / element_bytes(pass);
  const bool has_words = pass.strategy.accumulator.kernel(Reduction::Layout::outer_words) &&
                         pass.reduced_axis.strides[in_source] == 1 && length % in_word == 0;
  // A variance has a kernel for rows that one thread takes.
  const bool is_variance = pass.strategy.accumulator.operation == Reduction::Operation::moments;
  const int64_t unpacked = is_variance ? weight_of(pass) : 1;
  return length > tuned::cuda::max_row_alone * (has_words ? in_word : unpacked) &&
         (inner_count(pass) <= tuned::cuda::few_channels ||
          (outputs <= tuned::cuda::few_outputs && outputs * length <= tuned::cuda::few_elements));
}

int64_t partial_count(const Launcher& launcher, const Pass& pass) {
  const int64_t fewest =
      ((pass.reduced_axis.extent - 1) / pass.strategy.accumulator.longest_run()) + 1;
  return std::max(fewest, launcher.on_cuda() ? cuda_partial_count(pass) : cpu_partial_count(pass));
}

int64_t tile_size(const Launcher& launcher, const Pass& pass, bool uses_scratch) {
  const int64_t length = pass.reduced_axis.extent;
  // The kernel for thread groups sees a whole block's threads for each block's few outputs.
  int64_t size = block_limit / std::max<int64_t>(length, pass.is_inner ? threads : 1);
  if (!launcher.on_cuda()) {
    const int64_t share = pass.output_count() / (tuned::cpu::tiles_per_thread * launcher.threads);
    const int64_t width = std::clamp(share, tuned::cpu::min_tile_width, tuned::cpu::tile_width);
    size = std::max(tuned::cpu::tile_elements / length, std::min(inner_count(pass), width));
  }
  const ScratchLimits limits = scratch_limits(launcher);
  if (uses_scratch) size = std::min(size, limits.outputs);
  if (pass.converts) size = std::min(size, limits.converted_bytes / element_bytes(pass) / length);
  return std::clamp<int64_t>(size, 1, pass.output_count());
}

int64_t max_partials(const Launcher& launcher) {
  return scratch_limits(launcher).partials;
}

bool are_short_rows(int64_t length, int64_t stride, int type) {
  const bool is_shuffled =
      length == stride && length <= tuned::cpu::shuffled_channels(
                                        static_cast<int>(halation_type_size(type)), is_float(type));
  return !is_shuffled && length >= vec4 && length <= tuned::cpu::max_short_row &&
         stride <= tuned::cpu::max_short_row_stride;
}

int64_t group_size(int64_t length, int64_t outputs) {
  // A short row takes more lanes than its length asks for, so that a warp reads long runs. So do
  // few outputs, to fill the device.
  const auto for_runs = static_cast<int64_t>(
      std::bit_floor(static_cast<uint64_t>(length / tuned::cuda::short_thread_elements)));
  const int64_t for_length = length <= tuned::cuda::short_thread_elements * warp
                                 ? for_runs
                                 : ceil_div(length, tuned::cuda::thread_elements);
  const int64_t wanted =
      std::max(for_length, std::min(length / 2, tuned::cuda::busy_threads / outputs));
  return std::clamp<int64_t>(static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(wanted))),
                             tuned::cuda::items, threads);
}

}  // namespace halation::detail::reduce
