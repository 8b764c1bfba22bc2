#include <algorithm>
#include <limits>

#include "halation/gemm.hpp"
#include "kernels/gemm_table.h"
#include "tests/support/kernel_tables.h"
#include "tests/support/product_checks.h"

namespace halation::test {
namespace {

const CoveredTable covered("[gemm]", detail::linalg::kernels::gemm_table);

Tensor transposed(const Tensor& matrix) {
  Tensor result{{matrix.shape[1], matrix.shape[0]}, {}};
  reference::for_each_index(
      result.shape, [&](const Shape& at) { result.values.push_back(matrix.at({at[1], at[0]})); });
  return result;
}

// In the corner of a larger matrix of zeros.
Tensor enlarged(const Tensor& matrix, int64_t by) {
  Tensor result = Tensor::filled({matrix.shape[0] + by, matrix.shape[1] + by}, 0);
  reference::for_each_index(
      matrix.shape, [&](const Shape& at) { result.values[result.offset(at)] = matrix.at(at); });
  return result;
}

TEST_CASE("a product is the same under each transpose, order and padding", "[gemm]") {
  const int64_t extra = GENERATE(0, 530);
  const int choices = extra == 0 ? GENERATE(range(0, 64)) : GENERATE(0, 21, 42, 63);
  CAPTURE(extra, choices);
  const auto chosen = [&](int bit) { return (choices >> bit & 1) != 0; };
  const auto layout = [&](const Shape& shape, int bit) {
    const int64_t padding = chosen(5) ? 3 : 0;
    return Layout{chosen(bit) ? Shape{1, shape[0] + padding} : Shape{shape[1] + padding, 1}};
  };
  const auto stored = [&](const Tensor& matrix, int transpose_bit, int order_bit) {
    const Tensor whole = enlarged(chosen(transpose_bit) ? transposed(matrix) : matrix, extra);
    return f32(whole, layout(whole.shape, order_bit));
  };
  GemmOptions options;
  options.op_a = chosen(0) ? HALATION_OP_TRANSPOSE : HALATION_OP_NONE;
  options.op_b = chosen(1) ? HALATION_OP_TRANSPOSE : HALATION_OP_NONE;
  const Tensor expected = enlarged({{2, 2}, {4, 5, 10, 11}}, extra);
  const Array output(expected.shape, HALATION_F32, layout(expected.shape, 4));
  gemm(stored({{2, 3}, {1, 2, 3, 4, 5, 6}}, 0, 2), stored({{3, 2}, {1, 0, 0, 1, 1, 1}}, 1, 3), {},
       output, options, execution());
  require_values(output, expected.values);
}

TEST_CASE("in place, no element of a product is done twice", "[gemm]") {
  const int64_t side = GENERATE(19, 531);
  const Array c = Array::filled({side, side}, HALATION_F32, 1);
  gemm(Array::filled({side, 1}, HALATION_F32, 1), Array::filled({1, side}, HALATION_F32, 1), c, c,
       {1, 2}, execution());
  require_values(c, Numbers(side * side, 3));
}

TEST_CASE("the output may be both factors", "[gemm]") {
  const Array matrix = f32({{2, 2}, {1, 2, 3, 4}});
  gemm(matrix, matrix, matrix.transposed(), matrix, {}, execution());
  require_values(matrix, {8, 13, 17, 26});
}

TEST_CASE("with beta 0, wherever it is, c is not read", "[gemm]") {
  const int64_t side = GENERATE(2, 520);
  const Array ones = Array::filled({side, 2}, HALATION_F32, 1);
  const Array zero = f32({{}, {0}});
  for (const halation_view* beta : std::initializer_list<const halation_view*>{nullptr, &zero}) {
    const Array c = Array::filled({side, side}, HALATION_F32, nan);
    GemmOptions options(2, 0);
    options.beta_view = beta;
    gemm(ones, ones.transposed(), c, c, options, execution());
    require_values(c, Numbers(side * side, 4));
  }
}

TEST_CASE("NaN and infinity reach only their own row and column", "[gemm]") {
  const int64_t side = GENERATE(5, 517);
  Tensor left = Tensor::filled({side, 3}, 1);
  Tensor right = Tensor::filled({3, side}, 1);
  left.values.back() = nan;
  right.values.back() = infinity;
  Numbers expected(side * side, 3);
  for (int64_t row = 0; row < side; ++row) expected[(row * side) + side - 1] = infinity;
  std::fill_n(expected.rbegin(), side, nan);
  const Array output({side, side}, HALATION_F32);
  gemm(f32(left), f32(right), {}, output, {}, execution());
  require_values(output, expected);
}

TEST_CASE("an empty sum gives beta * c, and an empty output succeeds", "[gemm]") {
  const Array output({2, 2}, HALATION_F32);
  const Array none({2, 0}, HALATION_F32);
  gemm(none, none.transposed(), f32({{2}, {1, 2}}), output, {static_cast<double>(infinity), 3},
       execution());
  require_values(output, {3, 6, 3, 6});
  gemm(none.transposed(), output, {}, none.transposed(), {}, execution());
  gemm(Array({0, 2, 2}, HALATION_F32), output, {}, Array({0, 2, 2}, HALATION_F32), {}, execution());
}

TEST_CASE("a long product does not stall", "[gemm]") {
  const Array ones = Array::filled({2, 20'000'000}, HALATION_F32, 1);
  const Array output({2, 2}, HALATION_F32);
  gemm(ones, ones.transposed(), {}, output, {}, execution());
  require_values(output, Numbers(4, 20'000'000));
}

TEST_CASE("halves add up in f32", "[gemm]") {
  const halation_type type = GENERATE(HALATION_F16, HALATION_BF16);
  const Array ones = Array::filled({2, 4096}, type, 1);
  const Array output({2, 2}, type);
  gemm(ones, ones.transposed(), {}, output, {}, execution());
  require_values(output, Numbers(4, 4096));
}

TEST_CASE("narrow factors are widened as they are packed", "[gemm]") {
  const halation_type type = GENERATE(HALATION_F16, HALATION_BF16, HALATION_I8);
  CAPTURE(type);
  constexpr int64_t rows = 523, depth = 19, columns = 541;
  Random random(1);
  const Tensor left = random.integers({1, rows, depth}, -9, 9);
  const Tensor right = random.integers({1, depth, columns}, -9, 9);
  const Array output({1, rows, columns}, type == HALATION_I8 ? HALATION_I32 : HALATION_F32);
  GemmOptions options;
  options.library = HALATION_LIBRARY_HALIDE;
  gemm(Array(left, type), Array(right, type), {}, output, options, execution());
  Numbers expected(rows * columns);
  reference::for_each_index({rows, columns, depth}, [&](const Shape& at) {
    expected[(at[0] * columns) + at[1]] += left.at({0, at[0], at[2]}) * right.at({0, at[2], at[1]});
  });
  require_values(output, expected);
}

TEST_CASE("integer products are exact, and saturate when stored", "[gemm]") {
  const auto require_dot = [](const Array& left, const Array& right, halation_type type,
                              Number expected) {
    const Array output({1, 1}, type);
    gemm(left, right.transposed(), {}, output, {}, execution());
    require_values(output, {expected});
  };
  const Array bytes = Array::filled({1, 200'001}, HALATION_I8, -127);
  require_dot(bytes, bytes, HALATION_I64, 200'001.0L * 127 * 127);
  require_dot(bytes, bytes, HALATION_I32, INT32_MAX);

  const Array largest = Array::filled({1, 4}, HALATION_I32, INT32_MAX);
  require_dot(largest, largest, HALATION_I32, INT32_MAX);
  require_dot(largest, largest, HALATION_I64, INT64_MAX);
  require_dot(largest, Array::filled({1, 4}, HALATION_I32, INT32_MIN), HALATION_I64, INT64_MIN);
  const Array cancelling({{1, 4}, {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN}}, HALATION_I32);
  require_dot(largest, cancelling, HALATION_I64, -2.0L * INT32_MAX);
  const Array one_large({{1, 4}, {INT32_MAX, 1, 0, 0}}, HALATION_I32);
  require_dot(largest, one_large, HALATION_I64, INT32_MAX * 0x1p31L);
}

TEST_CASE("a fraction of an integer product rounds to even", "[gemm]") {
  const Array output({1, 3}, HALATION_I32);
  gemm(Array({{1, 1}, {1}}, HALATION_I8), Array({{1, 3}, {1, 3, -5}}, HALATION_I8), {}, output,
       {0.5, 0}, execution());
  require_values(output, {0, 2, -2});
}

TEST_CASE("a batch may outnumber a grid's side", "[gemm]") {
  const int64_t columns = GENERATE(1, 2);
  const Array left = Array::filled({70'000, 2, 16}, HALATION_F32, 1);
  const Array output({70'000, 2, columns}, HALATION_F32);
  gemm(left, Array::filled({16, columns}, HALATION_F32, 2), {}, output, {}, execution());
  require_values(output, Numbers(140'000 * columns, 32));
}

TEST_CASE("a converted product is cut into tiles", "[gemm]") {
  Random random(1);
  const int64_t depth = on_gpu() ? 40'000 : 9000;
  const Tensor steps = random.integers({1, 1100}, -100, 100);
  const Array right(steps, HALATION_I8);
  View repeated = right;
  repeated.shape[0] = depth;
  repeated.strides[0] = 0;
  const Array output({7, 1100}, HALATION_I32);
  gemm(Array::filled({7, depth}, HALATION_I8, 1), repeated, {}, output, {}, execution());
  Numbers expected;
  for (size_t index = 0; index < size_t{7} * 1100; ++index) {
    expected.push_back(steps.values[index % 1100] * static_cast<Number>(depth));
  }
  require_values(output, expected);
}

TEST_CASE("a math mode says which library ran", "[gemm][cublas]") {
  // Just above 1, by less than TF32 and f16 can tell.
  const Array left = Array::filled({256, 256}, HALATION_F32, 1 + 0x1p-14L);
  const Array right = Array::filled({256, 256}, HALATION_F32, 1);
  const Array output({256, 256}, HALATION_F32);
  GemmOptions options;
  options.math = GENERATE(HALATION_MATH_EXACT, HALATION_MATH_TF32, HALATION_MATH_F16);
  options.library =
      GENERATE(HALATION_LIBRARY_AUTO, HALATION_LIBRARY_HALIDE, HALATION_LIBRARY_CUBLAS);
  CAPTURE(options.math, options.library);
  const bool lowers = options.math != HALATION_MATH_EXACT;
  const bool by_cublas = on_gpu() && options.library != HALATION_LIBRARY_HALIDE;
  REQUIRE(gemm(left, right, {}, output, options, execution()) ==
          (by_cublas ? HALATION_LIBRARY_CUBLAS : HALATION_LIBRARY_HALIDE));
  require_values(output, Numbers(size_t{256} * 256, by_cublas && lowers ? 256 : 256 + 0x1p-6L));
}

TEST_CASE("by default, cuBLAS runs where it is faster and keeps the rules", "[gemm][cublas]") {
  const auto by_default = [](halation_type type, int64_t side, int64_t depth, double alpha = 1) {
    CAPTURE(type, side, depth, alpha);
    const Array output({side, side}, type);
    const Array addend = Array::filled({side}, type, 64);
    const halation_library ran =
        gemm(Array::filled({side, depth}, type, 0x1p-6), Array::filled({depth, side}, type, 1),
             addend, output, {alpha, 2}, execution());
    require_values(output, Numbers(side * side, (alpha * static_cast<double>(depth) / 64) + 128));
    return ran;
  };
  const halation_library faster = on_gpu() ? HALATION_LIBRARY_CUBLAS : HALATION_LIBRARY_HALIDE;
  for (const halation_type type : {HALATION_F16, HALATION_BF16, HALATION_F64}) {
    CHECK(by_default(type, 128, 128) == faster);
    CHECK(by_default(type, 40, 20480) == faster);
    CHECK(by_default(type, 128, 128, 0) == HALATION_LIBRARY_HALIDE);
  }
  CHECK(by_default(HALATION_F32, 16, 16) == HALATION_LIBRARY_HALIDE);
  CHECK(by_default(HALATION_F32, 32, 1 << 17) == HALATION_LIBRARY_HALIDE);
}

TEST_CASE("a refused GEMM says why, and writes nothing", "[gemm]") {
  const Array a = f32(Tensor::filled({2, 3}, 1));
  const View b = a.transposed();
  const Array output({2, 2}, HALATION_F32);
  const auto refused = [&](const std::string& words, const View& left, const View& right,
                           const std::optional<View>& c = {}, const GemmOptions& options = {}) {
    require_refusal(HALATION_INVALID_ARGUMENT, words,
                    [&] { gemm(left, right, c, output, options, execution()); });
  };
  refused("a has shape [2, 3] and b has [2, 3], so 3 columns meet 2 rows", a, a);
  GemmOptions options;
  options.op_b = HALATION_OP_TRANSPOSE;
  refused("a has shape [2, 3] and b has [3, 2], transposed, so", a, b, {}, options);
  refused("output has shape [2, 2] and the product has [3, 3]", b, a);
  refused("c has shape [2, 3], which does not broadcast to the product's [2, 2]", a, b, a);
  refused("a has shape [2, 2, 3] and b has [3, 3, 2], so their batches differ",
          Array({2, 2, 3}, HALATION_F32), Array({3, 3, 2}, HALATION_F32));
  refused("b has shape []; it needs 1 axis or more", a, Array(Shape{}, HALATION_F32));
  refused("a has shape [2, 3] and b has [2], so 3 columns meet 2 rows", a,
          Array({2}, HALATION_F32));
  refused("output has shape [2, 2] and the product has [2]", a, Array({3}, HALATION_F32));
  refused("b is f64 and a is f32", a, Array({3, 2}, HALATION_F64));
  refused("output is f32 and a is i8; it must be i8 or i32 or i64", Array({2, 3}, HALATION_I8),
          Array({3, 2}, HALATION_I8));
  refused("options.alpha is complex and a is f32", a, b, {}, {{0, 1}, 0});
  options = {};
  options.alpha_view = &a;
  refused("options.alpha_view has shape [2, 3]; it must be one value", a, b, {}, options);
  options = {};
  options.math = 3;
  refused("options.math is 3", a, b, {}, options);
  require_refusal(HALATION_UNSUPPORTED, "a is u8; products take", [&] {
    const Array bytes({2, 2}, HALATION_U8);
    gemm(bytes, bytes, {}, output, {}, execution());
  });
  REQUIRE(output.untouched());
}

}  // namespace
}  // namespace halation::test
