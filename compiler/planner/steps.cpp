#include "compiler/planner/steps.h"

namespace halation::compiler {

StepTraits traits_of(const Array& array) {
  return std::visit(
      [&]<class T>(const T& step) -> StepTraits {
        if constexpr (StepKind<T>) {
          return traits_of(array, step);
        } else {
          return {array.is<Input>()     ? HALATION_PROGRAM_INPUT
                  : array.is<Past>()    ? HALATION_PROGRAM_PAST
                  : array.is<Carried>() ? HALATION_PROGRAM_CARRIED
                  : array.is<Last>()    ? HALATION_PROGRAM_LAST
                                        : HALATION_PROGRAM_TABLE,
                  array.axes};
        }
      },
      array.definition);
}

void prepare_steps(PlannedGraph& graph) {
  for (const int id : graph.order()) {
    Array& array = graph.arrays[id];
    std::visit(
        [&]<class T>(T& step) {
          if constexpr (requires { prepare(graph, array, step); }) prepare(graph, array, step);
        },
        array.definition);
  }
}

}  // namespace halation::compiler
