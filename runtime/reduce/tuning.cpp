#include "runtime/reduce/tuning.h"

#include <algorithm>
#include <bit>

namespace halation::detail {
namespace {

using namespace contract::reduce;

// No lane adds more terms than this in one pass, which docs/reduce.md's bound relies on.
constexpr int64_t longest_chain = 1024;

constexpr struct {
  int64_t longest_short_row = 31;
  int64_t widest_short_row = 128;  // its kernel prefetches all that lies between the rows
  int64_t planes = 256;            // more would leave too few tiles for the threads
  int64_t converted_planes = 64;   // more would make a tile's runs of each too short
  int64_t least_steps = 16;        // fewer would leave the next pass too much
  int64_t tile_elements = 1 << 18;
  int64_t tile_width = 8192;  // across planes, so that each is read in long runs
  int64_t scratch_outputs = 8192;
  int64_t converted_bytes = 1 << 18;
  int64_t partials = 1 << 20;
} cpu;

constexpr struct {
  int64_t longest_alone = 8;   // of a dense row that one thread folds
  int64_t lane_elements = 8;   // of a row that a team folds
  int64_t few_outputs = 8192;  // teams take these whatever the strides, as the cache holds them
  int64_t few_elements = 1 << 21;
  int64_t teams = 16384;  // of a whole block each, that fill the device
  int64_t team_elements = 4096;
  int64_t enough_outputs = 200'000;
  int64_t wanted_outputs = 1 << 19;
  int64_t least_steps = 16;
  int64_t scratch_outputs = 1 << 23;
  int64_t converted_bytes = 1 << 25;
  int64_t partials = 1 << 23;
  int64_t fill = 1 << 19;
} gpu;

int64_t output_count(const Pass& pass) {
  int64_t count = 1;
  for (const Axis& axis : pass.others) count *= axis.extent;
  return count;
}

// The outputs that lie between one folded element and the next.
int64_t inner_count(const Pass& pass) {
  int64_t count = 1;
  for (const Axis& axis : pass.others) {
    if (axis.strides[in_source] < pass.folded.strides[in_source]) count *= axis.extent;
  }
  return count;
}

int element_bytes(const Pass& pass) {
  return static_cast<int>(halation_type_size(pass.method.kernels->input));
}

int64_t cpu_partial_count(const Pass& pass) {
  const int64_t length = pass.folded.extent;
  if (pass.along) return ceil_div(length, longest_chain * row_lanes(element_bytes(pass)));
  const int64_t inner = inner_count(pass);
  if (inner == 1 && length <= longest_chain) return 1;
  const int64_t needed = ceil_div(length, pass.converts ? cpu.converted_planes : cpu.planes);
  // Partial states side by side make a few channels into a row that fills vectors.
  const int64_t filling = ceil_div(cpu_vector_bytes / element_bytes(pass), inner);
  return inner > 1 && length / filling >= cpu.least_steps ? std::max(needed, filling) : needed;
}

int64_t cuda_partial_count(const Pass& pass) {
  const int64_t length = pass.folded.extent;
  const int64_t outputs = output_count(pass);
  if (pass.along) {
    return std::max(ceil_div(length, longest_chain * threads),
                    length <= 2 * gpu.team_elements
                        ? 1
                        : std::min(gpu.teams / outputs, length / gpu.team_elements));
  }
  const int64_t needed = ceil_div(length, longest_chain);
  if (outputs >= gpu.enough_outputs) return needed;
  return std::max(needed, std::min(gpu.wanted_outputs / outputs, length / gpu.least_steps));
}

}  // namespace

bool should_run_along(const Launcher& launcher, const Pass& pass) {
  if (!pass.method.kernels->runs_along(launcher)) return false;
  const int64_t length = pass.folded.extent;
  const bool is_row = inner_count(pass) == 1;
  if (!launcher.on_cuda()) {
    return is_row && (pass.converts || pass.folded.strides[in_source] == 1) &&
           length >= row_lanes(element_bytes(pass));
  }
  const int64_t outputs = output_count(pass);
  return length > gpu.longest_alone &&
         (is_row || (outputs <= gpu.few_outputs && outputs * length <= gpu.few_elements));
}

int64_t partial_count(const Launcher& launcher, const Pass& pass) {
  return launcher.on_cuda() ? cuda_partial_count(pass) : cpu_partial_count(pass);
}

int64_t tile_size(const Launcher& launcher, const Pass& pass, bool uses_scratch) {
  const int64_t length = pass.folded.extent;
  int64_t size = block_limit / std::max<int64_t>(length, 1);
  // The kernel's view of its output has a whole block's threads for each block's few outputs.
  if (launcher.on_cuda() && pass.along) size = std::min(size, block_limit / threads);
  if (!launcher.on_cuda()) {
    size = std::max(cpu.tile_elements / length, inner_count(pass) > 1 ? cpu.tile_width : 1);
  }
  if (uses_scratch)
    size = std::min(size, launcher.on_cuda() ? gpu.scratch_outputs : cpu.scratch_outputs);
  if (pass.converts) {
    const int64_t bytes = launcher.on_cuda() ? gpu.converted_bytes : cpu.converted_bytes;
    size = std::min(size, bytes / element_bytes(pass) / length);
  }
  return std::clamp<int64_t>(size, 1, output_count(pass));
}

int64_t max_partials(const Launcher& launcher) {
  return launcher.on_cuda() ? gpu.partials : cpu.partials;
}

bool are_short_rows(int64_t length, int64_t step) {
  // Up to a quad of channels, the kernel across has shuffles of its own.
  return length > quad && length <= cpu.longest_short_row && step <= cpu.widest_short_row;
}

int64_t team_size(int64_t length, int64_t outputs) {
  // Few outputs take larger teams, to fill the device.
  const int64_t wanted =
      std::max(ceil_div(length, gpu.lane_elements), std::min(length / 2, gpu.fill / outputs));
  return std::clamp<int64_t>(static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(wanted))),
                             min_team, threads);
}

}  // namespace halation::detail
