// Small pipelines at the ends of their numbers, against values worked out by hand.
#include "tests/support/pipeline_checks.h"

namespace halation::test {
namespace {

constexpr Number most = 0x1p63L - 1;

// Null where the run only compiles.
std::optional<std::vector<Numbers>> run(const std::string& text,
                                        const std::vector<Tensor>& inputs) {
  const compiler::Program program({"t.pipe", text});
  const halation_pipeline* const pipeline = compiled(program, {});
  if (only_compiles()) return std::nullopt;
  return outputs_of(pipeline, program.graph, inputs);
}

void require_outputs(const std::string& text, const std::vector<Tensor>& inputs,
                     const std::vector<Numbers>& expected) {
  INFO(text);
  if (const auto outputs = run(text, inputs)) CHECK(*outputs == expected);
}

// Long enough for the vector kernels.
Tensor line_of(Number value) {
  return Tensor::filled({100}, value);
}

TEST_CASE("Sums, products, running sums and bins never wrap", "[pipeline]") {
  require_outputs(R"(input a[y, x]: u16
                     output m: f64 = mean(y, x: a[y, x] * a[y, x] * a[y, x])
                     total = sum(y, x: a[y, x] * a[y, x] * a[y, x])
                     output again = total / (extent(y) * extent(x)))",
                  {Tensor::filled({256, 256}, 60000)}, {{2.16e14L}, {2.16e14L}});
  require_outputs(R"(input a[x]: i64
                     output total: i64 = sum(x: a[x])
                     output untyped = sum(x: -a[x])
                     output unsigned: u64 = sum(x: a[x])
                     output centre: i64 = mean(x: a[x] + 1)
                     output running[x] = cumsum(x: a[x])
                     output back[x] = cumsum(x: a[x]) - x * a[x]
                     output bins[v] = sum(x: a[x]) by x // 2 bins 2
                     output product = prod(x: -a[x])
                     output real: f64 = prod(x: a[x])
                     output window[x]: u64 = sum(i in -1..1: a[x + i]))",
                  {Tensor::filled({3}, 0x1p62L)},
                  {{most},
                   {-0x1p63L},
                   {0x3p62L},
                   {0x1p62L + 1},
                   {0x1p62L, most, most},
                   Numbers(3, 0x1p62L),
                   {most, 0x1p62L},
                   {-0x1p63L},
                   {0x1p186L},
                   Numbers(3, 0x3p62L)});
  // 3^40 has 64 bits, and 3^700 is past f64.
  require_outputs(R"(input a[x]: u8
                     output exact: u64 = prod(x: select(x < 40, a[x], 1))
                     output large: u8 = prod(x: a[x])
                     output zero: f64 = prod(x: select(x < 699, a[x], 0)))",
                  {Tensor::filled({700}, 3)}, {{12157665459056928801.0L}, {255}, {0}});
}

TEST_CASE("Running sums of running sums can be subtracted", "[pipeline]") {
  require_outputs(R"(input a[y, x]: u8
                     r[y, x] = cumsum(x: a[y, x])
                     s[y, x] = cumsum(y: r[y, x])
                     output o[y, x] = s[y, x] - s[y - 3, x])",
                  {Tensor::filled({5, 2}, 255)},
                  {{0, 0, 255, 510, 510, 1020, 765, 1530, 765, 1530}});
}

TEST_CASE("A stage with f64 data has f64 constants, tables and quotients", "[pipeline]") {
  const Numbers zeros(4, 0);
  require_outputs(R"(input a[q = 2, x]: f64
                     input n[q, x]: u8
                     const w = [0.1, 0.2]
                     tenth[q, x] = n[q, x] / 10
                     output table[q, x] = a[q, x] - w[q]
                     output quotient[q, x] = a[q, x] - n[q, x] / 10
                     output fed[q, x]: f32 = a[q, x] - tenth[q, x])",
                  {{{2, 2}, {0.1, 0.1, 0.2, 0.2}}, {{2, 2}, {1, 1, 2, 2}}}, {zeros, zeros, zeros});
}

TEST_CASE("Wide integers do not pass through f32, unless it is asked for", "[pipeline]") {
  const Numbers exact(100, 16777217), rounded(100, 16777216);
  require_outputs(R"(input a[x]: i32
                     param gain: f32 = 1
                     output o[x]: i32 = a[x] * gain
                     output untyped[x] = a[x] / 1
                     output chosen[x]: i32 = max(a[x], gain)
                     output typed[x]: f32 = a[x] * gain
                     output cast[x]: i32 = f32(a[x]) * gain)",
                  {line_of(16777217)}, {exact, exact, exact, rounded, rounded});
}

TEST_CASE("An integer is compared with a float exactly", "[pipeline]") {
  require_outputs(R"(input a[x]: i64
                     input b[x]: f64
                     output o[x] = (a[x] < b[x]) + 2 * (a[x] == b[x]) + 4 * (a[x] > b[x])
                     output near[x] = u8(x) > 1.99999999999)",
                  {{{6}, {0x1p53L + 1, 0x1p53L, most, -0x1p63L, -0x1p60L - 1, 0}},
                   {{6}, {0x1p53L, 0x1p53L, 0x1p63L, -0x1p63L, -0x1p60L, nan}}},
                  {{4, 2, 1, 2, 1, 0}, {0, 0, 1, 1, 1, 1}});
}

TEST_CASE("A variance keeps its digits", "[pipeline]") {
  const std::string square =
      GENERATE("a[y + j, x + i] * a[y + j, x + i]", "pow(a[y + j, x + i], 2)");
  constexpr int64_t rows = 12, columns = 90;
  const Tensor image = Random(1).integers({rows, columns}, 10000, 10006);
  const auto outputs = run(R"(input a[y, x]: u16
                              m[y, x] = mean(j in -2..2, i in -2..2: a[y + j, x + i])
                              q[y, x] = mean(j in -2..2, i in -2..2: )" +
                               square + R"()
                              output spread[y, x]: f32 = sqrt(q[y, x] - m[y, x] * m[y, x]))",
                           {image});
  if (!outputs) return;
  reference::for_each_index({rows - 4, columns - 4}, [&](const Shape& corner) {
    Number sum = 0, squares = 0;
    reference::for_each_index({5, 5}, [&](const Shape& step) {
      const Number value = image.at({corner[0] + step[0], corner[1] + step[1]});
      sum += value;
      squares += value * value;
    });
    const Number spread = (*outputs)[0][image.offset({corner[0] + 2, corner[1] + 2})];
    REQUIRE(std::abs(spread - (std::sqrt((25 * squares) - (sum * sum)) / 25)) < 1e-5);
  });
}

TEST_CASE("% and // of floats are NumPy's", "[pipeline]") {
  const auto all = [](Number value) { return line_of(value).values; };
  require_outputs(
      R"(input a[x]: f32
                     input b[x]: f64
                     output turned[x] = a[x] % 360
                     output back[x] = -a[x] % 360
                     output rest[x] = b[x] % 0.1
                     output whole[x] = b[x] // 0.1
                     output folded = f64(1.7) % -0.1)",
      {line_of(1e10), line_of(1.7)},
      {all(280), all(80), all(0.09999999999999987), all(16), {-1.3877787807814457e-16}});
}

TEST_CASE("A quotient by more than its dividend can reach is 0 or -1", "[pipeline]") {
  const auto all = [](Number value) { return Numbers(100, value); };
  require_outputs(R"(input a[x]: i16
                     input b[x]: i8
                     output added[x] = (a[x] + a[x + 1]) // 8388608
                     output multiplied[x] = b[x] * b[x + 1] // 1048576
                     output scaled[x] = a[x] * b[x] // 1099511627776
                     output limbs[x]: i64 = prod(i in -4..4: a[x + i]) + (a[x] + a[x + 1]))",
                  {line_of(-3), line_of(5)}, {all(-1), all(0), all(-1), all(-19689)});
}

TEST_CASE("Data divides data exactly, next to each multiple and at the ends", "[pipeline]") {
  const auto [type, bits] = GENERATE(std::pair("i16", 15), std::pair("i32", 31));
  const compiler::Program program(
      {"t.pipe", compiler::text_of("input a[x]: ", type, "\ninput b[x]: ", type, R"(
      output quotient[x] = a[x] // b[x]
      output rest[x] = a[x] % b[x]
      output positive[x] = a[x] // max(b[x], 0)
      output wider[x] = (256 * a[x] + x % 256) // b[x]
      output rounded[x]: i32 = max(a[x], -2147483647) / b[x])")});
  const halation_pipeline* const pipeline = compiled(program, {});
  if (only_compiles()) return;
  const int64_t top = (int64_t{1} << bits) - 1;
  Numbers dividends, divisors;
  for (const int64_t by : {int64_t{0}, int64_t{1}, int64_t{3}, int64_t{7}, top / 5, top}) {
    const int64_t multiple = by == 0 ? 5 : top / by * by;
    for (const int64_t number : {multiple, multiple - 1, -multiple, -multiple - 1, -top - 1, top}) {
      dividends.insert(dividends.end(), 2, static_cast<Number>(number));
      divisors.insert(divisors.end(), {static_cast<Number>(by), static_cast<Number>(-by)});
    }
  }
  const Shape shape{std::ssize(dividends)};
  require_agreement(pipeline, program, {{shape, dividends}, {shape, divisors}});
}

TEST_CASE("A param that is a border must be a value of the array's type", "[pipeline]") {
  const compiler::Program program({"t.pipe", R"(param fill: f32 = 7
                                                input a[x]: u8 border constant(fill)
                                                output o[x] = a[x - 1])"});
  const halation_pipeline* const pipeline = compiled(program, {});
  if (only_compiles()) return;
  const Array input(Tensor{{2}, {1, 2}}, HALATION_U8), output({2}, HALATION_U8);
  const auto run_with = [&](float fill) {
    const halation_view* const inputs = &input;
    const halation_view* const outputs = &output;
    const void* const params = &fill;
    const Execution settings = execution();
    check(halation_pipeline_run(pipeline, &inputs, &outputs, &params, &settings));
  };
  for (const float fill : {256.0F, -1.0F, 0.5F, NAN})
    require_refusal(HALATION_INVALID_ARGUMENT, "a value of its type, u8", [&] { run_with(fill); });
  CHECK(output.untouched());
  run_with(255);
  require_values(output, {255, 1});
}

}  // namespace
}  // namespace halation::test
