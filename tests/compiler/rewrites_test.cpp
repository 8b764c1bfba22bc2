// Each rewrite, beside the interpreter and beside the same program with the rewrites off.
// HALATION_TEST_SEEDS="FIRST COUNT" chooses other seeds.
#include <algorithm>
#include <cmath>

#include "tests/support/pipeline_checks.h"
#include "tests/support/random_rewrites.h"

namespace halation::test {
namespace {

using Catch::Contains;
using Extents = std::map<std::string, int64_t>;

std::string notes_of(const compiler::Program& program, compiler::Layout layout) {
  layout.on_cuda = on_gpu() || only_compiles();
  return compiler::joined(program.plan(layout).graph.notes, "\n",
                          [](const compiler::Note& note) { return note.text; });
}

bool has_floats(const compiler::Graph& graph) {
  return std::ranges::any_of(graph.arrays, [](const compiler::Array& array) {
    return !std::ranges::all_of(nodes_under(array), &compiler::Node::is_integer);
  });
}

// An integer that floats choose or round may differ, now and then.
void require_alike(const Numbers& with, const Numbers& without, bool is_exact, bool is_integer) {
  REQUIRE(with.size() == without.size());
  Number largest = 0;
  for (const Number value : without) largest = std::max(largest, std::abs(value));
  const Number allowed = is_exact || is_integer ? 0 : largest * 1e-3L;
  size_t unlike = 0;
  for (size_t index = 0; index < with.size(); ++index)
    unlike += std::abs(with[index] - without[index]) <= allowed ? 0 : 1;
  CHECK(unlike <= (is_exact || !is_integer ? 0 : with.size() / 50));
}

TEST_CASE("A rewrite changes no integer, and no float by more than its bound",
          "[pipeline][arithmetic]") {
  const auto [first, count] = chosen_seeds(2 * bait_kinds(), bait_kinds());
  const int seed = GENERATE_COPY(range(first, first + count));
  Random random(seed);
  const Bait bait = random_bait(random, seed % bait_kinds());
  const RandomProgram& text = bait.program;
  INFO("seed " << seed << '\n' << text.source << text.schedule);
  const compiler::Program with({"t.pipe", text.source}, {"t.schedule", text.schedule});
  const compiler::Program without(with.sources[0], {"t.schedule", "rewrites off"});
  Extents extents{{"c", random.pick({1, 3, 3, 4})}};
  const compiler::Layout layout = dense_layout_for(with.graph, extents);
  CHECK_THAT(notes_of(with, layout), Contains(bait.note));
  CHECK(notes_of(without, layout).empty());
  const halation_pipeline *const fast = compiled(with, layout), *const plain =
                                                                    compiled(without, layout);
  if (only_compiles()) return;

  const auto tidy = [&](const Shape& shape) {
    return padded(shape, text.has_channels && shape.size() == with.graph.arrays[0].axes.size(),
                  false, 4);
  };
  const auto inputs_of = [&](int64_t rows, int64_t columns) {
    extents["z"] = random.between(1, 3);
    extents["y"] = random.between((rows * 2 / 3) + 1, rows);
    extents["x"] = random.between((columns * 2 / 3) + 1, columns);
    extents["j"] = random.between(1, 4);
    extents["i"] = random.between(1, 5);
    return inputs_for(with.graph, extents, random);
  };
  for (const auto& [rows, columns] : {std::pair(1, 1), {9, 7}, {3, 100}}) {
    const std::vector<Tensor> inputs = inputs_of(rows, columns);
    INFO(extents["y"] << " by " << extents["x"]);
    require_agreement(fast, with, inputs, [&](const Shape& shape) {
      return columns > 64 ? tidy(shape) : random.layout(shape);
    });
  }
  // Several tiles, which would take the interpreter minutes.
  for (const auto& [rows, columns] : {std::pair(150, 150), {30, 700}}) {
    const std::vector<Tensor> inputs = inputs_of(rows, columns);
    INFO(extents["y"] << " by " << extents["x"]);
    const std::vector<Numbers> ours = outputs_of(fast, with.graph, inputs, tidy);
    const std::vector<Numbers> theirs = outputs_of(plain, with.graph, inputs, tidy);
    for (size_t output = 0; const int id : with.graph.outputs()) {
      require_alike(ours[output], theirs[output], !has_floats(with.graph),
                    compiler::is_integer(with.graph.arrays[id].type));
      ++output;
    }
  }
}

// Null where the tests only compile.
const halation_pipeline* runnable(const compiler::Program& program) {
  const halation_pipeline* const pipeline = compiled(program, {});
  return only_compiles() ? nullptr : pipeline;
}

TEST_CASE("NaN, infinities and huge values stay in their own windows", "[pipeline][arithmetic]") {
  const std::string formula =
      GENERATE("sum(j in -7..7, i in -70..70: a[y + j, x + i])",
               "max(j in -6..6, i in -6..6: select(i * i + j * j <= 36, a[y + j, x + i], -inf))",
               // 0 times them is NaN, so here the window is the whole square.
               "sum(j in -3..3, i in -3..3: (i * i + j * j <= 9) * a[y + j, x + i])",
               "median(j in -1..1, i in -1..1: a[y + j, x + i])",
               "min(a[y, x], a[y, x + 1]) + max(a[y, x + 4], a[y, x + 5])",
               "argmin(d in 0..99: a[y, x + d] * 3 + sqrt(abs(a[y, x])))");
  INFO(formula);
  const compiler::Program program({"t.pipe", "input a[y, x]: f32\noutput o[y, x] = " + formula});
  const halation_pipeline* const pipeline = runnable(program);
  if (pipeline == nullptr) return;
  Random random(1);
  Tensor image = random.integers({2, 420}, -50, 50);
  image.values[3] = NAN;
  image.values[150] = INFINITY;
  image.values[420 + 400] = 0x1p100;
  require_agreement(pipeline, program, {image});
}

TEST_CASE("Running sums are right along every axis, at any length", "[pipeline]") {
  const std::string formula = GENERATE(
      "o[z, y, x] = cumsum(x: a[z, y, x])", "o[z, y, x] = cumsum(z: cumsum(y: a[z, y, x]))",
      "o[z, y, x]: i32 = cumsum(x: a[z, y, x] * 9000)",
      "o[z, y, x]: i32 = cumsum(y: a[z, y, x] * 9000)",
      "o[z, y, x]: i32 = cumsum(y: a[z, y, x] * 30000 - 1000000000)",
      "o[z, y, x]: f64 = cumsum(y: cumsum(x: a[z, y, x] / 4))");
  INFO(formula);
  const compiler::Program program({"t.pipe", "input a[z, y, x]: u16\noutput " + formula});
  const halation_pipeline* const pipeline = compiled(program, {compiler::Layout::Channels::absent});
  if (only_compiles()) return;
  Random random(2);
  for (const Shape& shape : {Shape{1, 1, 1},
                             {2, 3, 17},
                             {1, 70, 9},
                             {1, 6, 2100},
                             {9, 2, 64},
                             {1, 2, 1024},
                             {1, 1025, 2}})
    require_agreement(pipeline, program, {random.tensor(shape, HALATION_U16)});
}

TEST_CASE("Many short rows get a plan of their own, and other shapes still run", "[pipeline]") {
  const std::string text =
      "input a[n, k]: f32\nmost[n] = max(k: a[n, k])\noutput o[n, k] = a[n, k] - most[n]\n"
      "output best[n] = argmin(k: a[n, k])";
  const int64_t length = GENERATE(7, 40);
  const compiler::Program program({"t.pipe", text});
  const compiler::Pipeline pipeline(program.sources[0]);
  const std::vector<halation_view> many{View(nullptr, HALATION_F32, {5000, length})};
  const halation_device device = on_gpu() || only_compiles() ? HALATION_CUDA : HALATION_CPU;
  if (length == 7 || device == HALATION_CUDA)
    CHECK_THAT(pipeline.describe_plan(many, {device}), Contains(compiler::text_of("k = ", length)));
  const compiler::Code code =
      pipeline.load(many, {device, device == HALATION_CUDA ? HALATION_ISA_BASELINE : backend.isa});
  if (only_compiles()) return;
  Random random(4);
  for (const Shape& shape : {Shape{1100, length}, {3, length}, {5, 23}})
    require_agreement(code.get(), program, {random.tensor(shape, HALATION_F32)});
}

TEST_CASE("Small weights beside a large image get a plan, and others still run", "[pipeline]") {
  const compiler::Program program(
      {"t.pipe",
       "input a[y, x]: u8\ninput t[j, i]: u8\n"
       "output o[y, x] = sum(j, i: t[j, i] * a[y + j - extent(j) // 2, x + i - extent(i) // 2])"});
  const compiler::Pipeline pipeline(program.sources[0]);
  const std::vector<halation_view> large{View(nullptr, HALATION_U8, {2000, 2000}),
                                         View(nullptr, HALATION_U8, {3, 5})};
  const halation_device device = on_gpu() || only_compiles() ? HALATION_CUDA : HALATION_CPU;
  CHECK_THAT(pipeline.describe_plan(large, {device}), Contains("j = 3") && Contains("i = 5"));
  const compiler::Code code =
      pipeline.load(large, {device, device == HALATION_CUDA ? HALATION_ISA_BASELINE : backend.isa});
  if (only_compiles()) return;
  Random random(6);
  for (const Shape& weights : {Shape{3, 5}, {5, 3}, {3, 4}}) {
    require_agreement(code.get(), program,
                      {random.tensor({12, 200}, HALATION_U8), random.tensor(weights, HALATION_U8)});
  }
}

TEST_CASE("A function of params alone is right, wherever it is computed", "[pipeline]") {
  const compiler::Program program(
      {"t.pipe",
       "input a[y, x]: f32\nparam p: f32 = 7.5\nparam n: i32 = -9\nborder reflect101\n"
       "output o[y, x] = a[y, x] * (p % 2) + exp(-p) + a[n, x]"});
  const halation_pipeline* const pipeline = runnable(program);
  if (pipeline == nullptr) return;
  Random random(5);
  require_agreement(pipeline, program, {random.tensor({4, 70}, HALATION_F32)});
}

TEST_CASE("A chain of look-ups compiles, whatever its length", "[pipeline]") {
  const std::string type = GENERATE("u8", "i32");
  std::string text = "input s0[y, x]: " + type + "\ninput k[v]: " + type + '\n';
  std::string nested = "s0[y, x]";
  constexpr int length = 30;
  for (int stage = 1; stage <= length; ++stage) {
    text += compiler::text_of('s', stage, "[y, x] = k[s", stage - 1, "[y, x]]\n");
    nested.insert(0, "k[").push_back(']');
  }
  const compiler::Program program(
      {"t.pipe", compiler::text_of(text, "output o[y, x] = s", length,
                                   "[y, x]\noutput p[y, x] = 1 + ", nested)});
  const halation_pipeline* const pipeline = runnable(program);
  if (pipeline == nullptr) return;
  Random random(3);
  require_agreement(pipeline, program,
                    {random.integers({3, 70}, 0, 255), random.integers({200}, 0, 255)});
}

}  // namespace
}  // namespace halation::test
