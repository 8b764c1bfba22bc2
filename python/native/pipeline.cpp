#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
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

using NamedText = std::pair<std::string, nb::bytes>;

compiler::Source source_of(const NamedText& file) {
  return {file.first, {file.second.c_str(), file.second.size()}};
}

// With no texts of files, it reads any that are used.
compiler::Context context_of(const std::string& given, const std::vector<NamedText>& used) {
  compiler::Context context{{"<given>", given}};
  if (!used.empty())
    std::ranges::transform(used, std::back_inserter(context.used.emplace()), source_of);
  return context;
}

Pipeline checked(const NamedText& source, const NamedText& schedule, const std::string& given,
                 const std::vector<NamedText>& used) {
  const compiler::Source own = source_of(source), choices = source_of(schedule);
  const compiler::Context context = context_of(given, used);
  const WithoutGil released;
  return Pipeline(own, choices, context);
}

nb::tuple blanks_of(const NamedText& source, const std::string& given,
                    const std::vector<NamedText>& texts) {
  const compiler::Blanks blanks = compiler::blanks_of(source_of(source), context_of(given, texts));
  nb::list used;
  for (const auto& [path, text] : blanks.used)
    used.append(nb::make_tuple(path, nb::bytes(text.data(), text.size())));
  return nb::make_tuple(blanks.all_inputs, blanks.constants, blanks.inputs, used);
}

std::vector<const void*> addresses_of(const std::vector<uint64_t>& params) {
  std::vector<const void*> values(params.size());
  std::ranges::transform(params, values.begin(), [](const uint64_t& bits) { return &bits; });
  return values;
}

nb::list listed(const std::vector<Signature::Array>& arrays) {
  nb::list all;
  for (const Signature::Array& array : arrays)
    all.append(
        nb::make_tuple(array.name, halation_type_name(array.type), array.axes, array.is_list));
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

std::vector<Shape> output_shapes(const Pipeline& pipeline, const std::vector<Shape>& shapes,
                                 const std::vector<uint64_t>& params) {
  const std::vector<halation_view> inputs = inputs_of(pipeline, shapes);
  std::vector<const halation_view*> given(inputs.size());
  std::ranges::transform(inputs, given.begin(), [](const halation_view& input) { return &input; });
  std::vector<View> outputs(pipeline.signature().outputs.size());
  std::vector<halation_view*> asked(outputs.size());
  std::ranges::transform(outputs, asked.begin(), [](View& output) { return &output; });
  check(pipeline.shapes(given.data(), asked.data(), addresses_of(params).data()));
  std::vector<Shape> found(outputs.size());
  std::ranges::transform(outputs, found.begin(), &View::extents);
  return found;
}

compiler::Code code_for(const Pipeline& pipeline, const std::vector<halation_view>& inputs,
                        const std::vector<uint64_t>& params, bool on_cuda) {
  const std::vector<const void*> values = addresses_of(params);
  WithoutGil released;
  const auto should_stop = [&] {
    released.check_signals();
    return false;
  };
  return pipeline.load(inputs, {.device = on_cuda ? HALATION_CUDA : HALATION_CPU,
                                .limits = {.should_stop = should_stop},
                                .params = values.data()});
}

// `arrays` has the inputs, and then each output or None. Returns the shapes that were filled.
std::vector<Shape> run(const Pipeline& pipeline, const nb::list& arrays,
                       const std::vector<uint64_t>& params, nb::handle where) {
  std::vector<std::optional<Operand>> held;
  for (const nb::handle array : arrays) held.push_back(optional_operand(array));
  std::vector<const Operand*> operands(held.size());
  std::ranges::transform(held, operands.begin(), pointer_to<Operand>);
  const std::vector<const halation_view*> views(operands.begin(), operands.end());
  const std::vector<const void*> values = addresses_of(params);
  std::vector<halation_view> inputs(pipeline.signature().inputs.size());
  for (size_t index = 0; index < inputs.size(); ++index) inputs[index] = *views.at(index);
  const halation_view* const* const outputs = views.data() + inputs.size();

  const compiler::Code code = code_for(pipeline, inputs, params, !nb::isinstance<nb::int_>(where));
  std::vector<halation_view> found(views.size() - inputs.size());
  check(attempt(where, operands, [&](const Execution& on, size_t* bytes) {
    return bytes ? halation_pipeline_workspace(code.get(), views.data(), outputs, values.data(),
                                               &on, bytes)
                 : halation_pipeline_run_lists(code.get(), views.data(), outputs, values.data(),
                                               &on, found.data());
  }));
  std::vector<Shape> shapes;
  shapes.reserve(found.size());
  for (const halation_view& view : found) shapes.emplace_back(view.shape, view.shape + view.rank);
  return shapes;
}

}  // namespace

void bind_pipeline(nb::module_& module) {
  module.attr("max_source_bytes") = compiler::max_source_bytes;
  module.def("checked", checked).def("blanks", blanks_of).def("suggestion", compiler::suggestion);
  using Blank = compiler::Blanks::Input;
  nb::class_<Blank>(module, "Blank")
      .def_ro("position", &Blank::position)
      .def("declaration", [](const Blank& input, const std::string& type, int rank) {
        return input.declaration(type_named(type), rank);
      });
  nb::class_<Pipeline>(module, "Pipeline")
      .def("signature", signature_of)
      .def("warnings", &Pipeline::warnings)
      .def("halo", &Pipeline::halo)
      .def("in_chunks", chunks_of)
      .def("explain",
           [](const Pipeline& pipeline, const std::vector<uint64_t>& params) {
             return pipeline.describe_types() + '\n' +
                    pipeline.describe_plan(addresses_of(params).data());
           })
      .def("shapes", output_shapes)
      .def("compile",
           [](const Pipeline& pipeline, const std::vector<Shape>& shapes,
              const std::vector<uint64_t>& params,
              bool on_cuda) { code_for(pipeline, inputs_of(pipeline, shapes), params, on_cuda); })
      .def("run", run);
}

}  // namespace halation::python
