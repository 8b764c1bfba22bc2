#include "generators/common/layout.h"
#include "generators/pipeline/numbers.h"
#include "generators/pipeline/tile.h"

namespace halation::pipeline {

using namespace Halide;

Kernel::Kernel(const language::Graph& plan_graph, const language::Step& plan_step, Variant chosen)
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
    const language::Array& array = graph.arrays[id];
    const ImageParam buffer(memory_type(array.type), static_cast<int>(array.axes.size()),
                            "array" + std::to_string(id));
    constrain(id, buffer);
    arguments.emplace_back(buffer);
    reads.emplace(id, buffer);
  }
}

const language::Fused& Kernel::fused() const {
  if (variant == Variant::cpu_core && step.flat) return *step.flat;
  return is_core() ? step.core : step.anywhere;
}

int Kernel::flat_channels() const {
  return variant == Variant::cpu_core && step.flat
             ? static_cast<int>(graph.axes[step.domain.channel].fixed)
             : 1;
}

int Kernel::channels() const {
  if (flat_channels() > 1) return 1;
  return step.domain.channel == language::none
             ? 1
             : static_cast<int>(graph.axes[step.domain.channel].fixed);
}

int Kernel::row_step(int array) const {
  if (flat_channels() > 1) return 1;
  const language::Array& source = graph.arrays[array];
  const bool is_flat = is_core() && step.streamed.contains(array) && source.interleaved;
  return is_flat ? static_cast<int>(graph.axes[source.axes.back()].fixed) : 1;
}

std::vector<Expr> Kernel::coordinates(int array, std::vector<Expr> indices) const {
  std::ranges::reverse(indices);
  if (row_step(array) > 1) indices[1] = indices[1] * row_step(array) + std::exchange(indices[0], 0);
  return indices;
}

void Kernel::constrain(int array, OutputImageParam buffer, bool follows) const {
  if (buffer.dimensions() == 0) return;
  if (!follows) require_dense_rows(buffer);
  buffer.dim(0).set_stride(Expr());
  if (!is_core() || !step.streamed.contains(array)) return;
  const int along = buffer.dimensions() - 1 - dense_position(graph, graph.arrays[array]);
  buffer.dim(along).set_stride(1);
  if (variant != Variant::aligned_core) return;
  constexpr int elements = contract::pipeline::aligned_elements;
  buffer.set_host_alignment(elements * buffer.type().bytes());
  for (int axis = 0; axis < buffer.dimensions(); ++axis) {
    if (axis != along) require_stride_multiple(buffer, axis, elements);
  }
}

}  // namespace halation::pipeline
