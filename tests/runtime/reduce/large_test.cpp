// Reductions past the kernels' 32-bit offsets, and past what a narrow accumulator holds.
#include "tests/support/reduce_checks.h"

namespace halation::test {
namespace {

void set(const View& element, Number value) {
  const auto type = static_cast<halation_type>(element.type);
  copy(Array(Tensor::filled(element.extents(), value), type), element, execution());
}

Number reduced(const View& input, halation_reduce_op op, bool last_index = false) {
  ReduceOptions options(op);
  options.last_index = last_index ? 1 : 0;
  const Array output(Shape(input.rank, 1), HALATION_F64);
  reduce(input, output, options, execution());
  return output.read()[0];
}

TEST_CASE("long sums neither stall nor wrap", "[reduce]") {
  const bool planar = GENERATE(false, true);
  const Shape shape = planar ? Shape{2, 5000, 4000} : Shape{5000, 4000, 2};
  const ReduceOptions options(HALATION_REDUCE_SUM, planar ? std::vector{1, 2} : std::vector{0, 1});
  const Array reals({2}, HALATION_F32);
  reduce(Array::filled(shape, HALATION_F32, 1), reals, options, execution());
  require_values(reals, {20'000'000, 20'000'000});
  const Array integers({2}, HALATION_I64);
  reduce(Array::filled(shape, HALATION_U8, 255), integers, options, execution());
  require_values(integers, {5'100'000'000, 5'100'000'000});
}

TEST_CASE("a long sum of tenths does not drift", "[reduce]") {
  const halation_type type = GENERATE(HALATION_F16, HALATION_BF16, HALATION_F32, HALATION_F64);
  const Number tenth = reference::stored(0.1L, type);
  const Number sum = reduced(Array::filled({10'000'000}, type, tenth), HALATION_REDUCE_SUM);
  REQUIRE(std::abs((sum / (tenth * 10'000'000)) - 1) < 0x1p-40);
}

TEST_CASE("more than 2^31 elements", "[reduce][huge]") {
  constexpr int64_t height = 65'536, width = 32'769, count = height * width;
  const Array ones = Array::filled({height, width}, HALATION_U8, 1);
  REQUIRE(reduced(ones, HALATION_REDUCE_SUM) == 2'147'549'184);

  set(ones.slice(0, height - 1, 1).slice(1, width - 5, 1), 7);
  REQUIRE(reduced(ones, HALATION_REDUCE_ARGMAX) == count - 5);
  const Array columns({width}, HALATION_I64);
  reduce(ones, columns, {HALATION_REDUCE_SUM, {0}}, execution());
  Numbers expected(width, height);
  expected[width - 5] += 6;
  require_values(columns, expected);

  // Over 700 million outputs of three values each, of which the last few hold the 7.
  const Array sums = Array::filled({count / 3}, HALATION_U8, 0);
  for (const bool planar : {false, true}) {
    const View triples(ones.data, HALATION_U8, planar ? Shape{3, count / 3} : Shape{count / 3, 3},
                       backend.device);
    reduce(triples, sums, {HALATION_REDUCE_SUM, {planar ? 0 : 1}}, execution());
    REQUIRE(reduced(sums, HALATION_REDUCE_MIN) == 3);
    REQUIRE(reduced(sums, HALATION_REDUCE_SUM) == count + 6);
    REQUIRE(reduced(sums.slice(0, (count / 3) - 5, 5), HALATION_REDUCE_ARGMAX) == (planar ? 0 : 3));
  }
}

TEST_CASE("the workspace stays small where a pass would leave many states", "[reduce]") {
  const auto workspace = [](const Shape& shape, const Shape& result, halation_type type) {
    return reduce_workspace(View(nullptr, type, shape, backend.device),
                            View(nullptr, HALATION_F32, result, backend.device), {}, execution());
  };
  constexpr size_t limit = size_t{400} << 20;
  REQUIRE(workspace({1 << 30, 2, 3, 2}, {1 << 30, 1, 3, 1}, HALATION_F32) < limit);
  REQUIRE(workspace({int64_t{1} << 34}, {1}, HALATION_I16) < limit);

  constexpr int64_t rows = 1'500'000;
  const Array sums = Array::filled({rows, 1, 3, 1}, HALATION_F32, 0);
  const Array input = Array::filled({rows, 2, 3, 2}, HALATION_U8, 1);
  set(input.slice(0, rows - 2, 1).slice(2, 1, 1), 2);
  reduce(input, sums, {}, execution());
  REQUIRE(reduced(sums, HALATION_REDUCE_MIN) == 4);
  REQUIRE(reduced(sums, HALATION_REDUCE_SUM) == (rows * 12) + 4);
  REQUIRE(reduced(sums, HALATION_REDUCE_ARGMAX, true) == (rows * 3) - 5);
}

}  // namespace
}  // namespace halation::test
