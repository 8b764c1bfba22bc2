#include "runtime/reduce/passes.h"

#include <algorithm>
#include <cstdlib>

#include "kernels/reduce_table.h"
#include "runtime/core/blocks.h"
#include "runtime/core/copy.h"

namespace halation::detail {
namespace {

// The longest run that one lane sums: short enough for f32 and i32, and for parallelism.
constexpr int64_t across_length = 256;
constexpr int64_t along_length = 4096;
// A dense run shorter than this leaves too many lanes idle.
constexpr int64_t shortest_along = 32;

// In an Axis, stride 0 is the input's and stride 1 the output's.
struct Pass {
  View input, output;  // only their data and type matter
  std::vector<Axis> kept;
  Axis summed;
  double divisor;
};

bool runs_along(const Axis& summed) {
  return summed.strides[0] == 1 && summed.extent >= shortest_along;
}

int64_t chunk_length(const Axis& summed) {
  const int64_t reachable = inner_axis_limit / std::max<int64_t>(1, std::abs(summed.strides[0]));
  const int64_t longest = runs_along(summed) ? along_length : across_length;
  return std::max<int64_t>(1, std::min({summed.extent, longest, reachable}));
}

const Kernel* direct_kernel(int input_type, int output_type, double divisor) {
  if (input_type == HALATION_F32 && output_type == HALATION_F32) {
    return &kernels::reduce_f32_f32_across;
  }
  if (input_type != HALATION_U8) return nullptr;
  if (output_type == HALATION_U8) return &kernels::reduce_u8_u8_across;
  return output_type == HALATION_I64 && divisor == 1 ? &kernels::reduce_u8_i64_across : nullptr;
}

// f64 holds every sum of u8 exactly, and keeps a long sum of f32 from drifting.
const Kernel& f64_kernel(int input_type, bool along) {
  using namespace kernels;
  switch (input_type) {
    case HALATION_U8: return along ? reduce_u8_f64_along : reduce_u8_f64_across;
    case HALATION_F32: return along ? reduce_f32_f64_along : reduce_f32_f64_across;
    default: return along ? reduce_f64_f64_along : reduce_f64_f64_across;
  }
}

void run_pass(const Launcher& launcher, const Kernel& kernel, const Pass& pass) {
  const Axis& summed = pass.summed;
  for_each_block(merged(pass.kept), 3, block_limit / summed.extent, [&](const Block& block) {
    const auto& [x, y, z] = block.axes;
    const Buffer input(element_at(pass.input, block.offsets[0]), pass.input.type,
                       {{x.extent, x.strides[0]},
                        {y.extent, y.strides[0]},
                        {z.extent, z.strides[0]},
                        {summed.extent, summed.strides[0]}});
    launcher.for_work(block.size() * summed.extent)
        .run(kernel, {pass.divisor, input, buffer_of(view_of(block, 1, pass.output))});
  });
}

// Sums `axis` in chunks into f64, and returns those sums: dense, with an index for each chunk.
View sum_chunks(Call& call, const View& input, int axis, double divisor, const View* destination) {
  const Axis whole{input.shape[axis], {input.strides[axis]}};
  const int64_t length = chunk_length(whole);
  View shape = input;
  shape.shape[axis] = ceil_div(whole.extent, length);
  const View sums = destination != nullptr ? *destination : call.scratch_like(shape, HALATION_F64);

  const auto run = [&](int64_t first_chunk, int64_t chunks, int64_t chunk_extent) {
    if (chunks == 0 || chunk_extent == 0) return;
    View from = slice(input, axis, first_chunk * length, chunks);
    from.strides[axis] *= length;
    const View to = slice(sums, axis, first_chunk, chunks);
    const Axis summed{chunk_extent, whole.strides};
    run_pass(call.launcher(), f64_kernel(input.type, runs_along(summed)),
             {from, to, axes_of(std::array{from, to}), summed, divisor});
  };
  run(0, whole.extent / length, length);
  run(whole.extent / length, 1, whole.extent % length);
  return sums;
}

// Joins reduced axes that the input steps through evenly, leaving extent 1 in place of one of them.
View join_reduced(View input, const AxisSet& reduced) {
  std::vector<Axis> axes;
  for (int axis = 0; axis < input.rank; ++axis) {
    if (reduced[axis]) axes.push_back({input.shape[axis], {input.strides[axis]}});
  }
  axes = merged(axes);
  for (int axis = 0; axis < input.rank; ++axis) {
    if (!reduced[axis]) continue;
    input.shape[axis] = axes.empty() ? 1 : axes.back().extent;
    input.strides[axis] = axes.empty() ? 0 : axes.back().strides[0];
    if (!axes.empty()) axes.pop_back();
  }
  return input;
}

}  // namespace

void run_sum(Call& call, const View& input, const View& output, const AxisSet& reduced,
             double divisor) {
  if (element_count(input) == element_count(output)) {
    copy(call.launcher(), input, output);
    return;
  }
  View current = join_reduced(input, reduced);
  for (;;) {
    // The longest axis first, because that leaves the fewest partial sums.
    int axis = -1;
    for (int candidate = 0; candidate < input.rank; ++candidate) {
      if (reduced[candidate] && (axis < 0 || current.shape[candidate] > current.shape[axis])) {
        axis = candidate;
      }
    }
    const Axis summed{current.shape[axis], {current.strides[axis]}};
    if (element_count(current) != element_count(output) * summed.extent ||
        chunk_length(summed) < summed.extent) {
      current = sum_chunks(call, current, axis, 1, nullptr);
      continue;
    }

    const Kernel* direct = direct_kernel(current.type, output.type, divisor);
    if (direct != nullptr && !runs_along(summed)) {
      const View first = slice(current, axis, 0, 1);
      run_pass(call.launcher(), *direct,
               {first, output, axes_of(std::array{first, output}), summed, divisor});
    } else if (output.type == HALATION_F64) {
      sum_chunks(call, current, axis, divisor, &output);
    } else {
      copy(call.launcher(), sum_chunks(call, current, axis, divisor, nullptr), output);
    }
    return;
  }
}

}  // namespace halation::detail
