#include "generators/pipeline/clear_tiles.h"

#include "compiler/ir/gathers.h"
#include "compiler/ir/linear.h"
#include "generators/common/intrinsics.h"
#include "generators/pipeline/intrinsics.h"
#include "generators/pipeline/numbers.h"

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

ClearTiles::ClearTiles(const Kernel& kernel, const Frame& frame, int buffer,
                       const Formula& at_corner)
    : is_clear_(always()) {
  const compiler::Fused& fused = kernel.fused();
  if (kernel.variant == Variant::cuda_general) {
    // Beside an interior kernel, few blocks are clear.
    const bool pays = fused.owner(buffer) > 0 || (buffer > 0 && !kernel.step.interior);
    if (pays && fused.buffers[buffer].loop == compiler::none)
      add_near_borders(kernel, frame, buffer);
  } else if (kernel.on_cuda() && !kernel.step.is_padded && fused.buffers.size() == 1 &&
             windows_in(kernel.graph, kernel.step.domain, fused.results).empty()) {
    add_shifted_borders(kernel, frame, at_corner);
  }
}

void ClearTiles::add_near_borders(const Kernel& kernel, const Frame& frame, int buffer) {
  const compiler::Fused& fused = kernel.fused();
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

void ClearTiles::add_shifted_borders(const Kernel& kernel, const Frame& frame,
                                     const Formula& at_corner) {
  const compiler::TileSize size = kernel.thread_tile();
  for (const Value node : nodes_under(kernel.fused().results)) {
    const int axis = shifted_along(kernel.graph, node, kernel.step.domain);
    if (axis == compiler::none) continue;
    const bool is_x = axis == kernel.step.domain.x;
    const auto slope = static_cast<int>(slope_along(kernel.graph, node->operands[0], axis));
    const int span = slope * ((is_x ? size.columns : size.rows) - 1);
    const Expr first = cast<int64_t>(at_corner(node->operands[0]));
    is_clear_ = is_clear_ && first + std::min(span, 0) >= 0 &&
                first + std::max(span, 0) < kernel.extents.at(node->axis());
    const Expr start = promised(first, {0, HALATION_PIPELINE_MAX_EXTENT}, node->reads);
    shifted_[node] = node->op == Op::inside ? always() : start + (is_x ? frame.x : frame.y) * slope;
  }
}

Expr ClearTiles::either(Value border, const Expr& index, const Expr& bordered) const {
  if (shifted_.contains(border)) return when_inside(is_clear_, shifted_.at(border), bordered);
  return near_.contains(border) ? when_inside(is_clear_, index, bordered) : bordered;
}

}  // namespace halation::generators::pipeline
