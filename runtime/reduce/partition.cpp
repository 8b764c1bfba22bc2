#include "runtime/reduce/partition.h"

#include <algorithm>
#include <bit>

namespace halation::detail::reduce {
namespace {

using namespace contract::reduce;

// No lane adds more terms than this in one pass, which docs/reduce.md's bound relies on.
constexpr int64_t longest_chain = 1024;
constexpr int64_t warp = 32;

constexpr struct {
  int64_t longest_short_row = 31;
  int64_t widest_short_row = 128;  // its kernel prefetches all that lies between the rows
  int64_t planes = 256;            // of one partial state: more would leave too few tiles
  int64_t converted_planes = 64;   // more would make a tile's runs of each too short
  int64_t min_steps = 16;          // of one partial state: fewer would leave the next pass too much
  int64_t tile_elements = 1 << 18;
  int64_t tile_width = 8192;      // across planes, so that each is read in long runs
  int64_t min_tile_width = 1024;  // where the threads would otherwise go short of tiles
  int64_t tiles_per_thread = 4;
} cpu;

constexpr struct {
  int64_t longest_alone = 5;  // of a dense row that one thread folds: more overflow the cache
  int64_t few_channels =
      8;  // may lie between a thread group's elements, as its neighbours use them
  int64_t few_outputs = 8192;  // thread groups take these whatever the strides, from the cache
  int64_t few_elements = 1 << 21;
  int64_t min_steps = 16;

  int64_t short_lane_elements = 4;  // that a lane takes, until a thread group is a warp
  int64_t lane_elements = 8;        // and from there on
  int64_t lanes = 1 << 19;          // in all, below which thread groups grow
  int64_t groups = 16384;           // of a whole block each, into which long rows are cut
  int64_t group_elements = 4096;    // at least

  int64_t enough_outputs = 1'000'000;  // across: fewer do not fill the device
  int64_t wanted_outputs = 1 << 21;
} gpu;

// What bounds the workspace. The CPU's tiles stay in its caches, and CUDA's repay their launches.
struct ScratchLimits {
  int64_t outputs, converted_bytes, partials;
};

ScratchLimits scratch_limits(const Launcher& launcher) {
  return launcher.on_cuda() ? ScratchLimits{1 << 23, 1 << 27, 1 << 23}
                            : ScratchLimits{8192, 1 << 18, 1 << 20};
}

// The outputs that lie between one folded element and the next.
int64_t inner_count(const Pass& pass) {
  int64_t count = 1;
  for (const Axis& axis : pass.others) {
    if (axis.strides[in_source] < pass.reduced_axis.strides[in_source]) count *= axis.extent;
  }
  return count;
}

int element_bytes(const Pass& pass) {
  return static_cast<int>(halation_type_size(pass.strategy.kernels->input));
}

int64_t cpu_partial_count(const Pass& pass) {
  const int64_t length = pass.reduced_axis.extent;
  if (pass.is_inner) return ceil_div(length, longest_chain * row_lanes(element_bytes(pass)));
  const int64_t inner = inner_count(pass);
  if (inner == 1 && length <= longest_chain) return 1;
  const int64_t needed = ceil_div(length, pass.converts ? cpu.converted_planes : cpu.planes);
  // Partial states side by side make a few channels into a row that fills vectors.
  const int64_t filling = ceil_div(cpu_vector_bytes / element_bytes(pass), inner);
  return inner > 1 && length / filling >= cpu.min_steps ? std::max(needed, filling) : needed;
}

int64_t cuda_partial_count(const Pass& pass) {
  const int64_t length = pass.reduced_axis.extent;
  const int64_t outputs = pass.output_count();
  if (pass.is_inner) {
    return std::max(ceil_div(length, longest_chain * threads),
                    length <= 2 * gpu.group_elements
                        ? 1
                        : std::min(gpu.groups / outputs, length / gpu.group_elements));
  }
  const int64_t needed = ceil_div(length, longest_chain);
  if (outputs >= gpu.enough_outputs) return needed;
  return std::max(needed, std::min(gpu.wanted_outputs / outputs, length / gpu.min_steps));
}

}  // namespace

bool should_run_inner(const Launcher& launcher, const Pass& pass) {
  if (!pass.strategy.kernels->has_inner(launcher)) return false;
  const int64_t length = pass.reduced_axis.extent;
  if (!launcher.on_cuda()) {
    return inner_count(pass) == 1 && (pass.converts || pass.reduced_axis.strides[in_source] == 1) &&
           length >= row_lanes(element_bytes(pass));
  }
  const int64_t outputs = pass.output_count();
  return length > gpu.longest_alone &&
         (inner_count(pass) <= gpu.few_channels ||
          (outputs <= gpu.few_outputs && outputs * length <= gpu.few_elements));
}

int64_t partial_count(const Launcher& launcher, const Pass& pass) {
  return launcher.on_cuda() ? cuda_partial_count(pass) : cpu_partial_count(pass);
}

int64_t tile_size(const Launcher& launcher, const Pass& pass, bool uses_scratch) {
  const int64_t length = pass.reduced_axis.extent;
  // The kernel for thread groups sees a whole block's threads for each block's few outputs.
  int64_t size = block_limit / std::max<int64_t>(length, pass.is_inner ? threads : 1);
  if (!launcher.on_cuda()) {
    const int64_t share = pass.output_count() / (cpu.tiles_per_thread * launcher.threads);
    const int64_t width = std::clamp(share, cpu.min_tile_width, cpu.tile_width);
    size = std::max(cpu.tile_elements / length, std::min(inner_count(pass), width));
  }
  const ScratchLimits limits = scratch_limits(launcher);
  if (uses_scratch) size = std::min(size, limits.outputs);
  if (pass.converts) size = std::min(size, limits.converted_bytes / element_bytes(pass) / length);
  return std::clamp<int64_t>(size, 1, pass.output_count());
}

int64_t max_partials(const Launcher& launcher) {
  return scratch_limits(launcher).partials;
}

bool are_short_rows(int64_t length, int64_t step) {
  const bool is_shuffled = length == step && length <= shuffled_channels;
  return !is_shuffled && length >= vec4 && length <= cpu.longest_short_row &&
         step <= cpu.widest_short_row;
}

int64_t group_size(int64_t length, int64_t outputs) {
  // A short row takes more lanes than its length asks for, so that a warp reads long runs. So do
  // few outputs, to fill the device.
  const auto for_runs =
      static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(length / gpu.short_lane_elements)));
  const int64_t for_length =
      length <= gpu.short_lane_elements * warp ? for_runs : ceil_div(length, gpu.lane_elements);
  const int64_t wanted = std::max(for_length, std::min(length / 2, gpu.lanes / outputs));
  return std::clamp<int64_t>(static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(wanted))),
                             min_group, threads);
}

}  // namespace halation::detail::reduce
