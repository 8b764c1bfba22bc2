#include "compiler/driver/budget.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/cost.h"
#include "compiler/planner/layout.h"
#include "compiler/planner/params.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::compiling;

// Halide gives a name to each value that is used twice, and takes the square of their number.
double named_values(const std::vector<Value>& formulas) {
  std::map<Value, int> uses;
  double count = 0;
  for (const Value node : nodes_under(formulas)) {
    for (const Value operand : node->operands)
      count += operand->reads && ++uses[operand] == 2 ? 1 : 0;
    // These test for NaN.
    if (!node->is_integer() && (node->op == Op::minimum || node->op == Op::maximum)) ++count;
  }
  return count;
}

bool is_general(const KernelJob& job) {
  return job.variant == Variant::cpu_general || job.variant == Variant::cuda_general;
}

double seconds_of_pass(const KernelJob& job) {
  const Blocking& blocking = job.step->pass.blockings.at(job.variant);
  double code = 0;
  for (const Field& field : job.step->pass.fields)
    code += cost_of(job.plan->graph, {field.body}).code;
  return tuned::pass_operation * code * blocking.depth * blocking.cells[0] * blocking.cells[1] *
         blocking.cells[2];
}

// On one core.
double seconds_of(const KernelJob& job) {
  const Step& step = *job.step;
  if (!step.pass.blockings.empty()) return seconds_of_pass(job);
  const Fused& fused = is_general(job) ? step.general : step.fastest();
  const TileSize unrolled = job.variant == Variant::aligned_interior     ? step.tiling.aligned
                            : job.variant == Variant::unaligned_interior ? step.tiling.unaligned
                                                                         : TileSize{1, 1};
  const auto buffers = static_cast<double>(fused.buffers.size());
  double seconds =
      tuned::kernel + (tuned::buffer * buffers) + (tuned::pair_of_buffers * buffers * buffers);
  for (int buffer = 0; buffer < std::ssize(fused.buffers); ++buffer) {
    const std::vector<Value> formulas = fused.formulas(buffer);
    seconds += tuned::operation * cost_of(job.plan->graph, formulas).code *
               std::sqrt(unrolled.columns * unrolled.rows);
    seconds += tuned::pair_of_names * std::pow(named_values(formulas), 2);
  }
  return job.isa == Isa::cuda ? seconds * tuned::cuda_factor : seconds;
}

double seconds_of(const std::vector<KernelJob>& jobs) {
  double total = 0, longest = 0;
  for (const KernelJob& job : jobs) {
    const double own = seconds_of(job);
    total += own;
    longest = std::max(longest, own);
  }
  return std::max(total / tuned::cores, longest);
}

std::vector<Plan> plans_for(const Program& program, Layout layout, const std::vector<Isa>& isas) {
  std::vector<Plan> plans;
  for (const bool on_cuda : {false, true}) {
    layout.on_cuda = on_cuda;
    if (std::ranges::any_of(isas, [&](Isa isa) { return (isa == Isa::cuda) == on_cuda; }))
      plans.push_back(program.plan(layout));
  }
  return plans;
}

}  // namespace

std::vector<KernelJob> Plans::jobs(const std::string& name, const std::vector<Isa>& isas) const {
  std::vector<KernelJob> found = kernel_jobs(name, all, isas);
  std::erase_if(found, [&](const KernelJob& job) {
    return is_frugal && (!is_general(job) || !job.step->pass.blockings.empty());
  });
  return found;
}

Plans plans_within_budget(const Program& program, const std::vector<Layout>& layouts,
                          const std::vector<Isa>& isas) {
  Plans last{plans_for(program, layouts.back(), isas)};
  if (seconds_of(last.jobs("", isas)) * static_cast<double>(layouts.size()) <= tuned::max_seconds) {
    Plans plans;
    for (size_t layout = 0; layout + 1 < layouts.size(); ++layout)
      std::ranges::move(plans_for(program, layouts[layout], isas), std::back_inserter(plans.all));
    std::ranges::copy(last.all, std::back_inserter(plans.all));
    if (seconds_of(plans.jobs("", isas)) <= tuned::max_seconds) return plans;
  }
  last.is_frugal = true;
  const std::vector<KernelJob> jobs = last.jobs("", isas);
  if (seconds_of(jobs) <= tuned::max_seconds) return last;
  const KernelJob worst =
      std::ranges::max(jobs, {}, [](const KernelJob& job) { return seconds_of(job); });
  const Array& array = worst.plan->graph.arrays[worst.step->writes[0]];
  throw located_error(
      program.sources,
      {array.span,
       text_of("compiling would take about ", std::lround(seconds_of(jobs)), " seconds, and ",
               tuned::max_seconds, " is the limit: there are ", jobs.size(),
               " kernels, of which that of '", array.stage_name(),
               "' is the longest; split the file, or use smaller medians and windows")});
}

Plans library_plans(const Program& program, const std::vector<Isa>& isas) {
  const std::vector<Layout> layouts = library_layouts(program.graph);
  Plans plans = plans_within_budget(program, layouts, isas);
  if (plans.is_frugal) return plans;
  for (const auto& values : likely_window_sizes(program.graph)) {
    Plans more;
    for (Layout layout : layouts) {
      values.add_to(layout);
      std::ranges::move(plans_for(program, layout, isas), std::back_inserter(more.all));
    }
    if (seconds_of(plans.jobs("", isas)) + seconds_of(more.jobs("", isas)) > tuned::window_seconds)
      break;
    std::ranges::move(plans.all, std::back_inserter(more.all));
    plans = std::move(more);
  }
  return plans;
}

}  // namespace halation::compiler
