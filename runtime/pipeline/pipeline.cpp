// Runs a compiled pipeline. The compiler leaves its plan as data (contract/program.h): arrays,
// and a list of steps, each with its kernels. Nothing here knows a formula.
//
// For edges.pipe, called with a photo, a picture and a count:
//
//   shapes, params   check the call, find each axis's extent, and choose the plan for its layout
//   run              gives scratch to the stored stages, and runs the steps that an output needs
//   boxes            cuts x and y into an interior, which the faster kernel takes, and the rest
//   launches         spreads a step's two kernels over those: cpu_tiles, or cuda_blocks
//   steps/           has what is particular to each kind: a map for the picture, and a reduce
//   iterate/         takes some steps again and again, where the source has an `iterate`
//   partials         joins the count's partial results, in a fixed order
//
// The generated kernels check nothing but their allocations, so every refusal is made here.
#include "halation/pipeline.h"

#include <algorithm>

#include "runtime/core/error.h"
#include "runtime/pipeline/params.h"
#include "runtime/pipeline/run.h"

namespace halation::detail::pipeline {
namespace {

class Request {
 public:
  Request(const halation_pipeline* pipeline, const halation_view* const* inputs,
          const void* const* params)
      : pipeline_(required(pipeline, "pipeline")), params_(params) {
    if (pipeline_.version != HALATION_PROGRAM_VERSION) {
      fail(HALATION_UNSUPPORTED,
           "another version of Halation compiled this pipeline; compile it again");
    }
    for (size_t next = 0; const int array : each(pipeline_.inputs)) {
      const char* name = declared().arrays.items[array].name;
      operands_.push_back({name, checked_input((&required(inputs, "inputs"))[next++], name)});
      arrays_.push_back(array);
    }
    for (size_t id = 0; id < pipeline_.params.count; ++id) {
      if (pipeline_.params.items[id].sizes == 0) continue;
      require_param(id);
      sizes_.resize(id + 1);
      sizes_[id] = term_of(pipeline_.params.items[id], params_[id]);
    }
    extents_ = extents_of(declared(), each(pipeline_.inputs), operands_, sizes_);
  }

  void fill_shapes(halation_view* const* outputs) const {
    for (const int array : each(pipeline_.outputs)) {
      halation_view* const output = *outputs++;
      if (output == nullptr) continue;
      *output = shape_of(declared().arrays.items[array], extents_);
      if (!operands_.empty()) output->device = operands_[0].view.device;
    }
  }

  void run(const halation_view* const* outputs, const halation_execution* execution,
           halation_view* found, size_t* workspace_query) {
    for (size_t place = 0; place < pipeline_.outputs.count; ++place) {
      const int id = pipeline_.outputs.items[place];
      const halation_view* const output = outputs[place];
      if (output == nullptr || output->type == 0) continue;
      const Array& array = declared().arrays.items[id];
      if (found == nullptr && workspace_query == nullptr && is_listed(declared(), each(array.axes)))
        refuse(array.name, " is a list; use the call that gives back its length");
      operands_.push_back({array.name, checked_output(output, array.name)});
      arrays_.push_back(id);
      require_fit(declared(), array, extents_, operands_.back());
    }
    if (operands_.size() == pipeline_.inputs.count) refuse("every output is left out; give one");
    sizes_.resize(pipeline_.params.count);
    for (size_t id = 0; workspace_query == nullptr && id < pipeline_.params.count; ++id) {
      require_param(id);
      sizes_[id] = term_of(pipeline_.params.items[id], params_[id]);
    }
    is_query_ = workspace_query != nullptr;
    Extents final;
    run_call(execution, operands_, workspace_query, [&](Call& call) { final = perform(call); });
    for (size_t place = 0; found != nullptr && place < pipeline_.outputs.count; ++place) {
      if (outputs[place] == nullptr || outputs[place]->type == 0) continue;
      found[place] = shortened(*outputs[place],
                               declared().arrays.items[pipeline_.outputs.items[place]], final);
    }
  }

 private:
  // Any plan has the arrays and axes of the source.
  [[nodiscard]] const Plan& declared() const { return pipeline_.plans.items[0]; }

  void require_param(size_t id) const {
    require_valid(declared(), pipeline_.params.items[id], (&required(params_, "params"))[id]);
  }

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
      for (const auto& [param, value] : each(plan.params)) fits &= sizes_[param] == value;
      if (!fits) continue;
      if (possible == nullptr) possible = &plan;
      for (size_t operand = 0; operand < views.size(); ++operand) {
        fits &= has_dense_rows(plan.arrays.items[arrays_[operand]], views[operand]);
      }
      if (fits) return plan;
    }
    if (possible == nullptr)
      refuse("this pipeline was compiled for another number of channels, or other sizes");
    return *possible;
  }

  // Returns the extents, with the lengths of the lists.
  Extents perform(Call& call) const {
    const size_t inputs = pipeline_.inputs.count;
    std::vector<View> given;
    given.reserve(operands_.size());
    for (const Operand& operand : operands_) {
      given.push_back(given.size() < inputs ? call.input(operand.view) : call.output(operand.view));
    }
    const Plan& plan = choose_plan(given, call.launcher().on_cuda());
    return run_plan(call, plan, extents_of(plan, each(pipeline_.inputs), operands_, sizes_),
                    {arrays_, given, params_, sizes_, is_query_});
  }

  const halation_pipeline& pipeline_;
  const void* const* params_;
  std::vector<Operand> operands_;  // the inputs, then the outputs that are asked for
  std::vector<int> arrays_;        // theirs
  Sizes sizes_;
  Extents extents_;
  bool is_query_ = false;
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
  return halation_pipeline_run_lists(pipeline, inputs, outputs, params, execution, nullptr);
}

halation_status halation_pipeline_run_lists(const halation_pipeline* pipeline,
                                            const halation_view* const* inputs,
                                            const halation_view* const* outputs,
                                            const void* const* params,
                                            const halation_execution* execution,
                                            halation_view* found) {
  return guarded([&] {
    Request(pipeline, inputs, params).run(&required(outputs, "outputs"), execution, found, nullptr);
  });
}

halation_status halation_pipeline_workspace(const halation_pipeline* pipeline,
                                            const halation_view* const* inputs,
                                            const halation_view* const* outputs,
                                            const void* const* params,
                                            const halation_execution* execution, size_t* bytes) {
  return guarded([&] {
    Request(pipeline, inputs, params)
        .run(&required(outputs, "outputs"), execution, nullptr, &required(bytes, "bytes"));
  });
}

halation_status halation_pipeline_shapes(const halation_pipeline* pipeline,
                                         const halation_view* const* inputs,
                                         halation_view* const* outputs, const void* const* params) {
  return guarded(
      [&] { Request(pipeline, inputs, params).fill_shapes(&required(outputs, "outputs")); });
}
