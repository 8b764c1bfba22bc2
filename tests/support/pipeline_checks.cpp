#include "tests/support/pipeline_checks.h"

#include <cmath>
#include <deque>
#include <fstream>

#include "tests/reference/interpreter.h"

namespace halation::test {

std::filesystem::path example_path(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../pipelines" /
         (name + ".pipe");
}

compiler::Program example(const std::string& name) {
  return compiler::Program({name, language::text_of(std::ifstream(example_path(name)).rdbuf())});
}

const halation_pipeline* compiled(const compiler::Program& program,
                                  const language::Layout& layout) {
  const auto isa = static_cast<compiler::Isa>(backend.isa - HALATION_ISA_BASELINE);
  return load(program, layout, on_gpu() || only_compiles() ? compiler::Isa::cuda : isa);
}

Coverage require_agreement(const halation_pipeline* pipeline, const language::Graph& graph,
                           const std::vector<Tensor>& inputs, const LayoutChoice& layout) {
  Numbers numbers;
  std::deque<uint64_t> words;
  std::vector<const void*> params;
  for (const language::Param& param : graph.params) {
    numbers.push_back(param.initial->number());
    params.push_back(&words.emplace_back(bits_as(param.type, param.initial)));
  }
  const std::vector<reference::Bounded> expected = reference::interpret(graph, inputs, numbers);

  std::deque<Array> given, results;
  std::vector<const halation_view*> sources, targets;
  for (const int id : graph.inputs()) {
    const Tensor& input = inputs[given.size()];
    sources.push_back(&given.emplace_back(input, graph.arrays[id].type, layout(input.shape)));
  }
  for (const int id : graph.outputs()) {
    const Shape& shape = expected[results.size()].value.shape;
    targets.push_back(&results.emplace_back(shape, graph.arrays[id].type, layout(shape)));
  }
  const Execution plain = execution();
  size_t bytes = 0;
  check(halation_pipeline_workspace(pipeline, sources.data(), targets.data(), &plain, &bytes));
  const WithWorkspace settings(bytes);
  check(halation_pipeline_run(pipeline, sources.data(), targets.data(), params.data(), &settings));

  Coverage coverage;
  for (size_t output = 0; const int id : graph.outputs()) {
    const auto& [value, error] = expected[output];
    const Numbers actual = results[output++].read();
    for (size_t index = 0; index < actual.size(); ++index, ++coverage.elements) {
      const Number wanted = value.values[index];
      const Number allowed = error.values[index];
      if (allowed == infinity) continue;
      ++coverage.decided;
      if (actual[index] == wanted || std::abs(actual[index] - wanted) <= allowed ||
          (std::isnan(wanted) && std::isnan(actual[index]))) {
        continue;
      }
      FAIL(graph.arrays[id].name << " of shape " << language::joined(value.shape) << " is "
                                 << std::setprecision(20) << actual[index] << " at element "
                                 << index << ", and not within " << allowed << " of " << wanted);
    }
  }
  SUCCEED();
  return coverage;
}

Layout padded(const Shape& shape, bool has_channels, bool planar, int64_t alignment) {
  const int rank = static_cast<int>(shape.size());
  Shape strides(rank);
  int64_t step = 1;
  const int rows = rank - (has_channels ? 2 : 1);
  for (int axis = has_channels && planar ? rows : rank - 1; axis >= 0; --axis) {
    strides[axis] = step;
    step *= std::max<int64_t>(shape[axis], 1);
    if (axis == rows) step = (step + alignment - 1) / alignment * alignment;
  }
  if (has_channels && planar) strides.back() = step;
  // The start of guarded memory is aligned, and its end need not be.
  return {strides, alignment > 1 ? Edge::start : Edge::end};
}

std::vector<Tensor> inputs_for(const language::Graph& graph,
                               const std::map<std::string, int64_t>& extents, Random& random) {
  std::vector<Tensor> inputs;
  for (const int id : graph.inputs()) {
    Shape shape;
    for (const int axis : graph.arrays[id].axes) {
      shape.push_back(graph.axes[axis].fixed > 0 ? graph.axes[axis].fixed
                                                 : extents.at(graph.axes[axis].name));
    }
    inputs.push_back(random.tensor(shape, graph.arrays[id].type));
  }
  return inputs;
}

language::Layout dense_layout_for(const language::Graph& graph,
                                  const std::map<std::string, int64_t>& extents) {
  std::vector<int64_t> by_axis;
  by_axis.reserve(graph.axes.size());
  for (const language::Axis& axis : graph.axes)
    by_axis.push_back(extents.contains(axis.name) ? extents.at(axis.name) : 0);
  return dense_layout(graph, by_axis);
}

}  // namespace halation::test
