// The examples, and formulas that random programs seldom have, beside the interpreter.
#include "kernels/partials_table.h"
#include "tests/support/kernel_tables.h"
#include "tests/support/pipeline_checks.h"

namespace halation::test {
namespace {

const CoveredTable covered("[pipeline]", detail::pipeline::kernels::partials_table);

using Extents = std::map<std::string, int64_t>;

void require_right(const compiler::Program& program, const std::vector<Extents>& sizes,
                   const std::function<void(std::vector<Tensor>&)>& change = {}) {
  const halation_pipeline* const pipeline =
      compiled(program, dense_layout_for(program.graph, sizes[0]));
  if (only_compiles()) return;
  Random random(1);
  for (const Extents& extents : sizes) {
    std::vector<Tensor> inputs = inputs_for(program.graph, extents, random);
    if (change) change(inputs);
    for (const Coverage& coverage : require_agreement(pipeline, program, inputs))
      CHECK(10 * coverage.decided >= 9 * coverage.elements);
  }
}

TEST_CASE("Each example agrees with the interpreter", "[pipeline][arithmetic]") {
  const std::vector<std::string> names{"edges",   "wave",    "spots",     "mix",
                                       "unsharp", "harris",  "bilateral", "equalise",
                                       "bayer",   "pyramid", "wave3d"};
  const size_t number = GENERATE_COPY(range<size_t>(0, names.size()));
  INFO(names[number]);
  std::vector<Extents> sizes;
  for (const auto& [rows, columns] : {std::pair(1, 1), {21, 148}, {19, 141}}) {
    sizes.push_back({{"z", 3}, {"y", rows}, {"x", columns}, {"c", 3}, {"o", 5}});
  }
  require_right(example(names[number]), sizes);
}

TEST_CASE("A CUDA block that is clear of the sides needs no border", "[pipeline][arithmetic]") {
  if (!on_gpu() && !only_compiles()) return;
  const std::string border = GENERATE("reflect101", "edge", "constant(9)");
  require_right(compiler::Program({"t.pipe", "input g[y, x]: u8\nborder " + border + R"(
cost[d = 11, y, x] = abs(g[y, x] - g[y + d // 4 - 1, x - d + 4])
output best[y, x] = argmin(d: sum(j in -2..1, i in -1..2: cost[d, y + j, x + i]))
)"}),
                {{{"y", 134}, {"x", 135}}});
}

TEST_CASE("Reductions of every direction agree with the interpreter", "[pipeline]") {
  const std::vector<std::string> sources{
      "input a[y, k]: f32\ninput b[k, x]: f32\noutput product[y, x] = sum(k: a[y, k] * b[k, x])\n"
      "output rows[y] = sum(k: a[y, k])\noutput running[k, x] = cumsum(k: b[k, x])",
      "input a[y, x]: i64\noutput all = sum(y, x: a[y, x])\noutput running[y, x] = cumsum(x: "
      "a[y, x])\n"
      "output least[y] = min(x: a[y, x])\noutput columns[x] = sum(y: a[y, x] // 3)",
      "input a[y, x]: u16\noutput all = count(y, x) by a[y, x]\noutput spread = mean(y, x: "
      "abs(a[y, x] - mean(y, x: a[y, x])))\n"
      "output running[y, x] = cumsum(y: a[y, x]) + cumsum(x: a[y, x] / 4)"};
  const size_t number = GENERATE(0, 1, 2);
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
          const compiler::Range ends = compiler::range_of(program.graph.arrays[input].type);
          for (size_t index = 0; index < inputs[input].values.size(); index += 2) {
            inputs[input].values[index] =
                static_cast<Number>(index % 4 == 0 ? ends.low : ends.high);
          }
        }
      });
}

TEST_CASE("A window that is split in two keeps its values", "[pipeline]") {
  require_right(compiler::Program({"t.pipe", R"(
        input a[y, x]: u8 border constant(9)
        const k = [[2, 4], [-3, -6]]
        output weighted[y, x] = sum(j in 0..1, i in 0..1: k[j, i] * a[y + j, x - i])
        output top[y, x] = max(i in -2..2, j in -1..1: a[y + j, x + i]))"}),
                {{{"y", 5}, {"x", 6}}, {{"y", 9}, {"x", 80}}});
}

TEST_CASE("Integers past 64 bits are exact in every operation", "[pipeline][arithmetic]") {
  const std::string formulas = GENERATE(
      R"(output quotient[y, x]: i64 = w[y, x] // (b[y, x + 1] // c[y, x])
         output rest[y, x] = w[y, x] % a[y + 1, x]
         output rounded[y, x]: i64 = w[y, x] * c[y, x] / (w[y, x - 1] // 1000)
         output nearest[y, x] = f64(w[y, x])
         output half[y, x]: bf16 = -w[y, x] * c[y, x])",
      R"(output tests[y, x] = (a[y, x] < b[y, x]) + 2 * (w[y, x] <= w[y + 1, x]) + 4 * (w[y, x] == 0)
                              + 8 * (w[y, x] > f64(w[y, x])) + 16 * (f32(a[y, x]) < a[y, x])
         output middle[y, x]: i64 = median(i in -1..2: w[y, x + i]) 
         output least[y, x] = min(i in -1..1: abs(w[y, x + i])) % 1000
         output held[y, x] = clamp(w[y, x] - w[y, x - 1], -5, b[y, x])
         output far[y, x] = c[w[y, x], w[y, x] % 90] + m[w[y, x], -w[y, x]])",
      R"(total = sum(y, x: w[y, x])
         output low = total % 1000000007
         output centre[x]: i64 = mean(y, j in 0..1: a[y + j, x])
         output where = argmax(y, x: w[y, x])
         output top[y] = max(x: w[y, x]) % 1000000007
         output running[y, x] = cumsum(x: w[y, x]) % 1000000007
         bins[v] = sum(y, x: w[y, x]) by c[y, x] % 4 bins 3
         output rests[v] = bins[v] % 1000000007)",
      R"(small[y, x] = a[y, x] % 7 - 3
         p[y] = prod(x: select(small[y, x] == 0, 1, small[y, x]))
         output stored[y]: i64 = p[y]
         output real[y]: f64 = p[y]
         output less[y]: u64 = abs(p[y]) * 3 // 7 - 1
         output nearest = min(y: abs(p[y]))
         output all = sum(y: abs(p[y]))
         output zero[x] = prod(y: b[y, x] * small[y, x])
         output window[y, x] = prod(j in 0..1, i in -1..1: c[y + j, x + i]) % 1000000007)");
  INFO(formulas);
  const compiler::Program program({"t.pipe", R"(
      input a[y, x]: i64
      input b[y, x]: u64
      input c[y, x]: i16
      input m[y, x]: u8 border y: reflect101, x: wrap
      w[y, x] border constant(-1) = a[y, x] * b[y, x] + c[y, x]
      )" + formulas});
  require_right(
      program, {{{"y", 9}, {"x", 72}}, {{"y", 30}, {"x", 5}}}, [](std::vector<Tensor>& inputs) {
        // Of every size, and at the types' ends.
        Random random(2);
        for (const auto& [input, type] : {std::pair(0, HALATION_I64), {1, HALATION_U64}}) {
          for (Number& value : inputs[input].values) {
            const int shift = random.one_in(8) ? 64 : -static_cast<int>(random.between(0, 66));
            value = reference::stored(std::ldexp(value, shift), type);
          }
        }
      });
}

TEST_CASE("Floats divide with an exact remainder", "[pipeline]") {
  const std::string type = GENERATE("f32", "f64");
  const compiler::Program program(
      {"t.pipe",
       "input a[y, x]: " + type + "\ninput b[y, x]: " + type +
           "\noutput rest[y, x] = a[y, x] % b[y, x]\noutput whole[y, x] = a[y, x] // b[y, x]"});
  require_right(program, {{{"y", 40}, {"x", 90}}}, [&](std::vector<Tensor>& inputs) {
    Random random(3);
    for (size_t index = 0; index < inputs[0].values.size(); ++index) {
      Number& a = inputs[0].values[index];
      Number& b = inputs[1].values[index];
      // Rows of small quotients, of near multiples, of large ones, and of what is no number.
      const auto row = static_cast<int>(index / 90);
      a = row % 2 == 0 ? std::ldexp(a, row * row / 20)
                       : b * random.between(-(1 << row / 2), 1 << row / 2);
      a = reference::stored(a, program.graph.arrays[0].type);
      if (row == 3) (random.one_in(2) ? a : b) = random.pick<Number>({0, infinity, -infinity, nan});
    }
  });
}

TEST_CASE("Tiles and partial sums fit the shared memory of every card", "[pipeline][limits]") {
  const std::string formula = GENERATE(
      "o[y, x, c] = a[y - 16, x - 16, c] + a[y, x, c] + a[y + 16, x + 16, c]",
      "o[c] = sum(y, x: i64(a[y - 10, x - 10, c] + a[y, x, c] + a[y + 10, x + 10, c]) * 3 // 5)");
  const compiler::Program program({"t.pipe", "input a[y, x, c = 4]: i64\noutput " + formula},
                                  {"t.schedule", "cuda shared 32 by 4"});
  const halation_pipeline* const pipeline = compiled(program, {});
  if (only_compiles()) return;
  Random random(1);
  const std::vector<Tensor> inputs = inputs_for(program.graph, {{"y", 40}, {"x", 70}}, random);
  if (is_idle()) {
    CHECK_NOTHROW(outputs_of(pipeline, program.graph, inputs));
  } else {
    require_agreement(pipeline, program, inputs);
  }
}

TEST_CASE("One number may choose between whole formulas", "[pipeline]") {
  require_right(compiler::Program({"t.pipe", R"(
      input a[y, x]: f32
      input b[y, x]: u8
      top = max(y, x: b[y, x])
      s[y, x] = sqrt(abs(a[y, x]))
      output o[y, x] = select(top > 250, s[y - 1, x] + s[y + 1, x + 1], b[y, x])
      output first[y, x] = select(b[0, 0] > 127, a[y, x], 0))"}),
                {{{"y", 24}, {"x", 128}}, {{"y", 2}, {"x", 3}}});
}

TEST_CASE("A chain of 30 stencils is cut into kernels", "[pipeline][arithmetic]") {
  std::string text = "input s0[y, x]: u8\nborder reflect101\n";
  for (int stage = 1; stage <= 30; ++stage) {
    const auto read = [&](const char* place) { return compiler::text_of('s', stage - 1, place); };
    text += compiler::text_of(stage == 30 ? "output s" : "s", stage, "[y, x]: u8 = (",
                              read("[y - 1, x] + "), read("[y + 1, x] + "), read("[y, x - 1] - "),
                              read("[y, x + 1] + "), read("[y, x]) / 3\n"));
  }
  require_right(compiler::Program({"t.pipe", text}),
                {{{"y", 40}, {"x", 100}}, {{"y", 2}, {"x", 3}}});
}

}  // namespace
}  // namespace halation::test
