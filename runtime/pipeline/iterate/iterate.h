// Runs an `iterate`: the steps of its body, again and again.
//
//   states    gives each state a ring of buffers, so that moving on copies nothing
//   on_cpu    takes the body's own kernels through a wavefront, several steps in a pass
//   on_cuda   has kernels that take several steps; records launches; and seldom waits for a test
#pragma once

#include "runtime/pipeline/launches.h"

namespace halation::detail::pipeline {

struct Loop {
  Call& call;
  const Bindings& bindings;
  std::vector<View>& views;  // those of the bindings
  const Step& step;
  const std::vector<const Step*>& body;
  std::function<void()> take_step;  // runs the body on those views

  [[nodiscard]] const Array& array(int id) const { return bindings.plan.arrays.items[id]; }
  [[nodiscard]] const Array& result_of(const Step& own) const { return array(own.writes.items[0]); }
  // An inner loop repeats what the outermost one has said.
  void report(int64_t taken, int64_t count) const {
    step.iteration < 0 ? call.progress().report(taken, count) : call.progress().repeat();
  }
};

// With the counter last.
std::vector<halation_program_state> states_of(const halation_program_iteration& loop);

// Leaves the states' last values in the views, which may be those of their starts. A caller's
// output that is there already is used where it suits.
void run_iteration(const Loop& loop, int64_t count);

void iterate_on_cpu(const Loop& loop, int64_t count);
void iterate_on_cuda(const Loop& loop, int64_t count);

}  // namespace halation::detail::pipeline
