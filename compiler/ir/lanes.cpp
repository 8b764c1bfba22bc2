#include "compiler/ir/lanes.h"

#include <algorithm>

#include "compiler/ir/cost.h"
#include "compiler/ir/gathers.h"
#include "contract/pipeline.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::cpu;

int bytes_of(Value value) {
  return static_cast<int>(contract::type_size(type_of(value)));
}

}  // namespace

int lanes_of(const PlannedGraph& graph, const Step& step, Variant variant, int buffer,
             int vector_bytes) {
  const bool is_general = variant == Variant::cpu_general;
  const std::vector<Value> formulas = (is_general ? step.general : step.fastest()).formulas(buffer);
  int narrowest = 8;
  int widest = 1;
  int look_ups = 0;
  int channels = step.domain.channel == none || step.is_flat
                     ? 1
                     : static_cast<int>(graph.axes[step.domain.channel].fixed);
  bool loops = false;
  std::set<Value> in_windows;
  for (const Window& window : windows_in(graph, step.domain, formulas)) {
    for (const auto& read : window.reads) in_windows.insert(read.first);
  }
  for (const Value node : nodes_under(formulas)) {
    if (!node->reads && node->is_integer()) continue;
    const bool is_load = node->op == Op::read || node->op == Op::temporary;
    look_ups += is_look_up(graph, node) && !in_windows.contains(node) ? 1 : 0;
    // With any strides, a vector is loaded lane by lane.
    if (is_general && node->op == Op::read && moves_along(graph, node, step.domain.x)) return 1;
    if (node->op == Op::read && graph.interleaved.contains(node->array()) && !step.is_flat) {
      const int last = graph.arrays[node->array()].axes.back();
      channels = std::max(channels, static_cast<int>(graph.axes[last].fixed));
    }
    if (!moves_along(graph, node, step.domain.x)) continue;
    if (is_load) narrowest = std::min(narrowest, bytes_of(node));
    widest = std::max(widest, bytes_of(node));
    loops |= node->op == Op::reduce;
  }
  for (const Value result : formulas) narrowest = std::min(narrowest, bytes_of(result));
  // A block that is larger than the registers would be turned through memory.
  if (!is_general && turns(graph, step))
    return std::clamp(vector_bytes / narrowest, tuned::turned_side / 2, tuned::turned_side);
  // A look-up is loaded lane by lane too, which pays only if there is much else to do.
  const auto [code, work] = cost_of(graph, formulas);
  if (step.domain.x == none ||
      (look_ups > 0 && work < look_ups * (tuning::pipeline::work::look_up + tuned::scalar_work))) {
    return 1;
  }
  const int vectors = narrowest == 1 ? tuned::max_byte_vectors : tuned::max_vectors;
  int lanes = vector_bytes / std::max({narrowest, widest / vectors, 1});
  // A loop's steps wait for each other, so it takes more vectors at once.
  const int loop_bytes = code <= tuned::wide_loop_code ? 1 : tuned::max_loop_bytes;
  if (loops) lanes = std::max(lanes, vector_bytes / loop_bytes);
  if (loops && code <= tuned::short_loop_code && widest == 1) lanes *= 2;
  // A loop's own instructions count beside little code. And rows that are read in place have more
  // pointers than there are registers for.
  const bool is_plain =
      step.fastest().buffers.size() == 1 && graph.arrays[step.writes[0]].is<Map>();
  if (!is_general && !loops && channels == 1 &&
      (code <= tuned::short_step_code ? is_plain || !graph.iterations.empty()
                                      : step.is_padded && graph.iterations.empty()))
    lanes = std::max(lanes, tuned::step_vectors * vector_bytes / widest);
  if (channels > max_channels) lanes = std::min(lanes, vector_bytes / std::max(narrowest, 4));
  if (!is_general && buffer == 0 && step.phases > 1)
    lanes = std::max(lanes, step.phases * vector_bytes / std::max(widest, narrowest));
  if (!in_windows.empty() && channels > 1 && std::ssize(in_windows) <= tuned::few_window_reads)
    lanes = std::max(lanes, tuned::few_window_lanes);
  return std::min(lanes, is_general ? tuned::max_general_lanes : contract::pipeline::cpu_columns);
}

bool is_turned(const PlannedGraph& graph, const Domain& domain, Value node) {
  const int dense = node->op == Op::read ? graph.dense_position(node->array()) : none;
  if (dense == none || !moves_along(graph, node, domain.x)) return false;
  const Value index = node->operands[dense];
  const Wide slope = slope_along(graph, index, domain.y);
  const auto is_own = [&](int variable) { return graph.is_index(variable); };
  return (slope == 1 || slope == -1) && !moves_along(graph, index, domain.x) &&
         std::ranges::all_of(node->variables, is_own) &&
         std::ranges::none_of(node->operands, &Node::reads) &&
         std::ranges::count_if(node->operands,
                               [&](Value each) { return moves_along(graph, each, domain.y); }) == 1;
}

bool turns(const PlannedGraph& graph, const Step& step) {
  if (graph.on_cuda || !step.interior || step.interior->buffers.size() > 1 ||
      !graph.arrays[step.writes[0]].is<Map>()) {
    return false;
  }
  const std::vector<Value> nodes = nodes_under(step.interior->results);
  const auto count =
      std::ranges::count_if(nodes, [&](Value node) { return is_turned(graph, step.domain, node); });
  return count > 0 && count <= max_channels &&
         std::ranges::count(nodes, Op::reduce, &Node::op) == 0;
}

}  // namespace halation::compiler
