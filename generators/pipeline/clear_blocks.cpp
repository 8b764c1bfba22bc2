#include "generators/pipeline/clear_blocks.h"

#include "compiler/ir/linear.h"
#include "generators/common/intrinsics.h"
#include "generators/pipeline/intrinsics.h"

namespace halation::generators::pipeline {

using namespace Halide;
using compiler::Op;
using compiler::Value;
using compiler::Wide;

namespace {

constexpr Wide max_reach = 1 << 10;

// How far an index lies from the element's own place, where no border in it turns it back.
Wide reach_of(const compiler::Graph& graph, Value index, int axis) {
  if (is_index_of(graph, index, axis)) return 0;
  if (index->op == Op::border && index->axis() == axis)
    return reach_of(graph, index->operands[0], axis);
  compiler::Linear rest = linear(index);
  const auto moving = std::ranges::find_if(
      rest.terms, [&](const auto& term) { return moves_along(graph, term.part, axis); });
  if (moving == rest.terms.end() || moving->factor != 1 || moving->part == index) return max_reach;
  const Value place = moving->part;
  rest.terms.erase(moving);
  return reach_of(graph, place, axis) + std::min(magnitudes(rest.range()).high, max_reach);
}

}  // namespace

ClearBlocks::ClearBlocks(const Kernel& kernel, const Frame& frame, int buffer)
    : is_clear_(always()) {
  const compiler::Fused& fused = kernel.fused();
  if (kernel.variant != Variant::cuda_general || fused.owner(buffer) <= 0 ||
      fused.buffers[buffer].loop != compiler::none) {
    return;
  }
  const auto add_axis = [&](int axis, const Expr& start, int size, const compiler::Range& halo) {
    Wide most = -1;
    for (const Value node : nodes_under(fused.formulas(buffer))) {
      const bool is_along = node->op == Op::border && node->axis() == axis;
      const Wide reach = is_along ? reach_of(kernel.graph, node, axis) : max_reach;
      if (reach >= max_reach) continue;
      near_.insert(node);
      most = std::max(most, reach);
    }
    if (most < 0) return;
    const auto margin = static_cast<int>(most + magnitudes(halo).high);
    is_clear_ = is_clear_ && start >= margin && start + (size + margin) <= kernel.extents.at(axis);
  };
  const compiler::Halo& halo = fused.buffers[buffer].halo;
  add_axis(kernel.step.domain.x, frame.left, kernel.step.tiling.shared.columns, halo.x);
  add_axis(kernel.step.domain.y, frame.top, kernel.step.tiling.shared.rows, halo.y);
}

Expr ClearBlocks::either(Value border, const Expr& index, const Expr& bordered) const {
  return near_.contains(border) ? when_inside(is_clear_, index, bordered) : bordered;
}

}  // namespace halation::generators::pipeline
