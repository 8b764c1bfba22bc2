#include "runtime/reduce/pass.h"

#include <algorithm>
#include <utility>

#include "runtime/core/copy.h"
#include "runtime/reduce/launch.h"
#include "runtime/reduce/partition.h"

namespace halation::detail {
namespace {

using contract::reduce::max_words;
using contract::reduce::Result;

int operand_of(int word) {
  return word == 0 ? in_values : in_indices;
}

// Which axis a kernel takes as its x: the densest, unless that is too short for the CPU's vectors.
size_t vector_axis(const Launcher& launcher, const Pass& pass) {
  const auto lanes = static_cast<int64_t>(contract::reduce::cpu_vector_bytes /
                                          halation_type_size(pass.method.kernels->input));
  if (launcher.on_cuda() || pass.along || pass.others.empty() || pass.others[0].extent >= lanes) {
    return 0;
  }
  const auto axes = std::span(pass.others).first(std::min<size_t>(pass.others.size(), 3));
  return std::ranges::max_element(axes, {}, &Axis::extent) - axes.begin();
}

// Whether a kernel can store this word straight into the target.
bool stores_directly(const Launcher& launcher, const Pass& pass, int word) {
  const Method& method = pass.method;
  if (pass.target[word].type != method.kernels->words[word]) return false;
  if (word == 0 && (method.ending || method.is_unsigned)) return false;
  if (pass.others.empty()) return true;
  const int operand = operand_of(word);
  const Axis& x = pass.others[0];
  if (vector_axis(launcher, pass) != 0 || x.strides[operand] != 1) return false;
  if (!launcher.on_cuda() || pass.others.size() == 1) return true;
  // A CUDA block takes outputs that follow one another, and would idle on short runs of them.
  const Axis& y = pass.others[1];
  const bool follows = y.strides[operand] == x.extent;
  if (pass.others.size() == 2 && follows) return true;
  const int64_t run = x.extent * (follows ? y.extent : 1);
  return (follows || pass.others.size() == 2) &&
         run * (pass.along ? team_size(pass.folded.extent, block_limit) : 1) >=
             contract::reduce::slots;
}

class Tiles {
 public:
  Tiles(Call& call, const Pass& pass)
      : pass_(&pass), launcher_(call.launcher()), x_axis_(vector_axis(launcher_, pass)) {
    const int words = pass.method.kernels->word_count();
    for (int word = 0; word < words; ++word) direct_[word] = stores_directly(launcher_, pass, word);
    size_ = tile_size(launcher_, pass, std::ranges::count(direct_, true) < words);

    threads_ = launcher_.for_work(pass.output_count() * pass.folded.extent).threads;
    const auto spare = [&](bool wanted, int type, int64_t count) {
      // Each worker's starts on a cache line of its own.
      return call.scratch(type, {wanted ? threads_ : 0, round_up(count, 64)});
    };
    for (int word = 0; word < max_words && pass.source[word].type != 0; ++word) {
      const int type = word == 0 ? pass.method.kernels->input : pass.source[word].type;
      converted_[word] = spare(pass.converts, type, size_ * pass.folded.extent);
    }
    for (int word = 0; word < words; ++word) {
      words_[word] = spare(!direct_[word], pass.method.kernels->words[word], size_);
    }
    const auto& ending = pass.method.ending;
    result_ = spare(ending.has_value(), HALATION_I64, size_);
    previous_ = spare(ending && ending->beta != 0, HALATION_I64, size_);
  }

  void run() const {
    if (launcher_.measuring) return;
    for_each_block_in_parallel(pass_->others, size_, threads_,
                               [&](const Block& tile, int worker) { run_tile(tile, worker); });
  }

 private:
  static void* memory_of(const View& spare, int worker) {
    return element_at(spare, worker * spare.strides[0]);
  }

  static View tile_in(const View& spare, int worker, const Block& tile, int type) {
    const auto& [x, y, z] = tile.axes;
    return dense_view(memory_of(spare, worker), type, {z.extent, y.extent, x.extent});
  }

  [[nodiscard]] Words source_of(const Launcher& launcher, const Block& tile, int worker) const {
    Words source{};
    for (int word = 0; word < max_words && pass_->source[word].type != 0; ++word) {
      View& view = source[word] = view_of(tile, in_source, pass_->source[word]);
      view.shape[view.rank] = pass_->folded.extent;
      view.strides[view.rank++] = pass_->folded.strides[in_source];
      if (!pass_->converts) continue;
      const View dense =
          dense_like(view, memory_of(converted_[word], worker), converted_[word].type);
      copy(launcher, std::exchange(view, dense), dense);
    }
    return source;
  }

  // The tile's results, from its last state.
  [[nodiscard]] View ended(const Launcher& launcher, const Ending& ending, Words state,
                           const Block& tile, int worker) const {
    const int integer = ending.result == Result::integer ? HALATION_I64 : HALATION_U64;
    const int type = ending.result == Result::real ? HALATION_F64 : integer;
    const View result = tile_in(result_, worker, tile, type);
    if (halation_type_size(state[0].type) < sizeof(double)) {
      const View widened = tile_in(result_, worker, tile, HALATION_F64);
      copy(launcher, std::exchange(state[0], widened), widened);
    }
    if (direct_[1]) state[1] = {};
    View previous{};
    if (ending.beta != 0) {
      previous = tile_in(previous_, worker, tile, type);
      copy(launcher, view_of(tile, in_values, pass_->target[0]), previous);
    }
    launch_ending(launcher, ending, state, previous, result);
    return result;
  }

  void run_tile(Block tile, int worker) const {
    const Launcher launcher = launcher_.for_work(0);
    const Method& method = pass_->method;
    std::swap(tile.axes[0], tile.axes[x_axis_]);
    const auto target = [&](int word) {
      return view_of(tile, operand_of(word), pass_->target[word]);
    };

    Words state{};
    const int words = method.kernels->word_count();
    for (int word = 0; word < words; ++word) {
      state[word] =
          direct_[word] ? target(word) : tile_in(words_[word], worker, tile, words_[word].type);
    }
    launch_fold(launcher, *pass_, source_of(launcher, tile, worker), state);

    if (method.ending) {
      state[0] = ended(launcher, *method.ending, state, tile, worker);
    } else if (method.is_unsigned) {
      state[0].type = HALATION_U64;
    }
    for (int word = 0; word < words; ++word) {
      if (!direct_[word] && pass_->target[word].type != 0)
        copy(launcher, state[word], target(word));
    }
  }

  const Pass* pass_;
  Launcher launcher_;
  size_t x_axis_;
  std::array<bool, max_words> direct_{};
  int64_t size_;
  int threads_;
  // Scratch, with a row for each worker.
  Words converted_{}, words_{};
  View result_, previous_;
};

}  // namespace

int64_t Pass::output_count() const {
  int64_t count = 1;
  for (const Axis& axis : others) count *= axis.extent;
  return count;
}

void run_pass(Call& call, const Pass& pass) {
  call.with_reusable_scratch([&] { Tiles(call, pass).run(); });
}

}  // namespace halation::detail
