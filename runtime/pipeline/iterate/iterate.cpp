#include "runtime/pipeline/iterate/iterate.h"

#include "runtime/core/error.h"

namespace halation::detail::pipeline {

std::vector<halation_program_state> states_of(const halation_program_iteration& loop) {
  std::vector<halation_program_state> all(each(loop.states).begin(), each(loop.states).end());
  all.push_back(loop.counter);
  return all;
}

void run_iteration(const Loop& loop, int64_t count) {
  if (count < 0 || count > INT32_MAX) {
    refuse("the iterate of ", loop.array(loop.step.loop.states.items[0].carried).name,
           " would take ", count, " steps; give from 0 to ", INT32_MAX);
  }
  loop.call.launcher().on_cuda() ? iterate_on_cuda(loop, count) : iterate_on_cpu(loop, count);
}

}  // namespace halation::detail::pipeline
