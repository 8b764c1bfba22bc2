#include <algorithm>
#include <cmath>
#include <span>

#include "compiler/ir/cost.h"
#include "compiler/ir/fields.h"
#include "compiler/planner/blocking/blocking.h"
#include "contract/pipeline.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::steps;

int product(const std::array<int, 3>& factors) {
  return factors[0] * factors[1] * factors[2];
}

class BlockPlanner {
 public:
  BlockPlanner(const PlannedGraph& graph, const DeepPass& pass, int chosen_depth)
      : pass_(pass), chosen_depth_(chosen_depth) {
    std::vector<Value> bodies;
    for (const Field& field : pass.fields) {
      const Array& array = graph.arrays[field.place->array()];
      const auto size = static_cast<double>(contract::type_size(array.type));
      widest_ = std::max(widest_, words_of(field));
      if (field.body != nullptr) {
        bodies.push_back(field.body);
        if (!array.is_state && field.round < pass.fields.back().round) words_ += words_of(field);
        continue;
      }
      words_ += words_of(field);
      bytes_ += array.is<Carried>() ? 2 * size : size;
    }
    // A tap is a register, and only a thread's outermost cells test for a border.
    double free = 0;
    for (const Value node : nodes_under(bodies)) {
      const std::optional<FieldTap> tap = tap_in(graph, pass, node);
      if (tap) taps_.push_back(*tap);
      if (tap || (node->op == Op::select && node->operands[0]->op == Op::inside)) ++free;
    }
    operations_ = std::max(cost_of(graph, bodies).code - free, 1.0);
  }

  // The first shape that fits, at its best depth. That is 1 where single steps are as fast.
  [[nodiscard]] Blocking for_large_fields(int alignment) const {
    Blocking best{};
    double least = chosen_depth_ > 0 ? HUGE_VAL : time_of_step() / tuned::min_cuda_gain;
    const std::optional<Blocking> shape = first_fit(shapes(false), alignment);
    for (int depth = 2; shape && depth <= most_depth(tuned::usual_cuda_depth); ++depth) {
      const Blocking own = at_depth(*shape, depth, alignment);
      if (own.depth == 1 || (chosen_depth_ == 0 && time_of(own, alignment) >= least)) continue;
      best = own;
      least = time_of(own, alignment);
    }
    return best;
  }

  // There a launch costs more than the steps in it.
  [[nodiscard]] Blocking for_small_fields() const {
    const std::optional<Blocking> shape = first_fit(shapes(true), 1);
    for (int depth = most_depth(tuned::max_cuda_depth); shape && depth > 1; --depth) {
      const Blocking own = at_depth(*shape, depth, 1);
      if (own.depth > 1 && redundancy(own) <= tuned::max_small_redundancy) return own;
    }
    return {};
  }

 private:
  [[nodiscard]] int most_depth(int usual) const {
    return std::min(chosen_depth_ > 0 ? chosen_depth_ : usual, tuned::max_cuda_depth);
  }

  [[nodiscard]] double words_of(const Field& field) const {
    return contract::type_size(type_of(field.place)) > 4 ? 2 : 1;
  }

  [[nodiscard]] std::span<const tuned::Shape> shapes(bool is_small) const {
    if (pass_.sides[2].reach > 0)
      return is_small ? std::span<const tuned::Shape>(tuned::small_volumes) : tuned::volumes;
    if (pass_.sides[1].reach > 0)
      return is_small ? std::span<const tuned::Shape>(tuned::small_planes) : tuned::planes;
    return tuned::lines;
  }

  // What a thread's neighbours along y and z take from shared memory.
  [[nodiscard]] double shared_words(const Blocking& shape) const {
    std::map<size_t, std::array<int, 3>> farthest;
    for (const FieldTap& tap : taps_) {
      for (const int side : {1, 2})
        farthest[tap.field][side] =
            std::max(farthest[tap.field][side], std::abs(tap.offsets[side]));
    }
    double words = 0;
    for (const auto& [field, offsets] : farthest) {
      std::array<int, 3> inner = shape.cells;
      for (const int side : {1, 2}) inner[side] = std::max(inner[side] - (2 * offsets[side]), 0);
      words += (product(shape.cells) - product(inner)) * words_of(pass_.fields[field]);
    }
    return words;
  }

  [[nodiscard]] std::optional<Blocking> first_fit(std::span<const tuned::Shape> all,
                                                  int alignment) const {
    for (const tuned::Shape& each : all) {
      const Blocking shape{std::to_array(each.cells), std::to_array(each.threads), each.registers};
      // A border is taken from a thread's own cells, and any other read from its next neighbour's.
      const auto is_near = [&](const FieldTap& tap) {
        return std::ranges::equal(tap.offsets, shape.cells,
                                  [](int offset, int cells) { return std::abs(offset) < cells; });
      };
      const int threads = product(shape.threads);
      if (std::ranges::all_of(taps_, is_near) && shape.cells[0] % alignment == 0 &&
          (alignment > 1 || !each.needs_alignment) &&
          (product(shape.cells) * words_) + (tuned::working_registers * widest_) <=
              shape.registers &&
          shared_words(shape) * threads * 4 <= tuned::max_shared_bytes) {
        return shape;
      }
    }
    return std::nullopt;
  }

  // Of depth 1 where a block would have too little left, or the kernel would be too long.
  [[nodiscard]] Blocking at_depth(Blocking shape, int depth, int alignment) const {
    if (depth * product(shape.cells) * operations_ > tuned::max_cuda_code) return {};
    shape.depth = depth;
    for (size_t side = 0; side < shape.halo.size(); ++side) {
      const int multiple = side == 0 ? alignment : 1, cells = shape.cells[side];
      const int halo = shape.halo[side] =
          ((depth * pass_.sides[side].reach) + multiple - 1) / multiple * multiple;
      const int wrapped = pass_.sides[side].wraps ? (halo + cells - 1) / cells * cells : 0;
      if ((cells * shape.threads[side]) - wrapped < (2 * halo) + cells) return {};
    }
    return shape;
  }

  static double redundancy(const Blocking& shape) {
    double factor = 1;
    for (size_t side = 0; side < shape.halo.size(); ++side) {
      const double cells = shape.cells[side] * shape.threads[side];
      factor *= cells / (cells - (2 * shape.halo[side]));
    }
    return factor;
  }

  // These two are for a cell and a step, in operations.
  [[nodiscard]] double time_of_step() const {
    return std::max(bytes_ * tuned::operations_per_byte, operations_);
  }

  [[nodiscard]] double time_of(const Blocking& shape, int alignment) const {
    const double again = redundancy(shape);
    const double moving = bytes_ * tuned::operations_per_byte *
                          (1 + (tuned::halo_share * (again - 1))) *
                          (alignment > 1 ? 1 : tuned::unaligned_factor);
    const double exchange = tuned::exchange_work * shared_words(shape) / product(shape.cells);
    const double computing = shape.depth * again * (operations_ + exchange);
    return (std::max(moving, computing) + (tuned::waiting_share * std::min(moving, computing))) /
           shape.depth;
  }

  const DeepPass& pass_;
  int chosen_depth_;
  std::vector<FieldTap> taps_;
  double words_ = 0, bytes_ = 0, operations_ = 0;  // of a cell: in registers, and moved in a pass
  double widest_ = 1;
};

void list_arguments(const PlannedGraph& graph, Step& step) {
  step.streamed = {step.writes.begin(), step.writes.end()};
  for (const Field& field : step.pass.fields) {
    if (field.body == nullptr) {
      step.reads.insert(field.place->array());
      step.streamed.insert(field.place->array());
    }
    for (const Value node : nodes_under({field.body})) {
      if (node->op == Op::read && !tap_in(graph, step.pass, node)) step.reads.insert(node->array());
      if (node->op == Op::param) step.params.insert(node->param());
      if (node->op == Op::extent || node->op == Op::border || node->op == Op::inside)
        step.extents.insert(node->axis());
    }
  }
}

}  // namespace

void plan_cuda_pass(Plan& plan, int iteration, int depth, Step& step) {
  const PlannedGraph& graph = plan.graph;
  const std::optional<DeepPass> pass = fields_of(plan, iteration);
  if (!pass) return;
  Step deep = step;
  deep.pass = *pass;
  list_arguments(graph, deep);
  if (deep.reads.size() + deep.writes.size() > contract::pipeline::max_arrays) return;

  const BlockPlanner planner(graph, *pass, depth);
  const auto has_rows = [&](int id) {
    return graph.arrays[id].axes[std::max(graph.dense_position(id), 0)] == pass->sides[0].axis &&
           graph.dense_position(id) != none;
  };
  const auto is_interleaved = [&](int id) { return graph.interleaved.contains(id); };
  std::map<Variant, Blocking>& all = deep.pass.blockings;
  all[Variant::cuda_general] = planner.for_small_fields();
  if (std::ranges::all_of(deep.streamed, has_rows)) {
    all[Variant::unaligned_interior] = planner.for_large_fields(1);
    if (std::ranges::none_of(deep.streamed, is_interleaved))
      all[Variant::aligned_interior] =
          planner.for_large_fields(contract::pipeline::aligned_elements);
  }
  std::erase_if(all, [](const auto& own) { return own.second.depth == 1; });
  if (!all.empty()) step = std::move(deep);
}

}  // namespace halation::compiler
