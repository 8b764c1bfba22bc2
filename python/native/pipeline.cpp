#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "halation/compiler.hpp"
#include "python/native/call.h"

namespace halation::python {
namespace {

using compiler::Pipeline;
using compiler::Signature;

Pipeline checked(const std::string& name, const nb::bytes& text, const std::string& schedule_name,
                 const nb::bytes& schedule) {
  const compiler::Source source{name, {text.c_str(), text.size()}},
      choices{schedule_name, {schedule.c_str(), schedule.size()}};
  const WithoutGil released;
  return Pipeline(source, choices);
}

nb::list listed(const std::vector<Signature::Array>& arrays) {
  nb::list all;
  for (const Signature::Array& array : arrays)
    all.append(nb::make_tuple(array.name, halation_type_name(array.type), array.axes));
  return all;
}

nb::tuple signature_of(const Pipeline& pipeline) {
  const Signature& signature = pipeline.signature();
  nb::list params;
  for (const Signature::Param& param : signature.params)
    params.append(nb::make_tuple(param.name, halation_type_name(param.type), param.initial));
  return nb::make_tuple(signature.axis_names, listed(signature.inputs), params,
                        listed(signature.outputs));
}

nb::tuple chunks_of(const Pipeline& pipeline, const std::vector<int>& axes) {
  const compiler::Chunks chunks = pipeline.in_chunks(axes);
  nb::list cuts, totals;
  for (const auto& [axis, halo, wraps] : chunks.cuts)
    cuts.append(nb::make_tuple(axis, halo, wraps));
  for (const auto& [name, op, over] : chunks.totals) totals.append(nb::make_tuple(name, op, over));
  return nb::make_tuple(cuts, totals, chunks.passes);
}

std::vector<halation_view> inputs_of(const Pipeline& pipeline, const std::vector<Shape>& shapes) {
  std::vector<halation_view> inputs;
  for (const Signature::Array& input : pipeline.signature().inputs)
    inputs.push_back(View(nullptr, input.type, shapes.at(inputs.size())));
  return inputs;
}

std::vector<Shape> output_shapes(const Pipeline& pipeline, const std::vector<Shape>& shapes) {
  const std::vector<halation_view> inputs = inputs_of(pipeline, shapes);
  std::vector<const halation_view*> given(inputs.size());
  std::ranges::transform(inputs, given.begin(), [](const halation_view& input) { return &input; });
  std::vector<View> outputs(pipeline.signature().outputs.size());
  std::vector<halation_view*> asked(outputs.size());
  std::ranges::transform(outputs, asked.begin(), [](View& output) { return &output; });
  check(pipeline.shapes(given.data(), asked.data()));
  std::vector<Shape> found(outputs.size());
  std::ranges::transform(outputs, found.begin(), &View::extents);
  return found;
}

compiler::Code code_for(const Pipeline& pipeline, const std::vector<halation_view>& inputs,
                        bool on_cuda) {
  WithoutGil released;
  const auto should_stop = [&] {
    released.check_signals();
    return false;
  };
  return pipeline.load(inputs, {.device = on_cuda ? HALATION_CUDA : HALATION_CPU,
                                .limits = {.should_stop = should_stop}});
}

// `arrays` has the inputs, and then each output or None.
void run(const Pipeline& pipeline, const nb::list& arrays, const std::vector<uint64_t>& params,
         nb::handle where) {
  std::vector<std::optional<Operand>> held;
  for (const nb::handle array : arrays) held.push_back(optional_operand(array));
  std::vector<const Operand*> operands(held.size());
  std::ranges::transform(held, operands.begin(), pointer_to<Operand>);
  const std::vector<const halation_view*> views(operands.begin(), operands.end());
  std::vector<const void*> values(params.size());
  std::ranges::transform(params, values.begin(), [](const uint64_t& bits) { return &bits; });
  std::vector<halation_view> inputs(pipeline.signature().inputs.size());
  for (size_t index = 0; index < inputs.size(); ++index) inputs[index] = *views.at(index);
  const halation_view* const* const outputs = views.data() + inputs.size();

  const compiler::Code code = code_for(pipeline, inputs, !nb::isinstance<nb::int_>(where));
  check(attempt(where, operands, [&](const Execution& on, size_t* bytes) {
    return bytes ? halation_pipeline_workspace(code.get(), views.data(), outputs, &on, bytes)
                 : halation_pipeline_run(code.get(), views.data(), outputs, values.data(), &on);
  }));
}

}  // namespace

void bind_pipeline(nb::module_& module) {
  module.attr("max_source_bytes") = compiler::max_source_bytes;
  module.def("checked", checked).def("suggestion", compiler::suggestion);
  nb::class_<Pipeline>(module, "Pipeline")
      .def("signature", signature_of)
      .def("warnings", &Pipeline::warnings)
      .def("halo", &Pipeline::halo)
      .def("in_chunks", chunks_of)
      .def("explain",
           [](const Pipeline& pipeline) {
             return pipeline.describe_types() + '\n' + pipeline.describe_plan();
           })
      .def("shapes", output_shapes)
      .def("compile",
           [](const Pipeline& pipeline, const std::vector<Shape>& shapes, bool on_cuda) {
             code_for(pipeline, inputs_of(pipeline, shapes), on_cuda);
           })
      .def("run", run);
}

}  // namespace halation::python
