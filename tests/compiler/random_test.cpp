// Seeded programs beside the interpreter. HALATION_TEST_SEEDS="FIRST COUNT" chooses others.
#include <algorithm>

#include "tests/support/pipeline_checks.h"
#include "tests/support/random_applications.h"
#include "tests/support/random_program.h"

namespace halation::test {
namespace {

// A program whose every element hangs on a rounding would test nothing.
bool is_decidable(const compiler::Program& program) {
  Random random(0);
  const std::vector<Tensor> inputs =
      inputs_for(program.graph, {{"z", 2}, {"y", 3}, {"x", 8}, {"c", 3}}, random);
  return std::ranges::all_of(interpreted(program, inputs), [](const reference::Bounded& output) {
    const Coverage coverage = coverage_of(output);
    return 2 * coverage.decided > coverage.elements;
  });
}

std::pair<RandomProgram, compiler::Program> valid_program(Random& random) {
  while (true) {
    const RandomProgram text = random_program(random);
    try {
      const compiler::Program program({"random.pipe", text.source},
                                      {"random.schedule", text.schedule});
      if (is_decidable(program)) return {text, program};
    } catch (const compiler::SourceError& error) {
      REQUIRE_THAT(error.what(), Catch::Contains("every digit") || Catch::Contains("the limit"));
    }
  }
}

void require_at_all_sizes(const halation_pipeline* pipeline, const compiler::Program& program,
                          std::map<std::string, int64_t> extents, bool has_channels, bool planar,
                          Random& random) {
  std::vector<int64_t> decided(program.graph.outputs().size());
  // Single elements, rims alone, and cores with rims, in rows that are aligned and that are not.
  for (const auto& [rows, columns] :
       {std::pair(1, 1), {3, 9}, {40, 5}, {2, 200}, {30, 120}, {30, 180}}) {
    extents["z"] = random.between(1, 2);
    extents["y"] = random.between((rows * 2 / 3) + 1, rows);
    extents["x"] = random.between((columns * 2 / 3) + 1, columns);
    const bool is_tidy = columns > 100 || random.one_in(2);
    const int64_t alignment = columns == 120 ? 1 : 4;
    INFO("rows of " << extents["x"] << (is_tidy ? "" : ", in any layout")
                    << (planar ? ", planar" : ""));
    const std::vector<Coverage> coverages = require_agreement(
        pipeline, program, inputs_for(program.graph, extents, random), [&](const Shape& shape) {
          return is_tidy ? padded(shape, has_channels && shape.size() == 3, planar, alignment)
                         : random.layout(shape);
        });
    for (size_t output = 0; output < decided.size(); ++output)
      decided[output] += coverages[output].decided;
  }
  CHECK(std::ranges::count(decided, 0) == 0);
}

TEST_CASE("Random pipelines agree with the interpreter", "[pipeline][arithmetic]") {
  const auto [first, count] = chosen_seeds(40, 16);
  const int seed = GENERATE_COPY(range(first, first + count));
  Random random(seed);
  const auto [text, program] = valid_program(random);
  INFO("seed " << seed << '\n' << text.source << text.schedule);
  const bool planar = text.has_channels && random.one_in(3);
  const std::map<std::string, int64_t> extents{{"c", random.pick({1, 2, 3, 3, 3, 4, 6})}};
  const halation_pipeline* const pipeline =
      compiled(program, planar ? compiler::Layout{compiler::Layout::Channels::planar}
                               : dense_layout_for(program.graph, extents));
  if (only_compiles()) return;
  require_at_all_sizes(pipeline, program, extents, text.has_channels, planar, random);
}

TEST_CASE("Random applications agree with the interpreter", "[pipeline]") {
  const auto [first, count] = chosen_seeds(2 * construct_count, construct_count);
  const int seed = GENERATE_COPY(range(first, first + count));
  Random random(seed);
  const Application text =
      random_application(random, static_cast<Construct>(seed % construct_count));
  INFO("seed " << seed << '\n' << text.source << (text.used.empty() ? "" : text.used[0].text));
  const compiler::Program program({"random.pipe", text.source}, {}, {.used = text.used});
  const std::map<std::string, int64_t> extents{{"c", random.pick({1, 3, 3, 6})}};
  compiler::Layout layout = dense_layout_for(program.graph, extents);
  // As `run` compiles it, or as a library has it.
  if (random.one_in(2)) {
    for (const int param : program.graph.sizing_params(true))
      layout.params[param] = static_cast<int64_t>(program.graph.params[param].initial->range.low);
  }
  const halation_pipeline* const pipeline = compiled(program, layout);
  if (only_compiles()) return;
  const compiler::Program meant =
      text.written_out.empty() ? program : compiler::Program({"random.pipe", text.written_out});
  require_at_all_sizes(pipeline, meant, extents, text.source.find(", c]") != std::string::npos,
                       false, random);
}

}  // namespace
}  // namespace halation::test
