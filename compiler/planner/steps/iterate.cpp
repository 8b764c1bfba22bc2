// An iteration is a step of the plan too, which comes after those that it takes again and again.
#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/blocking/blocking.h"
#include "compiler/planner/layout.h"
#include "compiler/planner/steps.h"

namespace halation::compiler {

void end_states_in_outputs(PlannedGraph& graph) {
  for (const int id : graph.outputs()) {
    Array& output = graph.arrays[id];
    const Value body = output.is<Map>() ? output.as<Map>().body : nullptr;
    if (body == nullptr || body->op != Op::read) continue;
    const int last = body->array();
    const Array& state = graph.arrays[last];
    if (!state.is<Last>() || state.output || state.type != output.type ||
        state.axes != output.axes || body->operands != graph.indices(output.axes)) {
      continue;
    }
    rewrite_nodes(graph, [&](const Array& /*parent*/, Value node) {
      const bool reads_it = node->op == Op::read && node->array() == last;
      return reads_it ? graph.make(Op::read, node->operands, ArrayId{id}) : nullptr;
    });
    output.definition = state.definition;
    output.is_state = true;
    for (Iteration& loop : graph.iterations) {
      if (loop.counter.last == last) loop.counter.last = id;
      for (State& own : loop.states) {
        if (own.start == last) own.start = id;
        if (own.last == last) own.last = id;
      }
    }
  }
}

void place_states(const PlannedGraph& graph, Placements& chosen) {
  std::set<int> read;
  for (const int id : graph.order()) {
    for (const Value node : nodes_under(graph.arrays[id])) {
      if (node->op == Op::read) read.insert(node->array());
    }
  }
  for (const Iteration& loop : graph.iterations) {
    if (loop.counter.next != none) chosen[loop.counter.next] = Placement::stored;
    for (const State& state : loop.states) {
      if (graph.arrays[state.start].is<Map>()) chosen[state.start] = Placement::stored;
      // Those that nothing reads share a kernel, as outputs do.
      if (state.next != none)
        chosen[state.next] = read.contains(state.next) ? Placement::stored : Placement::inlined;
    }
  }
}

int stopping_counter(const PlannedGraph& graph, int array) {
  for (const Iteration& loop : graph.iterations) {
    if (graph.on_cuda && loop.has_test && std::ranges::count(loop.states, array, &State::next) > 0)
      return loop.counter.carried;
  }
  return none;
}

Step iteration_step(Plan& plan, int iteration, const Schedule& schedule) {
  const Iteration& loop = plan.graph.iterations[iteration];
  Step step{{}, domain_of(plan.graph, plan.graph.arrays[loop.states[0].last]), {}};
  for (const State& state : loop.states) {
    step.writes.push_back(state.last);
    const std::vector<int>& axes = plan.graph.arrays[state.last].axes;
    step.extents.insert(axes.begin(), axes.end());
  }
  for (const Value node : nodes_under({loop.count})) {
    if (node->op == Op::extent) step.extents.insert(node->axis());
  }
  // Which step is the last is known only once it has been taken everywhere.
  if (loop.has_test || schedule.depth == 1) return step;
  plan.graph.on_cuda ? plan_cuda_pass(plan, iteration, schedule.depth, step)
                     : plan_cpu_pass(plan, iteration, schedule.depth, step);
  return step;
}

}  // namespace halation::compiler
