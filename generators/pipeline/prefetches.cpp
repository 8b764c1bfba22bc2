#include "generators/pipeline/prefetches.h"

#include "generators/common/intrinsics.h"
#include "schedules/tuning/pipeline.h"

namespace halation::generators::pipeline {

using namespace Halide;
using compiler::Op;
using compiler::Value;

namespace {

constexpr int line_bytes = 64;

// Of each part of an array whose rows follow the tile's, the last row that a row of results needs.
using Streams = std::map<std::pair<int, std::vector<Value>>, int>;

Streams streams_of(const Kernel& kernel) {
  const compiler::PlannedGraph& graph = kernel.graph;
  const compiler::Domain& domain = kernel.step.domain;
  const auto is_plain = [&](Value index) {
    return std::ranges::all_of(linear(without_border(index)).terms, [&](const auto& term) {
      return term.part->op == Op::variable && graph.is_index(term.part->variable());
    });
  };
  Streams streams;
  for (int buffer = 0; buffer < std::ssize(kernel.fused().buffers); ++buffer) {
    for (const Value node : nodes_under(kernel.fused().formulas(buffer))) {
      if (node->op != Op::read || !kernel.step.streamed.contains(node->array())) continue;
      const std::optional<compiler::Halo> halo = near_halo(graph, node, domain);
      std::vector<Value> part = node->operands;
      std::ranges::replace_if(
          part, [&](Value index) { return moves(graph, index, domain); }, nullptr);
      if (graph.interleaved.contains(node->array())) part.back() = nullptr;
      const auto is_known = [&](Value index) { return index == nullptr || is_plain(index); };
      if (!halo || !std::ranges::all_of(part, is_known)) continue;
      const auto last = static_cast<int>((kernel.fused().buffers[buffer].halo + *halo).y.high);
      int& known = streams.try_emplace({node->array(), part}, last).first->second;
      known = std::max(known, last);
    }
  }
  return streams;
}

// Halide joins no stores of channels that have a prefetch between them.
bool prefetches(const Rows& rows) {
  return rows.kernel.is_interior() && rows.tile.frame.lanes[0] > 1 &&
         rows.tile.buffers.size() > 1 && !rows.kernel.fused().is_whole(1) &&
         rows.kernel.pixel_stride(rows.kernel.step.writes[0]) == 1;
}

Expr after_lines(Expr value, const OutputImageParam& buffer, const Expr& first, int elements) {
  for (int line = 0; line < elements; line += line_bytes / buffer.type().bytes())
    value = after_prefetch(value, buffer, {first + line});
  return value;
}

}  // namespace

Tuple before_stores(const Rows& rows, Tuple values, const Func& output,
                    const std::vector<Expr>& run) {
  // A turned tile is narrower than the distance ahead.
  if (!prefetches(rows) || !rows.tile.turned.empty()) return values;
  const int elements = rows.lanes * rows.kernel.pixel_stride(rows.kernel.step.writes[0]);
  for (const OutputImageParam& buffer : output.output_buffers()) {
    Expr first = cast<int64_t>(tuning::pipeline::cpu::bytes_ahead / buffer.type().bytes());
    for (int axis = 0; axis < buffer.dimensions(); ++axis)
      first += cast<int64_t>(run[axis]) * buffer.dim(axis).stride();
    values[0] = after_lines(values[0], buffer, first, elements);
  }
  return values;
}

Tuple after_prefetches(const Rows& rows, Tuple values, const Expr& run, const Expr& row,
                       const Expr& plane) {
  const Kernel& kernel = rows.kernel;
  const compiler::PlannedGraph& graph = kernel.graph;
  const compiler::Domain& domain = kernel.step.domain;
  if (!prefetches(rows)) return values;
  const std::map<int, Expr> outer = outer_indices(kernel, kernel.launch.z + plane);
  std::vector<std::pair<Streams::key_type, int>> streams;
  std::ranges::copy(streams_of(kernel), std::back_inserter(streams));
  // In an order that does not depend on where the nodes lie in memory.
  std::ranges::sort(streams, {}, [&](const auto& stream) {
    std::vector<compiler::Wide> order{stream.first.first};
    for (const Value index : stream.first.second)
      order.push_back(index == nullptr ? 0 : linear(without_border(index)).constant);
    return order;
  });
  for (const auto& [key, last] : streams) {
    const auto& [array, part] = key;
    const ImageParam& buffer = kernel.reads.at(array);
    const int stride = kernel.pixel_stride(array), bytes = buffer.type().bytes();
    Expr offset = cast<int64_t>(rows.left + run * rows.lanes) * stride;
    if (domain.y == compiler::none) offset += cast<int64_t>(rows.width) * stride;
    for (int position = 0; position < std::ssize(part); ++position) {
      Expr index = 0;
      if (graph.arrays[array].axes[position] == domain.y) {
        index = rows.box.y + row + (last + 1) +
                tuning::pipeline::cpu::bytes_ahead / (rows.width * stride * bytes);
      } else if (part[position] != nullptr) {
        const compiler::Linear sum = linear(without_border(part[position]));
        index = static_cast<int>(sum.constant);
        for (const auto& [variable, factor] : sum.terms) {
          const auto found = outer.find(graph.variables[variable->variable()].axis);
          if (found != outer.end()) index += found->second * static_cast<int>(factor);
        }
      }
      offset += cast<int64_t>(index) * buffer.dim(buffer.dimensions() - 1 - position).stride();
    }
    values[0] = after_lines(values[0], buffer, offset, rows.lanes * stride);
  }
  return values;
}

}  // namespace halation::generators::pipeline
