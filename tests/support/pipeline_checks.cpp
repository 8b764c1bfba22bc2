#include "tests/support/pipeline_checks.h"

#include <cmath>
#include <deque>
#include <fstream>

namespace halation::test {

std::filesystem::path example_path(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../pipelines" /
         (name + ".pipe");
}

compiler::Program example(const std::string& name) {
  return compiler::Program({name, compiler::text_of(std::ifstream(example_path(name)).rdbuf())});
}

const halation_pipeline* compiled(const compiler::Program& program,
                                  const compiler::Layout& layout) {
  static std::vector<compiler::Code> kept;
  const halation_device device = on_gpu() || only_compiles() ? HALATION_CUDA : HALATION_CPU;
  return kept
      .emplace_back(load(program, {layout},
                         {device, device == HALATION_CUDA ? HALATION_ISA_BASELINE : backend.isa}))
      .get();
}

std::pair<int, int> chosen_seeds(int on_cuda, int on_cpu) {
  std::pair chosen =
      on_gpu() || only_compiles() ? std::pair(0, on_cuda) : std::pair(1000 * backend.isa, on_cpu);
  if (const char* text = std::getenv("HALATION_TEST_SEEDS"))
    std::istringstream(text) >> chosen.first >> chosen.second;
  return chosen;
}

std::vector<Numbers> outputs_of(const halation_pipeline* pipeline, const compiler::Graph& graph,
                                const std::vector<Tensor>& inputs, const LayoutChoice& layout) {
  const auto laid_out = [&](const Shape& shape) { return layout ? layout(shape) : Layout{}; };
  std::deque<uint64_t> words;
  std::vector<const void*> params;
  params.reserve(graph.params.size());
  for (const compiler::Param& param : graph.params)
    params.push_back(&words.emplace_back(bits_as(param.type, param.initial)));

  std::deque<Array> given, results;
  std::vector<const halation_view*> sources, targets;
  for (const int id : graph.inputs()) {
    const Tensor& input = inputs[given.size()];
    sources.push_back(&given.emplace_back(input, graph.arrays[id].type, laid_out(input.shape)));
  }
  std::vector<View> shapes(graph.outputs().size());
  std::vector<halation_view*> asked;
  asked.reserve(shapes.size());
  for (View& shape : shapes) asked.push_back(&shape);
  check(halation_pipeline_shapes(pipeline, sources.data(), asked.data(), params.data()));
  targets.reserve(shapes.size());
  for (const View& shape : shapes) {
    targets.push_back(&results.emplace_back(shape.extents(), static_cast<halation_type>(shape.type),
                                            laid_out(shape.extents())));
  }
  const Execution plain = execution();
  size_t bytes = 0;
  check(halation_pipeline_workspace(pipeline, sources.data(), targets.data(), params.data(), &plain,
                                    &bytes));
  const WithWorkspace settings(bytes);
  std::vector<halation_view> found(shapes.size());
  check(halation_pipeline_run_lists(pipeline, sources.data(), targets.data(), params.data(),
                                    &settings, found.data()));
  std::vector<Numbers> values;
  values.reserve(results.size());
  for (const Array& result : results) {
    const Tensor room{shapes[values.size()].extents(), result.read()};
    const Shape filled = View(found[values.size()]).extents();
    Numbers& own = values.emplace_back(filled == room.shape ? room.values : Numbers());
    if (filled != room.shape)
      reference::for_each_index(filled, [&](const Shape& index) { own.push_back(room.at(index)); });
  }
  return values;
}

std::vector<reference::Bounded> interpreted(const compiler::Program& program,
                                            const std::vector<Tensor>& inputs) {
  std::vector<std::string> used;
  for (size_t file = compiler::given_file + 1; file < program.sources.size(); ++file)
    used.push_back(program.sources[file].text);
  return reference::interpret(program.sources[compiler::own_file].text, inputs, used);
}

Coverage coverage_of(const reference::Bounded& output) {
  Coverage coverage{std::ssize(output.value.values)};
  for (int64_t index = 0; index < coverage.elements; ++index) {
    const Number size =
        std::isfinite(output.value.values[index]) ? std::abs(output.value.values[index]) : 0;
    const Number close = std::max<Number>(size / 100, output.is_integer ? 1 : 0.01);
    coverage.decided += output.error.values[index] <= close ? 1 : 0;
  }
  return coverage;
}

void require_within(const reference::Bounded& expected, const Numbers& actual, halation_type type) {
  REQUIRE(expected.is_integer == !reference::is_real(type));
  REQUIRE(actual.size() == expected.value.values.size());
  for (size_t index = 0; index < actual.size(); ++index) {
    Number wanted = expected.value.values[index];
    // An output with no type saturates only where the language has no wider one.
    if (type == HALATION_I64 || (type == HALATION_U64 && wanted > 0))
      wanted = reference::stored(wanted, type);
    const Number allowed = expected.error.values[index];
    if (allowed == infinity || actual[index] == wanted ||
        std::abs(actual[index] - wanted) <= allowed ||
        (std::isnan(wanted) && std::isnan(actual[index]))) {
      continue;
    }
    FAIL("element " << index << " of " << compiler::joined(expected.value.shape, " by ") << " is "
                    << std::setprecision(20) << actual[index] << ", and not within " << allowed
                    << " of " << wanted);
  }
}

std::vector<Coverage> require_agreement(const halation_pipeline* pipeline,
                                        const compiler::Program& program,
                                        const std::vector<Tensor>& inputs,
                                        const LayoutChoice& layout) {
  const std::vector<reference::Bounded> expected = interpreted(program, inputs);
  const std::vector<Numbers> actual = outputs_of(pipeline, program.graph, inputs, layout);
  std::vector<Coverage> coverages;
  for (const int id : program.graph.outputs()) {
    const size_t output = coverages.size();
    INFO("output " << program.graph.arrays[id].name);
    require_within(expected.at(output), actual[output], program.graph.arrays[id].type);
    coverages.push_back(coverage_of(expected[output]));
  }
  return coverages;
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

std::vector<Tensor> inputs_for(const compiler::Graph& graph,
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

compiler::Layout dense_layout_for(const compiler::Graph& graph,
                                  const std::map<std::string, int64_t>& extents) {
  std::vector<int64_t> by_axis;
  by_axis.reserve(graph.axes.size());
  for (const compiler::Axis& axis : graph.axes)
    by_axis.push_back(extents.contains(axis.name) ? extents.at(axis.name) : 0);
  return dense_layout(graph, by_axis);
}

}  // namespace halation::test
