#include "generators/pipeline/gathers.h"

#include "generators/common/intrinsics.h"
#include "generators/pipeline/intrinsics.h"

namespace halation::generators::pipeline {

using namespace Halide;
using compiler::Op;
using compiler::Value;

Gathers::Gathers(const Kernel& kernel, const std::vector<Value>& formulas,
                 const std::function<Expr(Value)>& value)
    : kernel_(kernel), are_inside_(always()) {
  for (const compiler::Window& window : windows_in(kernel.graph, kernel.step.domain, formulas))
    add(window, value);
}

void Gathers::add(const compiler::Window& window, const std::function<Expr(Value)>& value) {
  const compiler::PlannedGraph& graph = kernel_.graph;
  const ImageParam& buffer = kernel_.reads.at(window.array);
  const int dense = graph.dense_position(window.array), pixel = kernel_.pixel_stride(window.array);
  const int positions = buffer.dimensions() - (graph.interleaved.contains(window.array) ? 1 : 0);
  const int count = static_cast<int>(window.offsets[dense].size()) * pixel;
  // The runtime's scratch may be read a little past its end.
  const compiler::Array& array = graph.arrays[window.array];
  const bool has_slack = array.is<compiler::Map>() && !array.output && !array.is_state;
  const auto stride_of = [&](int position) {
    return position == dense ? pixel : buffer.dim(buffer.dimensions() - 1 - position).stride();
  };
  const auto extent_of = [&](int position) {
    return buffer.dim(buffer.dimensions() - 1 - position).extent();
  };
  // Each lane's own part of the place has 32 bits.
  Expr own = 0, shared = cast<int64_t>(0), farthest = shared, is_outside = !always();
  for (int position = 0; position < positions; ++position)
    farthest += cast<int64_t>(abs(stride_of(position))) * extent_of(position);
  for (int position = 0; position < positions; ++position) {
    Expr index = 0;
    for (const auto& [part, factor] : window.corner[position].terms)
      index += cast<int32_t>(value(part)) * static_cast<int>(factor);
    const Value any = window.reads.begin()->first->operands[position];
    if (!moves_along(graph, any, kernel_.step.domain.x)) {
      shared += cast<int64_t>(index) * stride_of(position);
      continue;
    }
    const compiler::Range& offsets = window.offsets[position];
    const int reach = position == dense && !has_slack && !kernel_.on_cuda()
                          ? (loaded_elements(buffer.type(), count) + pixel - 1) / pixel
                          : static_cast<int>(offsets.size());
    const Expr room = select(farthest <= INT32_MAX, max(extent_of(position) - reach + 1, 0), 0);
    const Expr first =
        cast<uint32_t>(index) + constant(UInt(32), uint64_t{static_cast<uint32_t>(offsets.low)});
    are_inside_ = are_inside_ && first < cast<uint32_t>(room);
    const int before = static_cast<int>(offsets.size()) - 1;
    is_outside = is_outside || first + before >= cast<uint32_t>(extent_of(position) + before);
    own += cast<int32_t>(first) * stride_of(position);
  }

  for (const auto& [read, offsets] : window.reads) {
    Expr row = shared;
    int element = positions < buffer.dimensions() ? offsets.back() : 0;
    for (int position = 0; position < positions; ++position) {
      const int further = offsets[position] - static_cast<int>(window.offsets[position].low);
      if (position == dense) element += further * pixel;
      if (position != dense) row += cast<int64_t>(stride_of(position)) * further;
      const Value index = read->operands[position];
      if (index->op == Op::border && moves_along(graph, index, kernel_.step.domain.x))
        inside_.emplace(index->axis(), index->operands[0]);
    }
    elements_[read] = element_of_run(buffer, own, row, element, count);
    are_outside_[read] = is_outside;
  }
}

// A constant border is a choice by the tests of a read's indices. With all of those, a window that
// lies outside has only the constant.
Expr Gathers::or_constant(Value choice, const Expr& constant, const Expr& otherwise) const {
  const Value read = choice->operands[1];
  if (!are_outside_.contains(read)) return otherwise;
  const std::vector<Value> tests = compiler::nodes_under(
      {choice->operands[0]}, [](Value part) { return part->op != Op::minimum; });
  const auto is_tested = [&](Value index) {
    return !moves_along(kernel_.graph, index, kernel_.step.domain.x) ||
           (index->op == Op::border && std::ranges::any_of(tests, [&](Value test) {
              return test->op == Op::inside && test->axis() == index->axis() &&
                     test->operands == index->operands;
            }));
  };
  const auto is_test = [](Value test) { return test->op == Op::inside || test->op == Op::minimum; };
  return std::ranges::all_of(tests, is_test) && std::ranges::all_of(read->operands, is_tested)
             ? when_all_lanes(are_outside_.at(read), cast(otherwise.type(), constant), otherwise, 1)
             : otherwise;
}

Expr Gathers::either(Value node, const Expr& otherwise) const {
  if (node->op == Op::inside && inside_.contains({node->axis(), node->operands[0]}))
    return when_all_lanes(are_inside_, always(), otherwise);
  const auto found = elements_.find(node);
  if (found == elements_.end()) return otherwise;
  const bool is_narrow = node->is_integer() && otherwise.type().bits() < 32;
  const Type type = is_narrow ? Int(32) : otherwise.type();
  return when_all_lanes(are_inside_, cast(type, found->second), cast(type, otherwise));
}

}  // namespace halation::generators::pipeline
