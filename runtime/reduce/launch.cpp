#include "runtime/reduce/launch.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/reduce_table.h"
#include "runtime/reduce/partition.h"

namespace halation::detail {
namespace {

using namespace contract::reduce;

constexpr int z_axis = 0, y_axis = 1, x_axis = 2, r_axis = 3;

// `describe` makes the kernel's view of one word of the target.
template <class Describe>
void run_kernel(const Launcher& launcher, const Kernel& kernel, const Pass& pass,
                const Words& source, const Words& target, int team_bits, const Describe& describe) {
  const Method& method = pass.method;
  const FoldKernels& fold = *method.kernels;
  const int64_t index_step = pass.folded.strides[in_index];
  const int flags = method.flags ^ (fold.ranks_by_position && index_step < 0 ? later : 0);

  // An absent word is read and ignored, so the first stands in.
  const auto word = [](const Words& words, int index) {
    return words[index].type != 0 ? words[index] : words[0];
  };
  const View& from = source[0];
  int64_t span = 1;
  for (int axis = 0; axis < from.rank; ++axis) span += (from.shape[axis] - 1) * from.strides[axis];
  const std::array inputs{Buffer(from.data, fold.input, {{span}}),
                          Buffer(word(source, 1).data, HALATION_I64, {{span}}),
                          Buffer(word(source, 2).data, HALATION_I64, {{span}})};
  const std::array<Buffer, max_words> outputs{describe(target[0]), describe(word(target, 1)),
                                              describe(word(target, 2))};
  const int64_t* extents = from.shape;
  const int64_t* strides = from.strides;
  const std::array<Argument, 18 + max_words> arguments{
      flags,           method.divisor,  method.alpha,    method.reciprocal, pass.first_index,
      index_step,      team_bits,       extents[x_axis], extents[y_axis],   extents[z_axis],
      extents[r_axis], strides[x_axis], strides[y_axis], strides[z_axis],   strides[r_axis],
      inputs[0],       inputs[1],       inputs[2],       outputs[0],        outputs[1],
      outputs[2]};
  launcher.run(kernel,
               std::span(arguments).first(arguments.size() - max_words + fold.word_count()));
}

const Kernel& usual_kernel(const Pass& pass) {
  return pass.along ? *pass.method.kernels->along : *pass.method.kernels->across;
}

Words sliced(Words words, int axis, int64_t begin, int64_t count) {
  for (View& word : words) word = slice(word, axis, begin, count);
  return words;
}

void fold_on_cpu(const Launcher& launcher, const Pass& pass, const Words& source,
                 const Words& target) {
  const auto run = [&](const Kernel& kernel, int64_t first, int64_t count) {
    run_kernel(launcher, kernel, pass, sliced(source, x_axis, first, count),
               sliced(target, x_axis, first, count), 0, [](View word) {
                 word.strides[x_axis] = 1;  // whatever it is for a width of 1
                 return buffer_of(word);
               });
  };
  const View& from = source[0];
  const int64_t width = from.shape[x_axis];
  const Kernel* short_rows = pass.method.kernels->short_rows;
  if (short_rows == nullptr || width < row_group || from.strides[r_axis] != 1 ||
      !are_short_rows(from.shape[r_axis], from.strides[x_axis])) {
    run(usual_kernel(pass), 0, width);
    return;
  }
  run(*short_rows, 0, width / row_group * row_group);
  if (width % row_group != 0) run(*short_rows, width - row_group, row_group);
}

Words with_y_as_z(Words words) {
  for (View& word : words) {
    word.shape[z_axis] = std::exchange(word.shape[y_axis], 1);
    word.strides[z_axis] = word.strides[y_axis];
  }
  return words;
}

// Does the whole words of a row of dense RGB pixels, and returns how many pixels that was.
int64_t make_grey(const Launcher& launcher, const Pass& pass, const View& from, const View& to) {
  const int64_t channels = from.shape[r_axis];
  const int64_t words = to.shape[x_axis] / word_bytes;
  if (!is_mean_of_bytes(pass.method) || channels != grey_channels || words < slots ||
      element_count(to) != to.shape[x_axis] || from.strides[r_axis] != 1 ||
      from.strides[x_axis] != channels || !is_aligned(from.data, word_bytes) ||
      !is_aligned(to.data, word_bytes)) {
    return 0;
  }
  launcher.run(kernels::reduce_u8_grey, {Buffer(from.data, HALATION_U32, {{words * channels}}),
                                         Buffer(to.data, HALATION_U32, {{words}})});
  return words * word_bytes;
}

void fold_on_cuda(const Launcher& launcher, const Pass& pass, const Words& source,
                  const Words& target) {
  const int64_t width = target[0].shape[x_axis];
  const int64_t height = target[0].shape[y_axis];
  const int64_t depth = target[0].shape[z_axis];
  const int64_t team = pass.along ? team_size(pass.folded.extent, element_count(target[0])) : 1;
  const auto has_gaps = [&](const View& word) {
    return word.type != 0 && height > 1 && word.strides[y_axis] != width;
  };
  // Three channels in a block of four teams leave one idle. For a light fold, that beats two blocks
  // reading the same pixels.
  const bool straddles = slots / team == width + 1 && height > 1 && depth == 1 &&
                         pass.method.kernels->word_count() == 1;
  if (straddles || std::ranges::any_of(target, has_gaps)) {
    for (int64_t z = 0; z < depth; ++z) {
      fold_on_cuda(launcher, pass, with_y_as_z(sliced(source, z_axis, z, 1)),
                   with_y_as_z(sliced(target, z_axis, z, 1)));
    }
    return;
  }

  const int64_t blocks = ceil_div(width * height, slots / team);
  const Buffer::Dimension rows = pass.along ? Buffer::Dimension{blocks, slots / team}
                                            : Buffer::Dimension{blocks * turns, threads};
  const int team_bits = std::countr_zero(static_cast<uint64_t>(team));
  for (int64_t z = 0; z < depth; z += max_grid_side) {
    const int64_t count = std::min(max_grid_side, depth - z);
    run_kernel(launcher, usual_kernel(pass), pass, sliced(source, z_axis, z, count),
               sliced(target, z_axis, z, count), team_bits, [&](const View& word) {
                 return Buffer(word.data, word.type,
                               {{threads}, rows, {count, word.strides[z_axis]}});
               });
  }
}

}  // namespace

void launch_fold(const Launcher& launcher, const Pass& pass, const Words& source,
                 const Words& target) {
  const int64_t done = make_grey(launcher, pass, source[0], target[0]);
  const int64_t rest = target[0].shape[x_axis] - done;
  if (rest == 0) return;
  const auto fold = launcher.on_cuda() ? fold_on_cuda : fold_on_cpu;
  fold(launcher, pass, sliced(source, x_axis, done, rest), sliced(target, x_axis, done, rest));
}

void launch_ending(const Launcher& launcher, const Ending& ending, const Words& state,
                   const View& previous, const View& result) {
  // An absent word is read and ignored, so the first stands in.
  const auto bits = [&](const View& word) {
    return Buffer(word.type != 0 ? word.data : state[0].data, HALATION_I64,
                  {{element_count(result)}});
  };
  launcher.run(kernels::reduce_finish,
               {static_cast<int>(ending.state), static_cast<int>(ending.result), ending.flags,
                ending.divisor, ending.alpha, ending.beta, bits(state[0]), bits(state[1]),
                bits(state[2]), bits(previous), bits(result)});
}

}  // namespace halation::detail
