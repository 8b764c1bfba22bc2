#include "runtime/reduce/launch.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "runtime/reduce/partition.h"
#include "schedules/tuning/reduce.h"

namespace halation::detail::reduce {
namespace {

using namespace contract::reduce;

using tuning::reduce::cpu::row_batch;
using tuning::reduce::cuda::items;
using tuning::reduce::cuda::threads;

// The partial states of a CUDA block.
constexpr int slots = threads * items;
constexpr int z_axis = 0, y_axis = 1, x_axis = 2, r_axis = 3;

// `describe` makes the kernel's view of one field of the target.
template <class Describe>
void run_kernel(const Launcher& launcher, TypedKernel<Reduction> kernel, const Pass& pass,
                const Fields& source, const Fields& target, int group_bits,
                const Describe& describe) {
  const Strategy& strategy = pass.strategy;
  const Accumulator& accumulator = strategy.accumulator;
  const int64_t index_stride = pass.reduced_axis.strides[in_index];
  const int flags =
      strategy.flags ^ (accumulator.ranks_by_position() && index_stride < 0 ? later : 0);

  // An absent field is read and ignored, so the first stands in.
  const auto field = [](const Fields& fields, int index) {
    return fields[index].type != 0 ? fields[index] : fields[0];
  };
  const View& from = source[0];
  int64_t span = 1;
  for (int axis = 0; axis < from.rank; ++axis) span += (from.shape[axis] - 1) * from.strides[axis];
  const auto carried = [&](int index) {
    return Buffer(field(source, index).data, HALATION_I64, {{span}});
  };
  // A whole sum may store the bits of an f64.
  const auto output = [&](int index) {
    Buffer buffer = describe(field(target, index));
    if (index == 0) buffer.type = kernel.kernel->outputs[0];
    return buffer;
  };
  // The kernel takes its four scalars of 16 bits in one, from the lowest up.
  const auto& [addend, multiplier, shift, even_divisor] = strategy.reciprocal;
  const uint64_t reciprocal =
      addend | ((multiplier & 0xffff) << 16) | (shift << 32) | (even_divisor << 48);
  launcher.run(kernel, {.flags = flags,
                        .divisor = strategy.divisor,
                        .alpha = strategy.alpha,
                        .reciprocal = reciprocal,
                        .first_index = pass.first_index,
                        .index_stride = index_stride,
                        .group_bits = group_bits,
                        .extents = {from.shape[x_axis], from.shape[y_axis], from.shape[z_axis],
                                    from.shape[r_axis]},
                        .strides = {from.strides[x_axis], from.strides[y_axis],
                                    from.strides[z_axis], from.strides[r_axis]},
                        .input = Buffer(from.data, from.type, {{span}}),
                        .carried = {carried(1), carried(2), carried(3)},
                        .output = {output(0), output(1), output(2), output(3)}});
}

TypedKernel<Reduction> usual_kernel(const Pass& pass) {
  return pass.is_inner ? pass.strategy.accumulator.inner : pass.strategy.accumulator.outer;
}

Fields sliced(Fields fields, int axis, int64_t begin, int64_t count) {
  for (View& field : fields) field = slice(field, axis, begin, count);
  return fields;
}

void reduce_on_cpu(const Launcher& launcher, const Pass& pass, const Fields& source,
                   const Fields& target) {
  const auto run = [&](TypedKernel<Reduction> kernel, int64_t first, int64_t count) {
    run_kernel(launcher, kernel, pass, sliced(source, x_axis, first, count),
               sliced(target, x_axis, first, count), 0, [](View field) {
                 field.strides[x_axis] = 1;  // whatever it is for a width of 1
                 return buffer_of(field);
               });
  };
  const View& from = source[0];
  const int64_t width = from.shape[x_axis];
  const TypedKernel<Reduction> short_rows = pass.strategy.accumulator.short_rows;
  if (!short_rows || width < row_batch || from.strides[r_axis] != 1 ||
      !are_short_rows(from.shape[r_axis], from.strides[x_axis], from.type)) {
    run(usual_kernel(pass), 0, width);
    return;
  }
  run(short_rows, 0, width / row_batch * row_batch);
  if (width % row_batch != 0) run(short_rows, width - row_batch, row_batch);
}

Fields with_y_as_z(Fields fields) {
  for (View& field : fields) {
    field.shape[z_axis] = std::exchange(field.shape[y_axis], 1);
    field.strides[z_axis] = field.strides[y_axis];
  }
  return fields;
}

// Does the whole words of a row of dense RGB pixels, and returns how many pixels that was.
int64_t make_grey(const Launcher& launcher, const Pass& pass, const View& from, const View& to) {
  const int64_t channels = from.shape[r_axis];
  const int64_t words = to.shape[x_axis] / word_bytes;
  if (!is_mean_of_bytes(pass.strategy) || channels != grey_channels || words < slots ||
      element_count(to) != to.shape[x_axis] || from.strides[r_axis] != 1 ||
      from.strides[x_axis] != channels || !is_aligned(from.data, word_bytes) ||
      !is_aligned(to.data, word_bytes)) {
    return 0;
  }
  launcher.run(kernels::Grey::find({.type = HALATION_U8}),
               {.input = Buffer(from.data, HALATION_U32, {{words * channels}}),
                .output = Buffer(to.data, HALATION_U32, {{words}})});
  return words * word_bytes;
}

// With so many elements along an axis as one, where they lie so.
std::optional<Fields> in_words(const View& from, int axis, int64_t elements) {
  const int64_t bytes = elements * static_cast<int64_t>(halation_type_size(from.type));
  if (from.strides[axis] != 1 || from.shape[axis] % elements != 0 ||
      !is_aligned(from.data, bytes)) {
    return std::nullopt;
  }
  View words = from;
  words.type = bytes == sizeof(uint32_t) ? HALATION_U32 : HALATION_U64;
  words.shape[axis] /= elements;
  for (int other = 0; other < from.rank; ++other) {
    if (other == axis || from.shape[other] == 1) continue;
    if (from.strides[other] % elements != 0) return std::nullopt;
    words.strides[other] /= elements;
  }
  return Fields{words};
}

// A GPU's kernel, and the source as that takes it.
struct Loading {
  Reduction::Layout layout;
  Fields source;
};

Loading loading_for(const Pass& pass, const Fields& source) {
  using enum Reduction::Layout;
  if (pass.strategy.accumulator.kernel(outer_words)) {
    const View& from = source[0];
    const auto in_row = static_cast<int64_t>(row_word_bytes / halation_type_size(from.type));
    if (const auto words = in_words(from, r_axis, in_row)) {
      return {pass.is_inner ? inner_words : outer_words, *words};
    }
    if (const auto words = in_words(from, x_axis, column_word_elements);
        words && !pass.is_inner && pass.strategy.accumulator.kernel(across_words)) {
      return {across_words, *words};
    }
  }
  return {pass.is_inner ? inner : outer, source};
}

void reduce_on_cuda(const Launcher& launcher, const Pass& pass, const Fields& source,
                    const Fields& target) {
  const int64_t width = target[0].shape[x_axis];
  const int64_t height = target[0].shape[y_axis];
  const int64_t depth = target[0].shape[z_axis];
  const Loading loading = loading_for(pass, source);
  const int64_t group = pass.is_inner
                            ? group_size(ceil_div(loading.source[0].shape[r_axis], weight_of(pass)),
                                         element_count(target[0]))
                            : 1;
  const auto has_gaps = [&](const View& field) {
    return field.type != 0 && height > 1 && field.strides[y_axis] != width;
  };
  // Three channels in a block of four thread groups leave one idle. For a light accumulator, that
  // beats two blocks reading the same pixels.
  const bool straddles = slots / group == width + 1 && height > 1 && depth == 1 &&
                         pass.strategy.accumulator.field_count() == 1;
  if (straddles || std::ranges::any_of(target, has_gaps)) {
    for (int64_t z = 0; z < depth; ++z) {
      reduce_on_cuda(launcher, pass, with_y_as_z(sliced(source, z_axis, z, 1)),
                     with_y_as_z(sliced(target, z_axis, z, 1)));
    }
    return;
  }

  const int64_t blocks = ceil_div(width * height, slots / group);
  Buffer::Dimension lanes{threads};
  Buffer::Dimension rows = pass.is_inner ? Buffer::Dimension{blocks, slots / group}
                                         : Buffer::Dimension{blocks * items, threads};
  if (loading.layout == Reduction::Layout::across_words) {
    lanes = {width * height};
    rows = {1};
  }
  const int group_bits = std::countr_zero(static_cast<uint64_t>(group));
  for (int64_t z = 0; z < depth; z += max_grid_side) {
    const int64_t count = std::min(max_grid_side, depth - z);
    run_kernel(launcher, pass.strategy.accumulator.kernel(loading.layout), pass,
               sliced(loading.source, z_axis, z, count), sliced(target, z_axis, z, count),
               group_bits, [&](const View& field) {
                 return Buffer(field.data, field.type,
                               {lanes, rows, {count, field.strides[z_axis]}});
               });
  }
}

}  // namespace

void launch_reduction(const Launcher& launcher, const Pass& pass, const Fields& source,
                      const Fields& target) {
  const int64_t done = make_grey(launcher, pass, source[0], target[0]);
  const int64_t rest = target[0].shape[x_axis] - done;
  if (rest == 0) return;
  const auto accumulator = launcher.on_cuda() ? reduce_on_cuda : reduce_on_cpu;
  accumulator(launcher, pass, sliced(source, x_axis, done, rest),
              sliced(target, x_axis, done, rest));
}

void launch_epilogue(const Launcher& launcher, const Epilogue& epilogue, const Fields& state,
                     const View& previous, const View& result) {
  // An absent field is read and ignored, so the first stands in.
  const auto bits = [&](const View& field) {
    return Buffer(field.type != 0 ? field.data : state[0].data, HALATION_I64,
                  {{element_count(result)}});
  };
  launcher.run(kernels::Epilogue::find({}),
               {.state = static_cast<int>(epilogue.state),
                .result = static_cast<int>(epilogue.result),
                .flags = epilogue.flags,
                .divisor = epilogue.divisor,
                .alpha = epilogue.alpha,
                .beta = epilogue.beta,
                .fields = {bits(state[0]), bits(state[1]), bits(state[2]), bits(state[3])},
                .previous = bits(previous),
                .output = bits(result)});
}

}  // namespace halation::detail::reduce
