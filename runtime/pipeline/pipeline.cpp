// Runs a compiled pipeline. The compiler leaves its plan as data (contract/program.h): arrays,
// and a list of steps, each with its kernels. Nothing here knows a formula.
//
// For edges.pipe, called with a photo, a picture and a count:
//
//   shapes, params   check the call, find each axis's extent, and choose the plan for its layout
//   this file        gives scratch to the stored stages, and runs the steps that an output needs
//   boxes            cuts x and y into an interior, which the faster kernel takes, and the rest
//   launches         spreads a step's two kernels over those: cpu_tiles, or cuda_blocks
//   steps/           has what is particular to each kind: a map for the picture, and a reduce
//   partials         joins the count's partial results, in a fixed order
//
// The generated kernels check nothing but their allocations, so every refusal is made here.
#include "halation/pipeline.h"

#include <algorithm>
#include <ranges>

#include "runtime/core/copy.h"
#include "runtime/core/error.h"
#include "runtime/pipeline/params.h"
#include "runtime/pipeline/step.h"

namespace halation::detail::pipeline {
namespace {

class Request {
 public:
  Request(const halation_pipeline* pipeline, const halation_view* const* inputs)
      : pipeline_(required(pipeline, "pipeline")) {
    if (pipeline_.version != HALATION_PROGRAM_VERSION) {
      fail(HALATION_UNSUPPORTED,
           "another version of Halation compiled this pipeline; compile it again");
    }
    for (size_t next = 0; const int array : each(pipeline_.inputs)) {
      const char* name = declared().arrays.items[array].name;
      operands_.push_back({name, checked_input((&required(inputs, "inputs"))[next++], name)});
      arrays_.push_back(array);
    }
    extents_ = extents_of(declared(), each(pipeline_.inputs), operands_);
  }

  void fill_shapes(halation_view* const* outputs) const {
    for (const int array : each(pipeline_.outputs)) {
      halation_view* const output = *outputs++;
      if (output == nullptr) continue;
      *output = shape_of(declared().arrays.items[array], extents_);
      if (!operands_.empty()) output->device = operands_[0].view.device;
    }
  }

  void run(const halation_view* const* outputs, const void* const* params,
           const halation_execution* execution, size_t* workspace_query) {
    for (const int id : each(pipeline_.outputs)) {
      const halation_view* const output = *outputs++;
      if (output == nullptr || output->type == 0) continue;
      const Array& array = declared().arrays.items[id];
      operands_.push_back({array.name, checked_output(output, array.name)});
      arrays_.push_back(id);
      require_fit(declared(), array, extents_, operands_.back());
    }
    if (operands_.size() == pipeline_.inputs.count) refuse("every output is left out; give one");
    for (size_t param = 0; workspace_query == nullptr && param < pipeline_.params.count; ++param) {
      require_valid(declared(), pipeline_.params.items[param],
                    (&required(params, "params"))[param]);
    }
    run_call(execution, operands_, workspace_query, [&](Call& call) { perform(call, params); });
  }

 private:
  // Any plan has the arrays and axes of the source.
  [[nodiscard]] const Plan& declared() const { return pipeline_.plans.items[0]; }

  // The first whose kernels can stream every view, or else the first that can run at all.
  [[nodiscard]] const Plan& choose_plan(const std::vector<View>& views, bool on_cuda) const {
    const Plan* possible = nullptr;
    const auto suits = [&](const Plan& plan) { return (plan.on_cuda != 0) == on_cuda; };
    if (std::ranges::none_of(each(pipeline_.plans), suits)) {
      fail(HALATION_UNSUPPORTED, "this pipeline was not compiled for ",
           on_cuda ? "CUDA" : "the CPU");
    }
    for (const Plan& plan : each(pipeline_.plans)) {
      bool fits = suits(plan);
      for (size_t axis = 0; axis < std::min(plan.axes.count, extents_.size()); ++axis) {
        const int64_t assumed = plan.axes.items[axis].assumed;
        fits &= assumed == 0 || assumed == extents_[axis];
      }
      if (!fits) continue;
      if (possible == nullptr) possible = &plan;
      for (size_t operand = 0; operand < views.size(); ++operand) {
        fits &= has_dense_rows(plan.arrays.items[arrays_[operand]], views[operand]);
      }
      if (fits) return plan;
    }
    if (possible == nullptr) refuse("this pipeline was compiled for another number of channels");
    return *possible;
  }

  void perform(Call& call, const void* const* params) const {
    const size_t inputs = pipeline_.inputs.count;
    std::vector<View> given;
    given.reserve(operands_.size());
    for (const Operand& operand : operands_) {
      given.push_back(given.size() < inputs ? call.input(operand.view) : call.output(operand.view));
    }
    const Plan& plan = choose_plan(given, call.launcher().on_cuda());
    const Extents extents = extents_of(plan, each(pipeline_.inputs), operands_);
    std::vector<View> views(plan.arrays.count);
    std::vector<bool> wanted(plan.arrays.count);
    for (size_t operand = 0; operand < given.size(); ++operand) {
      const int id = arrays_[operand];
      const View& view = given[operand];

      View dense = shape_of(plan.arrays.items[id], extents);
      dense.data = view.data;
      if (plan.arrays.items[id].is_dense == 0 || same_elements(view, dense)) views[id] = view;
      wanted[id] = true;
    }

    std::vector<const Step*> steps;
    for (const Step& step : std::views::reverse(each(plan.steps))) {
      if (std::ranges::none_of(each(step.writes), [&](int id) { return wanted[id]; })) continue;
      steps.push_back(&step);
      for (const int id : each(step.reads)) wanted[id] = true;
      for (const int id : each(step.writes)) wanted[id] = true;
    }
    for (size_t id = 0; id < views.size(); ++id) {
      const Array& array = plan.arrays.items[id];
      require_needs(plan, array, extents);
      if (!wanted[id] || views[id].type != 0) continue;
      View table = shape_of(array, extents);
      table.data = const_cast<uint64_t*>(array.entries.items);
      views[id] = array.kind == HALATION_PROGRAM_TABLE ? call.constants(table)
                                                       : scratch_for(call, plan, array, extents);
    }
    for (const Step* step : std::views::reverse(steps))
      run_step(call, {plan, extents, views, params}, *step);
    for (size_t operand = inputs; operand < given.size(); ++operand) {
      const View& result = views[arrays_[operand]];
      if (!same_elements(result, given[operand])) copy(call.launcher(), result, given[operand]);
    }
  }

  const halation_pipeline& pipeline_;
  std::vector<Operand> operands_;  // the inputs, then the outputs that are asked for
  std::vector<int> arrays_;        // theirs
  Extents extents_;
};

}  // namespace
}  // namespace halation::detail::pipeline

using halation::detail::guarded;
using halation::detail::required;
using halation::detail::pipeline::Request;

halation_status halation_pipeline_run(const halation_pipeline* pipeline,
                                      const halation_view* const* inputs,
                                      const halation_view* const* outputs,
                                      const void* const* params,
                                      const halation_execution* execution) {
  return guarded([&] {
    Request(pipeline, inputs).run(&required(outputs, "outputs"), params, execution, nullptr);
  });
}

halation_status halation_pipeline_workspace(const halation_pipeline* pipeline,
                                            const halation_view* const* inputs,
                                            const halation_view* const* outputs,
                                            const halation_execution* execution, size_t* bytes) {
  return guarded([&] {
    Request(pipeline, inputs)
        .run(&required(outputs, "outputs"), nullptr, execution, &required(bytes, "bytes"));
  });
}

halation_status halation_pipeline_shapes(const halation_pipeline* pipeline,
                                         const halation_view* const* inputs,
                                         halation_view* const* outputs) {
  return guarded([&] { Request(pipeline, inputs).fill_shapes(&required(outputs, "outputs")); });
}
