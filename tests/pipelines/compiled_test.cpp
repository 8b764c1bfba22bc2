// The examples, and formulas that random programs seldom have, beside the interpreter.
#include "tests/support/pipeline_checks.h"

namespace halation::test {
namespace {

using Extents = std::map<std::string, int64_t>;

// To save compiling, the CPU levels take turns.
bool is_this_levels(size_t number) {
  return on_gpu() || only_compiles() ||
         static_cast<int>(number % 3) == backend.isa - HALATION_ISA_BASELINE;
}

void require_right(const compiler::Program& program, const std::vector<Extents>& sizes,
                   const std::function<void(std::vector<Tensor>&)>& change = {}) {
  const halation_pipeline* const pipeline =
      compiled(program, dense_layout_for(program.graph, sizes[0]));
  if (only_compiles()) return;
  Random random(1);
  for (const Extents& extents : sizes) {
    std::vector<Tensor> inputs = inputs_for(program.graph, extents, random);
    if (change) change(inputs);
    const Coverage coverage =
        require_agreement(pipeline, program.graph, inputs, [](const Shape&) { return Layout{}; });
    CHECK(coverage.decided >= coverage.elements * 9 / 10);
  }
}

TEST_CASE("Each example agrees with the interpreter", "[pipeline]") {
  const std::vector<std::string> names{"edges",   "wave",    "spots",     "mix",
                                       "unsharp", "harris",  "bilateral", "equalise",
                                       "bayer",   "pyramid", "wave3d"};
  const size_t number = GENERATE_COPY(range<size_t>(0, names.size()));
  if (!is_this_levels(number)) return;
  INFO(names[number]);
  std::vector<Extents> sizes;
  for (const auto& [rows, columns] : {std::pair(1, 1), {21, 148}, {19, 141}}) {
    sizes.push_back({{"z", 3}, {"y", rows}, {"x", columns}, {"c", 3}, {"o", 5}});
  }
  require_right(example(names[number]), sizes);
}

TEST_CASE("Reductions of every direction agree with the interpreter", "[pipeline]") {
  const std::vector<std::string> sources{
      "input a[y, k]: f32\ninput b[k, x]: f32\noutput product[y, x] = sum(k: a[y, k] * b[k, x])\n"
      "output rows[y] = sum(k: a[y, k])\noutput running[k, x] = cumsum(k: b[k, x])",
      "input a[y, x]: i64\noutput wrapped = sum(y, x: a[y, x])\noutput running[y, x] = cumsum(x: "
      "a[y, x])\n"
      "output least[y] = min(x: a[y, x])\noutput columns[x] = sum(y: a[y, x] // 3)",
      "input a[y, x]: u16\noutput all = count(y, x) by a[y, x]\noutput spread = mean(y, x: "
      "abs(a[y, x] - mean(y, x: a[y, x])))\n"
      "output running[y, x] = cumsum(y: a[y, x]) + cumsum(x: a[y, x] / 4)"};
  const size_t number = GENERATE(0, 1, 2);
  // The kernels that join and scan are compiled for the lowest level.
  if (!is_this_levels(0)) return;
  INFO(sources[number]);
  require_right(compiler::Program({"t.pipe", sources[number]}), {{{"y", 70}, {"k", 9}, {"x", 132}},
                                                                 {{"y", 2}, {"k", 1500}, {"x", 1}},
                                                                 {{"y", 0}, {"k", 5}, {"x", 5}}});
}

TEST_CASE("NaN, infinities and the ends of the range behave as in IEEE 754", "[pipeline]") {
  const compiler::Program program(
      {"t.pipe",
       "input a[y, x]: f32\ninput b[y, x]: f32\n"
       "output power[y, x] = pow(a[y, x], b[y, x])\n"
       "output grown[y, x] = exp(a[y, x])\noutput shrunk[y, x] = log(a[y, x])\n"
       "output least[y, x] = min(a[y, x], b[y, x])\noutput kept[y, x] = max(a[y, x], 0)\n"
       "output tests[y, x] = (a[y, x] <= b[y, x]) + 2 * isnan(a[y, x] * 0)\n"
       "output stored[y, x]: i16 = a[y, x]\noutput top[y] = max(x: b[y, x])"});
  const Numbers values{nan, infinity, -infinity, 0,   1,    -1,      2.5,
                       -3,  0x1p-20,  88.5,      -85, -200, 0x1p100, 40000};
  require_right(program, {{{"y", 14}, {"x", 70}}}, [&](std::vector<Tensor>& inputs) {
    for (size_t index = 0; index < inputs[0].values.size(); ++index) {
      inputs[0].values[index] = values[index % values.size()];
      inputs[1].values[index] = values[index / 70];
    }
  });
}

TEST_CASE("The ends of each integer type keep their values", "[pipeline]") {
  const compiler::Program program(
      {"t.pipe",
       "input a[y, x]: i16\ninput b[y, x]: i32\ninput c[y, x]: i64\ninput d[y, x]: u64\n"
       "output sizes[y, x] = f32(abs(a[y, x])) + f32(abs(b[y, x]))\n"
       "output size[y, x] = f64(abs(c[y, x]))\noutput turned[y, x] = b[y, x] // -1\n"
       "output third[y, x]: u64 = d[y, x] / 3\noutput signed[y, x]: i64 = d[y, x]\n"
       "output far[y, x] = a[b[y, x], c[y, x]]\noutput top = max(y, x: d[y, x])"});
  require_right(
      program, {{{"y", 9}, {"x", 72}}, {{"y", 3}, {"x", 5}}}, [&](std::vector<Tensor>& inputs) {
        for (size_t input = 0; input < inputs.size(); ++input) {
          const language::Range ends = language::range_of(program.graph.arrays[input].type);
          for (size_t index = 0; index < inputs[input].values.size(); index += 2) {
            inputs[input].values[index] =
                static_cast<Number>(index % 4 == 0 ? ends.low : ends.high);
          }
        }
      });
}

TEST_CASE("A chain of 30 stencils is cut into kernels", "[pipeline]") {
  if (!is_this_levels(1)) return;
  std::string text = "input s0[y, x]: u8\nborder reflect101\n";
  for (int stage = 1; stage <= 30; ++stage) {
    const auto read = [&](const char* place) { return language::text_of('s', stage - 1, place); };
    text += language::text_of(stage == 30 ? "output s" : "s", stage, "[y, x]: u8 = (",
                              read("[y - 1, x] + "), read("[y + 1, x] + "), read("[y, x - 1] - "),
                              read("[y, x + 1] + "), read("[y, x]) / 3\n"));
  }
  require_right(compiler::Program({"t.pipe", text}),
                {{{"y", 40}, {"x", 100}}, {{"y", 2}, {"x", 3}}});
}

}  // namespace
}  // namespace halation::test
