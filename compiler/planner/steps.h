// What the planner's passes must know of a kind of step. Each kind answers in its file in steps/.
#pragma once

#include "compiler/planner/schedule_file.h"

namespace halation::compiler {

struct StepTraits {
  halation_program_kind kind;
  std::vector<int> kept;          // the array's axes that its kernel loops along
  std::vector<int> reduced = {};  // those that its terms are combined over
  Op op = Op::add;                // that combines them
  const char* verb = "";          // that `explain` puts before them
  // Whether its kernel leaves partial results, and not elements. Its tiles then lie along
  // `reduced`.
  bool has_partials = false;
  bool takes_channels = true;     // whether a short last axis of `kept` is computed all at once
  std::vector<int> scanned = {};  // the positions of `reduced` in a scan
  bool is_dense = false;          // whether the runtime needs its array with no gaps, in C order
  int stepped = none;             // the axis of `kept` that its elements wait for each other along
};

StepTraits traits_of(const Array& array, const Map& map);
StepTraits traits_of(const Array& array, const Reduce& reduce);
StepTraits traits_of(const Array& array, const Scatter& scatter);
StepTraits traits_of(const Array& array, const Scan& scan);
StepTraits traits_of(const Array& array, const Recurrence& recurrence);
StepTraits traits_of(const Array& array, const Mask& mask);
StepTraits traits_of(const Array& array, const List& list);
StepTraits traits_of(const Array& array, const Components& components);

// Rewrites a step into the form that its kernel takes, once its reductions are hoisted. The other
// kinds have that form already.
void prepare(PlannedGraph& graph, Array& array, Map& map);
void prepare(PlannedGraph& graph, Array& array, Scatter& scatter);
void prepare(PlannedGraph& graph, Array& array, Scan& scan);

// Before the rewrites: on CUDA, gives bins of floats sums that are the same in any order.
void add_bins_as_integers(PlannedGraph& graph);
// After them: chooses how each recurrence runs.
void plan_recurrences(PlannedGraph& graph);

// Before the rewrites: an output that only repeats a state's last value is that value, and so costs
// no copy.
void end_states_in_outputs(PlannedGraph& graph);
// Whatever a schedule says, a state's start and its next are in memory.
void place_states(const PlannedGraph& graph, Placements& chosen);
// The counter that stops an array's kernel, or none.
int stopping_counter(const PlannedGraph& graph, int array);
// The plan has the steps that this one takes.
Step iteration_step(Plan& plan, int iteration, const Schedule& schedule);

// These two choose by the array's kind.
StepTraits traits_of(const Array& array);
void prepare_steps(PlannedGraph& graph);

}  // namespace halation::compiler
