// A pipeline on the CPU. A call computes one tile row by row, and each layer keeps only the rows
// that are still needed. generators/planner/tiling.cpp has the tiles' sizes.
#include "schedules/pipeline.h"

#include "generators/common/state.h"
#include "generators/pipeline/folds.h"
#include "generators/pipeline/numbers.h"

namespace halation::pipeline {

using namespace Halide;

namespace {

constexpr struct {
  int most_vectors = 2;  // that the widest value of a step takes
} tuning;

int lanes_of(const Kernel& kernel, const Target& target) {
  if (!kernel.is_core()) return 1;
  int narrowest = 8;
  int widest = 1;
  for (const language::Value node : nodes_under(kernel.fused().formulas())) {
    if (!node->reads && node->is_integer()) continue;
    const int bytes = lanes_for(node, 8).bytes();
    if (node->op == language::Op::read || node->op == language::Op::tile)
      narrowest = std::min(narrowest, bytes);
    widest = std::max(widest, bytes);
  }
  for (const int array : kernel.step.writes) {
    narrowest = std::min(narrowest, memory_type(kernel.graph.arrays[array].type).bytes());
  }
  const int vector_bytes = target.natural_vector_size<uint8_t>();
  return std::min(vector_bytes / std::max({narrowest, widest / tuning.most_vectors, 1}),
                  contract::pipeline::cpu_columns);
}

class CpuKernel {
 public:
  CpuKernel(const Kernel& kernel, const Target& target)
      : kernel_(kernel), lanes_(lanes_of(kernel, target)) {
    Frame frame;
    frame.left = box_.x;
    frame.top = box_.y;
    frame.z = kernel.launch.z;
    if (kernel.is_core()) frame.sliding_rows = box_.height;
    tile_ = define_tile(kernel, frame);
  }

  Func store() {
    Func output = declare_output(kernel_);
    const RDom at(0, kernel_.channels(), 0, lanes_, 0, steps_, 0, box_.height, "at");
    const Expr x = column(at.y, at.z);
    output(output_coordinates(kernel_, box_.x + x, box_.y + at.w, kernel_.launch.z, at.x)) =
        elements(kernel_, state_of(results()(x, at.w)), at.x);
    Stage stage = output.update().allow_race_conditions().unroll(at.x).never_partition_all();
    vectorize(stage, at.y);
    schedule_layers({output, at.z}, {output, at.w});
    return output;
  }

  // Down the columns first, in lanes as narrow as the tile's rows allow.
  Func fold() {
    const Folding folding(kernel_);
    const Var lane("lane"), step("step");
    const language::TileSize& size = kernel_.step.tiling.cpu;
    const RDom row(0, box_.height, "row"), steps(0, steps_, "steps"), lanes(0, lanes_, "lanes");
    Func columns("columns"), vector("vector"), total("total");
    columns(lane, step) = folding.start(size.rows);
    columns(lane, step) =
        folding.joined(state_of(columns(lane, step)), state_of(results()(column(lane, step), row)));
    const int64_t elements = int64_t{size.columns + contract::pipeline::cpu_columns} * size.rows;
    vector(lane) = folding.start(elements);
    vector(lane) =
        folding.joined(state_of(vector(lane)), state_of(columns(lane, steps)), is_own(lane, steps));
    total() = folding.start(elements);
    total() = folding.joined(state_of(total()), state_of(vector(lanes)));

    Func partials = declare_partials(kernel_);
    const RDom channel(0, kernel_.channels(), "channel");
    const std::vector<Expr> place{channel, kernel_.launch.slot, kernel_.launch.z};
    partials(place) =
        combine(folding.fold, partials(place), folding.partial(state_of(total()), channel));
    total.compute_root();
    for (Func states : {columns, vector}) {
      vectorize(states.compute_root().bound(lane, 0, lanes_), lane);
      vectorize(states.update().never_partition_all(), lane);
    }
    columns.update().reorder(lane, step, row);
    vector.update().reorder(lane, steps);
    schedule_layers({columns, step}, {columns, row});
    return partials;
  }

  // A row's terms and keys are computed in vectors, and then counted one by one.
  Func count() {
    Func partials = declare_partials(kernel_);
    RDom at(0, width_, 0, box_.height, "at");
    const Binned element = binned(kernel_, state_of(results()(at.x, at.y)));
    // Selections are mostly sparse, and adding 0 to a bin would still wait for its last sum.
    const language::Range terms = kernel_.fused().results[0]->range;
    if (terms == language::Range{0, 1}) at.where(element.term != 0);
    const std::vector<Expr> place{element.bin, kernel_.launch.slot,
                                  kept_part(kernel_, kernel_.launch.z)};
    partials(place) = combine(HALATION_PROGRAM_SUM, partials(place), cast<int64_t>(element.term));
    partials.update().never_partition_all();
    schedule_layers({partials, at.y}, {partials, at.y});
    return partials;
  }

 private:
  Func& results() { return tile_.layers[0]; }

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

  void schedule_layers(const LoopLevel& of_results, const LoopLevel& row) {
    results().compute_at(of_results);
    for (size_t layer = 0; layer < tile_.layers.size(); ++layer) {
      Func& func = tile_.layers[layer];
      if (layer > 0) func.store_root().compute_at(kernel_.is_core() ? row : LoopLevel::root());
      if (lanes_ > 1) func.vectorize(tile_.frame.x, lanes_, TailStrategy::ShiftInwards);
      func.never_partition_all();
    }
  }

  const Kernel& kernel_;
  const contract::pipeline::Box<Expr>& box_ = kernel_.launch.boxes[0];
  int lanes_;
  Expr width_ = max(box_.width, lanes_);
  Expr phase_ = box_.x % lanes_;
  Expr steps_ = (width_ + phase_ + lanes_ - 1) / lanes_;
  Tile tile_;
};

}  // namespace

Pipeline schedule_cpu(const Kernel& kernel, const Target& target) {
  CpuKernel scheduled(kernel, target);
  if (kernel.result().role != language::Array::Role::fold) return scheduled.store();
  return kernel.result().key != nullptr ? scheduled.count() : scheduled.fold();
}

}  // namespace halation::pipeline
