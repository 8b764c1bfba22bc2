#include "runtime/reduce/pass.h"

#include <algorithm>
#include <utility>

#include "runtime/core/copy.h"
#include "runtime/reduce/launch.h"
#include "runtime/reduce/partition.h"
#include "schedules/tuning/reduce.h"

namespace halation::detail::reduce {
namespace {

using contract::reduce::max_fields;
using contract::reduce::Result;

int operand_of(int field) {
  return field == 0 ? in_values : in_indices;
}

// Which axis a kernel takes as its x: the densest, unless that is too short for the CPU's vectors.
size_t vector_axis(const Launcher& launcher, const Pass& pass) {
  const auto lanes = static_cast<int64_t>(contract::cpu_vector_bytes /
                                          halation_type_size(pass.strategy.accumulator.input));
  if (launcher.on_cuda() || pass.is_inner || pass.others.empty() ||
      pass.others[0].extent >= lanes) {
    return 0;
  }
  const auto axes = std::span(pass.others).first(std::min<size_t>(pass.others.size(), 3));
  return std::ranges::max_element(axes, {}, &Axis::extent) - axes.begin();
}

// Whether a kernel can store this field straight into the target.
bool stores_directly(const Launcher& launcher, const Pass& pass, int field) {
  const Strategy& strategy = pass.strategy;
  if (pass.target[field].type != strategy.accumulator.fields[field]) return false;
  if (field == 0 && (strategy.epilogue || strategy.is_unsigned)) return false;
  if (pass.others.empty()) return true;
  const int operand = operand_of(field);
  const Axis& x = pass.others[0];
  if (vector_axis(launcher, pass) != 0 || x.strides[operand] != 1) return false;
  if (!launcher.on_cuda() || pass.others.size() == 1) return true;
  // A CUDA block takes outputs that follow one another, and would idle on short runs of them.
  const Axis& y = pass.others[1];
  const bool follows = y.strides[operand] == x.extent;
  if (pass.others.size() == 2 && follows) return true;
  const int64_t run = x.extent * (follows ? y.extent : 1);
  return (follows || pass.others.size() == 2) &&
         run * (pass.is_inner ? group_size(pass.reduced_axis.extent, block_limit) : 1) >=
             int64_t{tuning::reduce::cuda::threads} * tuning::reduce::cuda::items;
}

class Tiles {
 public:
  Tiles(Call& call, const Pass& pass)
      : pass_(&pass), launcher_(call.launcher()), x_axis_(vector_axis(launcher_, pass)) {
    const int fields = pass.strategy.accumulator.field_count();
    for (int field = 0; field < fields; ++field)
      direct_[field] = stores_directly(launcher_, pass, field);
    size_ = tile_size(launcher_, pass, std::ranges::count(direct_, true) < fields);

    threads_ = launcher_.for_work(pass.output_count() * pass.reduced_axis.extent).threads;
    const auto scratch = [&](bool wanted, int type, int64_t count) {
      // Each worker's starts on a cache line of its own.
      return call.scratch(type, {wanted ? threads_ : 0, round_up(count, 64)});
    };
    for (int field = 0; field < max_fields && pass.source[field].type != 0; ++field) {
      const int type = field == 0 ? pass.strategy.accumulator.input : pass.source[field].type;
      converted_[field] = scratch(pass.converts, type, size_ * pass.reduced_axis.extent);
    }
    for (int field = 0; field < fields; ++field) {
      fields_[field] = scratch(!direct_[field], pass.strategy.accumulator.fields[field], size_);
    }
    const auto& epilogue = pass.strategy.epilogue;
    result_ = scratch(epilogue.has_value(), HALATION_I64, size_);
    previous_ = scratch(epilogue && epilogue->beta != 0, HALATION_I64, size_);
  }

  void run() const {
    if (launcher_.dry_run) return;
    for_each_block_in_parallel(pass_->others, size_, threads_,
                               [&](const Block& tile, int worker) { run_tile(tile, worker); });
  }

 private:
  static void* memory_of(const View& scratch, int worker) {
    return element_at(scratch, worker * scratch.strides[0]);
  }

  static View tile_in(const View& scratch, int worker, const Block& tile, int type) {
    const auto& [x, y, z] = tile.axes;
    return dense_view(memory_of(scratch, worker), type, {z.extent, y.extent, x.extent});
  }

  [[nodiscard]] Fields source_of(const Launcher& launcher, const Block& tile, int worker) const {
    Fields source{};
    for (int field = 0; field < max_fields && pass_->source[field].type != 0; ++field) {
      View& view = source[field] = view_of(tile, in_source, pass_->source[field]);
      view.shape[view.rank] = pass_->reduced_axis.extent;
      view.strides[view.rank++] = pass_->reduced_axis.strides[in_source];
      if (!pass_->converts) continue;
      const View dense =
          dense_like(view, memory_of(converted_[field], worker), converted_[field].type);
      copy(launcher, std::exchange(view, dense), dense);
    }
    return source;
  }

  // The tile's results, from its last state.
  [[nodiscard]] View after_epilogue(const Launcher& launcher, const Epilogue& epilogue,
                                    Fields state, const Block& tile, int worker) const {
    const int integer = epilogue.result == Result::integer ? HALATION_I64 : HALATION_U64;
    const int type = epilogue.result == Result::real ? HALATION_F64 : integer;
    const View result = tile_in(result_, worker, tile, type);
    if (halation_type_size(state[0].type) < sizeof(double)) {
      const View widened = tile_in(result_, worker, tile, HALATION_F64);
      copy(launcher, std::exchange(state[0], widened), widened);
    }
    if (direct_[1]) state[1] = {};
    View previous{};
    if (epilogue.beta != 0) {
      previous = tile_in(previous_, worker, tile, type);
      copy(launcher, view_of(tile, in_values, pass_->target[0]), previous);
    }
    launch_epilogue(launcher, epilogue, state, previous, result);
    return result;
  }

  void run_tile(Block tile, int worker) const {
    const Launcher launcher = launcher_.for_work(0);
    const Strategy& strategy = pass_->strategy;
    std::swap(tile.axes[0], tile.axes[x_axis_]);
    const auto target = [&](int field) {
      return view_of(tile, operand_of(field), pass_->target[field]);
    };

    Fields state{};
    const int fields = strategy.accumulator.field_count();
    for (int field = 0; field < fields; ++field) {
      state[field] = direct_[field] ? target(field)
                                    : tile_in(fields_[field], worker, tile, fields_[field].type);
    }
    launch_reduction(launcher, *pass_, source_of(launcher, tile, worker), state);

    if (strategy.epilogue) {
      state[0] = after_epilogue(launcher, *strategy.epilogue, state, tile, worker);
    } else if (strategy.is_unsigned) {
      state[0].type = HALATION_U64;
    }
    for (int field = 0; field < fields; ++field) {
      if (!direct_[field] && pass_->target[field].type != 0)
        copy(launcher, state[field], target(field));
    }
  }

  const Pass* pass_;
  Launcher launcher_;
  size_t x_axis_;
  std::array<bool, max_fields> direct_{};
  int64_t size_;
  int threads_;
  // Scratch, with a row for each worker.
  Fields converted_{}, fields_{};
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

}  // namespace halation::detail::reduce
