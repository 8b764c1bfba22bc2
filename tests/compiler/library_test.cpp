// Pipelines that halation_add_pipeline() compiled, several in one program.
#include <cmath>
#include <numbers>

#include "edges.h"
#include "harris.h"
#include "membrane.h"
#include "spots.h"
#include "tests/support/pipeline_checks.h"
#include "unsharp.h"

namespace halation::test {
namespace {

TEST_CASE("A library takes interleaved, planar and padded views", "[pipeline][ptx]") {
  const std::map<std::string, const halation_pipeline*> libraries{
      {"edges", &halation_pipeline_edges_program},
      {"harris", &halation_pipeline_harris_program},
      {"spots", &halation_pipeline_spots_program},
      {"unsharp", &halation_pipeline_unsharp_program}};
  if (only_compiles()) return;
  Random random(2);
  for (const auto& [name, pipeline] : libraries) {
    const compiler::Program program = example(name);
    const compiler::Graph& graph = program.graph;
    // Channels, whether they are planes, and the alignment of rows.
    for (const auto& [channels, planar, alignment] : {std::tuple(3, false, 1),
                                                      {3, false, 16},
                                                      {4, false, 4},
                                                      {3, true, 1},
                                                      {5, true, 4},
                                                      {70, false, 1}}) {
      INFO(name << " with " << channels << (planar ? " planes" : " channels"));
      const std::vector<Tensor> inputs = inputs_for(
          graph, {{"y", channels > 5 ? 3 : 23}, {"x", channels > 5 ? 6 : 139}, {"c", channels}},
          random);
      require_agreement(pipeline, program, inputs,
                        [is_planar = planar, rows = alignment](const Shape& shape) {
                          return padded(shape, shape.size() == 3, is_planar, rows);
                        });
    }
    const std::vector<Tensor> inputs = inputs_for(graph, {{"y", 70}, {"x", 67}, {"c", 3}}, random);
    require_agreement(pipeline, program, inputs,
                      [&](const Shape& shape) { return random.layout(shape); });
  }
}

TEST_CASE("A wide image is cut into tiles that count each pixel once", "[pipeline][ptx]") {
  constexpr int64_t rows = 150, columns = 9001;
  Tensor stripes = Tensor::filled({rows, columns, 3}, 0);
  for (size_t index = 0; index < stripes.values.size(); ++index)
    stripes.values[index] = index / 3 % columns % 4 < 2 ? 0 : 255;
  const Array photo(stripes, HALATION_U8);
  const Array strong(Shape{}, HALATION_I64);
  pipelines::edges(photo, {}, strong, edges_defaults(), execution());
  // Each pixel has unlike neighbours, but for the first of a row.
  require_values(strong, {rows * (columns - 1)});
  pipelines::edges(photo, {}, strong, {.level = 1020}, execution());
  require_values(strong, {0});
}

TEST_CASE("A library steps a standing wave, with one spare of each state", "[pipeline][ptx]") {
  constexpr int64_t side = 740, steps = 53;
  const double turn = 9 * std::numbers::pi / (side + 1);
  Tensor mode = Tensor::filled({side, side}, 0);
  for (int64_t index = 0; Number& value : mode.values) {
    const auto [row, column] = std::div(index++, side);
    value = std::sin(turn * static_cast<double>(row + 1)) *
            std::sin(turn * static_cast<double>(column + 1));
  }
  const Array start(mode, HALATION_F32), height({side, side}, HALATION_F32);
  const Execution settings = execution();
  pipelines::membrane(start, height, {.steps = steps, .courant = 0.5F}, settings);
  const double swing = std::cos(2 * steps * std::asin(std::sin(turn / 2) / std::numbers::sqrt2));
  Number worst = 0;
  for (size_t index = 0; const Number value : height.read())
    worst = std::max(worst, std::abs(value - (swing * mode.values[index++])));
  CHECK(worst < 1e-4);

  size_t bytes = SIZE_MAX;
  check(membrane_workspace(&start, &height, &settings, &bytes));
  CHECK(bytes < 5 * side * side * sizeof(float));
}

TEST_CASE("edges needs no buffer of an image's size", "[pipeline][ptx]") {
  const View photo(nullptr, HALATION_U8, {4096, 4096, 3}, backend.device);
  View edges, strong;
  check(edges_shapes(&photo, &edges, &strong));
  CHECK((edges.extents() == Shape{4096, 4096} && edges.type == HALATION_U8));
  CHECK((strong.rank == 0 && strong.type == HALATION_I64));
  const Execution settings = execution();
  size_t bytes = SIZE_MAX;
  check(edges_workspace(&photo, &edges, &strong, &settings, &bytes));
  CHECK(bytes < 4096);
}

TEST_CASE("A pipeline's output may be its input, or on the host", "[pipeline][ptx]") {
  Random random(3);
  const Tensor grey = random.tensor({80, 100}, HALATION_F32);
  const Array apart({80, 100}, HALATION_F32), same(grey, HALATION_F32);
  pipelines::harris(same, apart, harris_defaults(), execution());
  pipelines::harris(same, same, harris_defaults(), execution());
  require_values(same, apart.read());

  const Array on_host(grey, HALATION_F32, {.device = HALATION_CPU});
  Execution staged = execution();
  staged.device = backend.device;
  staged.threads = 1;
  pipelines::harris(on_host, on_host, harris_defaults(), staged);
  require_values(on_host, apart.read());
}

TEST_CASE("A pipeline refuses views that are not as it declares", "[pipeline][ptx]") {
  const Array frame({4, 5}, HALATION_U16), region({4, 6}, HALATION_U8), counts({256}, HALATION_I64);
  const auto refuses = [&](const std::string& words, const View& first, const View& second,
                           const View& result) {
    require_refusal(HALATION_INVALID_ARGUMENT, words, [&] {
      pipelines::spots(first, second, result, spots_defaults(), execution());
    });
  };
  refuses("axis x has extent 5 in frame and 6 in region", frame, region, counts);
  refuses("the pipeline has frame[y, x]: u16", region, region, counts);
  refuses("spots", frame, region.slice(1, 0, 5), counts.slice(0, 0, 255));
  refuses("every output is left out", frame, region.slice(1, 0, 5), {});
  CHECK(counts.untouched());
  CHECK(spots_run(nullptr, &region, &counts, nullptr, nullptr) == HALATION_INVALID_ARGUMENT);

  const Array two_channels({4, 5, 2}, HALATION_U8), strong(Shape{}, HALATION_I64);
  require_refusal(
      HALATION_INVALID_ARGUMENT, "axis c has extent 2, and grey reads its index 2",
      [&] { pipelines::edges(two_channels, {}, strong, edges_defaults(), execution()); });
}

}  // namespace
}  // namespace halation::test
