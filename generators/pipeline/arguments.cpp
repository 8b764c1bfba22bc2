#include "generators/common/layout.h"
#include "generators/pipeline/numbers.h"
#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

using namespace Halide;

Kernel::Kernel(const compiler::PlannedGraph& plan_graph, const compiler::Step& plan_step,
               Variant chosen)
    : graph(plan_graph), step(plan_step), variant(chosen) {
  const auto scalar = [&](Type type, const std::string& name) {
    const Param<> param(type, name + std::to_string(arguments.size()));
    arguments.emplace_back(param);
    return Expr(param);
  };
  launch.each([&](Expr& member) { member = scalar(Int(32), "launch"); });
  for (const int axis : step.extents) {
    extents[axis] = scalar(Int(32), "extent");
    if (graph.axes[axis].fixed > 0) extents[axis] = static_cast<int>(graph.axes[axis].fixed);
  }
  for (const int param : step.params)
    params[param] = scalar(memory_type(graph.params[param].type), "param");
  for (const int id : step.reads) {
    const compiler::Array& array = graph.arrays[id];
    const ImageParam buffer(memory_type(array.type), static_cast<int>(array.axes.size()),
                            "array" + std::to_string(id));
    constrain(id, buffer);
    arguments.emplace_back(buffer);
    reads.emplace(id, buffer);
  }
}

const compiler::Fused& Kernel::fused() const {
  return is_interior() ? step.fastest() : step.general;
}

int Kernel::flat_channels() const {
  return variant == Variant::cpu_interior && step.is_flat
             ? static_cast<int>(graph.axes[step.domain.channel].fixed)
             : 1;
}

int Kernel::channels() const {
  if (flat_channels() > 1) return 1;
  return step.domain.channel == compiler::none
             ? 1
             : static_cast<int>(graph.axes[step.domain.channel].fixed);
}

int Kernel::pixel_stride(int array) const {
  if (flat_channels() > 1) return 1;
  const compiler::Array& source = graph.arrays[array];
  const bool is_flat =
      is_interior() && step.streamed.contains(array) && graph.interleaved.contains(array);
  return is_flat ? static_cast<int>(graph.axes[source.axes.back()].fixed) : 1;
}

std::vector<Expr> Kernel::coordinates(int array, std::vector<Expr> indices) const {
  std::ranges::reverse(indices);
  if (pixel_stride(array) > 1)
    indices[1] = indices[1] * pixel_stride(array) + std::exchange(indices[0], 0);
  return indices;
}

void Kernel::constrain(int array, OutputImageParam buffer, bool follows) const {
  if (buffer.dimensions() == 0) return;
  if (!follows) require_dense_rows(buffer);
  const compiler::Array& source = graph.arrays[array];
  // The runtime's own tables are dense.
  if (source.is<compiler::Table>() ||
      (source.is_computed() && !source.output && source.axes.size() == 1))
    return;
  buffer.dim(0).set_stride(Expr());
  if (!is_interior() || !step.streamed.contains(array)) return;
  const int along = buffer.dimensions() - 1 - graph.dense_position(array);
  buffer.dim(along).set_stride(1);
  if (variant != Variant::aligned_interior) return;
  constexpr int elements = contract::pipeline::aligned_elements;
  buffer.set_host_alignment(elements * buffer.type().bytes());
  for (int axis = 0; axis < buffer.dimensions(); ++axis) {
    if (axis != along) require_stride_multiple(buffer, axis, elements);
  }
}

}  // namespace halation::generators::pipeline
