// A pipeline on the CPU. A call computes one tile row by row, and each tile buffer keeps only the
// rows that are still needed. compiler/planner/tiling.cpp has the tiles' sizes.
#include "generators/pipeline/schedule.h"

#include "generators/common/reduction_ops.h"
#include "generators/common/state.h"
#include "generators/pipeline/numbers.h"
#include "schedules/passes/channels.h"
#include "schedules/passes/prefetch.h"

namespace halation::generators::pipeline {

using namespace Halide;

namespace {

constexpr struct {
  int max_vectors = 2;  // that the widest value of a step takes
  int bytes_ahead = 4096;
  int plain_rows =
      4;  // that a kernel with no tile buffers takes at once, as memory serves several best
} tuning;

int lanes_of(const Kernel& kernel, const Target& target, int buffer) {
  if (!kernel.is_interior()) return 1;
  int narrowest = 8;
  int widest = 1;
  for (const compiler::Value node : nodes_under(kernel.fused().formulas(buffer))) {
    if (!node->reads && node->is_integer()) continue;
    const int bytes = lanes_for(node, 8).bytes();
    if (node->op == compiler::Op::read || node->op == compiler::Op::tile)
      narrowest = std::min(narrowest, bytes);
    widest = std::max(widest, bytes);
  }
  for (const compiler::Value result : kernel.fused().formulas(buffer)) {
    narrowest = std::min(narrowest, lanes_for(result, 8).bytes());
  }
  const int vector_bytes = target.natural_vector_size<uint8_t>();
  return std::min(vector_bytes / std::max({narrowest, widest / tuning.max_vectors, 1}),
                  contract::pipeline::cpu_columns);
}

class CpuKernel {
 public:
  CpuKernel(const Kernel& kernel, const Target& target)
      : kernel_(kernel), target_(target), lanes_(lanes_of(kernel, target, 0)) {
    Frame frame;
    frame.left = box_.x;
    frame.top = box_.y;
    frame.z = kernel.launch.z;
    if (kernel.is_interior()) frame.sliding_rows = box_.height;
    tile_ = define_tile(kernel, frame);
  }

  Func store() {
    Func output = declare_output(kernel_);
    const bool is_plain = kernel_.is_interior() && tile_.buffers.size() == 1 &&
                          kernel_.step.domain.y != compiler::none;
    const int rows = is_plain ? tuning.plain_rows : 1;
    const RDom at({{0, kernel_.channels()},
                   {0, lanes_},
                   {0, rows},
                   {0, steps_},
                   {0, (box_.height + rows - 1) / rows}},
                  "at");
    const RVar channel = at[0], lane = at[1], row = at[2], step = at[3], group = at[4];
    const Expr x = column(lane, step);
    const Expr y = is_plain ? min(group * rows + row, box_.height - 1) : group;
    output(output_coordinates(kernel_, left_ + x, box_.y + y, kernel_.launch.z, channel)) =
        elements(kernel_, state_of(results()(x, y)), channel);
    vectorize(output.update().allow_race_conditions().unroll(channel).never_partition_all(), lane);
    schedule_buffers({output, row}, {output, group});
    return output;
  }

  // Down the columns first, in lanes as narrow as the tile's rows allow.
  Func fold() {
    const Accumulators accumulators(kernel_);
    const Var lane("lane"), step("step");
    const compiler::TileSize& size = kernel_.step.tiling.cpu;
    const RDom row(0, box_.height, "row"), steps(0, steps_, "steps"), lanes(0, lanes_, "lanes");
    Func columns("columns"), vector("vector"), total("total");
    columns(lane, step) = accumulators.start(size.rows);
    columns(lane, step) = accumulators.joined(state_of(columns(lane, step)),
                                              state_of(results()(column(lane, step), row)));
    const int64_t elements = int64_t{size.columns + contract::pipeline::cpu_columns} * size.rows;
    vector(lane) = accumulators.start(elements);
    vector(lane) = accumulators.joined(state_of(vector(lane)), state_of(columns(lane, steps)),
                                       is_own(lane, steps));
    total() = accumulators.start(elements);
    total() = accumulators.joined(state_of(total()), state_of(vector(lanes)));

    Func partials = declare_partials(kernel_);
    const RDom channel(0, kernel_.channels(), "channel");
    const std::vector<Expr> place{channel, kernel_.launch.slot, kernel_.launch.z};
    partials(place) = combine(accumulators.fold, partials(place),
                              accumulators.partial(state_of(total()), channel));
    total.compute_root();
    for (Func states : {columns, vector}) {
      vectorize(states.compute_root().bound(lane, 0, lanes_), lane);
      vectorize(states.update().never_partition_all(), lane);
    }
    columns.update().reorder(lane, step, row);
    vector.update().reorder(lane, steps);
    schedule_buffers({columns, step}, {columns, row});
    return partials;
  }

  // Terms and keys are computed in vectors, and then counted one by one. Selections are mostly
  // sparse, so a vector of terms that are all 0 is skipped.
  Func count() {
    const Var step("step"), row("row");
    const RDom lanes(0, lanes_, "lanes");
    Func any("any");
    any(step, row) = cast<bool>(0);
    any(step, row) = any(step, row) || state_of(results()(column(lanes, step), row))[0] != 0;

    Func partials = declare_partials(kernel_);
    RDom at(0, lanes_, 0, steps_, 0, box_.height, "at");
    const Binned element = binned(kernel_, state_of(results()(column(at.x, at.y), at.z)));
    at.where(any(at.y, at.z));
    const std::vector<Expr> place{element.bin, kernel_.launch.slot,
                                  kept_part(kernel_, kernel_.launch.z)};
    const Expr term = select(is_own(at.x, at.y), cast<int64_t>(element.term), 0);
    partials(place) = combine(HALATION_PROGRAM_SUM, partials(place), term);
    partials.update().never_partition_all();
    vectorize(any.compute_at(partials, at.y).update().atomic(true), lanes);
    schedule_buffers({partials, at.y}, {partials, at.z});
    return partials;
  }

 private:
  Func& results() { return tile_.buffers[0]; }

  // The vectors lie at multiples of their length, but the first and the last move inwards.
  [[nodiscard]] Expr column(const Expr& lane, const Expr& step) const {
    return clamp(step * lanes_ - phase_, 0, width_ - lanes_) + lane;
  }

  // Whether no other vector has a better claim to that column.
  [[nodiscard]] Expr is_own(const Expr& lane, const Expr& step) const {
    const Expr from_start = column(lane, step) - (step * lanes_ - phase_);
    return from_start >= 0 && from_start < lanes_;
  }

  void vectorize(Stage stage, const VarOrRVar& lane) const {
    if (lanes_ > 1) stage.vectorize(lane);
  }

  void schedule_buffers(const LoopLevel& of_results, const LoopLevel& row) {
    results().compute_at(of_results);
    for (size_t buffer = 0; buffer < tile_.buffers.size(); ++buffer) {
      Func& func = tile_.buffers[buffer];
      if (buffer > 0) func.store_root().compute_at(kernel_.is_interior() ? row : LoopLevel::root());
      const int lanes = lanes_of(kernel_, target_, static_cast<int>(buffer));
      if (lanes > 1 && buffer > 0) func.align_storage(tile_.frame.x, lanes);
      if (lanes > 1) func.vectorize(tile_.frame.x, lanes, TailStrategy::ShiftInwards);
      func.never_partition_all();
    }
  }

  const Kernel& kernel_;
  const contract::pipeline::Box<Expr>& box_ = kernel_.launch.boxes[0];
  Target target_;
  int lanes_;
  Expr left_ = box_.x * kernel_.flat_channels();
  Expr width_ = max(box_.width * kernel_.flat_channels(),
                    kernel_.is_interior() ? contract::pipeline::cpu_columns : 1);
  // Vectors line up with the tile buffers where there are some, and else with the caller's rows.
  Expr phase_ = kernel_.fused().buffers.size() > 1 ? 0 : left_ % lanes_;
  Expr steps_ = (width_ + phase_ + lanes_ - 1) / lanes_;
  Tile tile_;
};

}  // namespace

Pipeline schedule_cpu(const Kernel& kernel, const Target& target) {
  CpuKernel scheduled(kernel, target);
  Pipeline pipeline = kernel.result().role != compiler::Array::Role::fold ? scheduled.store()
                      : kernel.result().key != nullptr                    ? scheduled.count()
                                                                          : scheduled.fold();
  shuffle_channels_as_words(pipeline);
  std::set<std::string> streamed;
  for (const auto& [array, buffer] : kernel.reads) {
    if (kernel.fused().buffers.size() > 1 && kernel.step.streamed.contains(array))
      streamed.insert(buffer.name());
  }
  prefetch_loads(pipeline, streamed, tuning.bytes_ahead);
  return pipeline;
}

}  // namespace halation::generators::pipeline
