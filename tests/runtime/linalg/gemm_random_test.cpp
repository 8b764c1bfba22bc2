#include "halation/gemm.hpp"
#include "tests/support/product_checks.h"

namespace halation::test {
namespace {

struct Sizes {
  int64_t batch, rows, columns, depth;
};

// What to pass, so that `op` of it is `values`.
View undone(const Tensor& values, int32_t op, const ProductDraw& draw,
            std::vector<Operand>& keeper) {
  const bool conjugates = op == HALATION_OP_CONJUGATE || op == HALATION_OP_CONJUGATE_TRANSPOSE;
  const Shape shape(values.shape.begin(), values.shape.end() - 1);
  const View& view =
      keeper.emplace_back(conjugates ? conjugated(values) : values, draw.type, draw.layout(shape));
  const bool transposes = op == HALATION_OP_TRANSPOSE || op == HALATION_OP_CONJUGATE_TRANSPOSE;
  return transposes ? view.transposed(view.rank - 2, view.rank - 1) : view;
}

halation_library check_random_gemm(Random& random, const ProductDraw& draw, const Sizes& sizes,
                                   GemmOptions options = {}) {
  const auto [batch, rows, columns, depth] = sizes;
  const int64_t left_batch = random.one_in(4) ? 1 : batch;
  const int64_t right_batch = left_batch == batch && random.one_in(4) ? 1 : batch;
  CAPTURE(batch, rows, columns, depth, draw.type, draw.output_type, left_batch, right_batch);
  const auto shape_of = [](int64_t count, int64_t height, int64_t width) {
    return count == 1 ? Shape{height, width} : Shape{count, height, width};
  };
  const Shape shape = shape_of(batch, rows, columns);
  const Tensor left = draw.values(shape_of(left_batch, rows, depth));
  const Tensor right = draw.values(shape_of(right_batch, depth, columns));
  draw.set_factors(options);
  options.op_a = static_cast<int32_t>(random.between(0, 3));
  options.op_b = static_cast<int32_t>(random.between(0, 3));
  std::vector<Operand> keeper;
  const View a = undone(left, options.op_a, draw, keeper);
  const View b = undone(right, options.op_b, draw, keeper);

  std::optional<Tensor> addend;
  std::optional<Operand> c;
  Shape c_shape = random.pick({shape, shape, shape, Shape{columns}, Shape{rows, 1}, Shape{}});
  const bool has_c = !random.one_in(4);
  const bool in_place = has_c && c_shape == shape && random.one_in(2);
  if (has_c) {
    const Tensor values = draw.values(c_shape);
    c.emplace(values, in_place || random.one_in(2) ? draw.output_type : draw.type,
              draw.layout(c_shape));
    c_shape.insert(c_shape.begin(), 3 - c_shape.size(), 1);
    addend = reshaped(values, c_shape);
  }
  const Operand output = c && in_place ? *c : Operand(shape, draw.output_type, draw.layout(shape));

  const halation_library ran =
      gemm(a, b, c, output, options,
           WithWorkspace(gemm_workspace(a, b, c, output, options, execution())));
  draw.require_result(output,
                      reference::product(reshaped(left, {left_batch, rows, depth}),
                                         reshaped(right, {right_batch, depth, columns}), addend,
                                         draw.alpha, draw.beta),
                      depth);
  return ran;
}

GemmOptions by_halide() {
  GemmOptions options;
  options.library = HALATION_LIBRARY_HALIDE;
  return options;
}

Sizes sizes_up_to(Random& random, const Sizes& limits) {
  const int64_t multiple = random.pick({1, 1, 4});
  const auto extent = [&](int64_t limit) {
    return limit < multiple ? limit : multiple * random.between(1, limit / multiple);
  };
  return {random.between(1, limits.batch), extent(limits.rows), extent(limits.columns),
          extent(limits.depth)};
}

TEST_CASE("random GEMM agrees with the reference", "[gemm]") {
  const int seed = GENERATE(range(0, 400));
  CAPTURE(seed);
  Random random(seed);
  const Sizes limits = random.pick({Sizes{1, 8, 8, 8},
                                    {40, 20, 20, 20},
                                    {3, 70, 140, 40},
                                    {1, 300, 300, 8},
                                    {2, 10, 70, 1200},
                                    {5, 3, 3, 12'000},
                                    {4, 100, 1, 300},
                                    {4, 1, 100, 300}});
  const Sizes sizes = sizes_up_to(random, limits);
  REQUIRE(check_random_gemm(random, ProductDraw(random), sizes, by_halide()) ==
          HALATION_LIBRARY_HALIDE);
  // By default, that may be cuBLAS.
  if (on_gpu()) check_random_gemm(random, ProductDraw(random), sizes);
}

TEST_CASE("every size around a register tile works", "[gemm]") {
  const halation_type type = GENERATE(HALATION_F32, HALATION_F64);
  Random random(type);
  for (int64_t size = 1; size <= 70; ++size) {
    check_random_gemm(random, ProductDraw(random, type), {1, size, 71 - size, 1 + (size % 9)},
                      by_halide());
    check_random_gemm(random, ProductDraw(random, type), {2, size, size, size % 5}, by_halide());
  }
}

TEST_CASE("small products of every width add to their output once", "[gemm]") {
  const halation_type type = GENERATE(HALATION_F32, HALATION_F64);
  Random random(type);
  for (int64_t columns = 2; columns <= 65; ++columns) {
    const int64_t rows = random.one_in(8) ? 150 : random.between(2, 11);
    const Tensor left = random.integers({3, rows, 5}, -9, 9);
    const Tensor right = random.integers({3, 5, columns}, -9, 9);
    Tensor sums = random.integers({3, rows, columns}, -9, 9);
    const Array c(sums, type);
    gemm(Array(left, type), Array(right, type), c, c, by_halide(), execution());
    reference::for_each_index({3, rows, columns, 5}, [&](const Shape& at) {
      sums.values[sums.offset({at[0], at[1], at[2]})] +=
          left.at({at[0], at[1], at[3]}) * right.at({at[0], at[3], at[2]});
    });
    CAPTURE(type, rows, columns);
    require_values(c, sums.values);
  }
}

TEST_CASE("products past a block of panels agree with the reference", "[gemm]") {
  const int seed = GENERATE(range(0, 3));
  Random random(seed);
  const auto check = [&](halation_type type, const Sizes& sizes) {
    check_random_gemm(random, ProductDraw(random, type), sizes, by_halide());
  };
  check(seed == 0 ? HALATION_F64 : HALATION_F32, {1, 130 + seed, 129, 600 + seed});
  check(seed == 1 ? HALATION_F64 : HALATION_F32, {1, 512 + seed, 640 + seed, 32 + seed});
  check(seed == 2 ? HALATION_C64 : HALATION_F32, {17, 130, 129, 3});
  check(HALATION_F32, seed == 0 ? Sizes{1, 7, 2700, 500} : Sizes{1, 2700, 7, 500});
}

TEST_CASE("cuBLAS agrees with the reference, and leaves the rest to Halide", "[.][gpu]") {
  int by_cublas = 0;
  for (int seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    GemmOptions options;
    options.library = HALATION_LIBRARY_CUBLAS;
    const Sizes sizes = sizes_up_to(random, random.pick({Sizes{1, 40, 40, 40}, {4, 9, 9, 9}}));
    by_cublas +=
        check_random_gemm(random, ProductDraw(random), sizes, options) == HALATION_LIBRARY_CUBLAS;
  }
  REQUIRE(by_cublas > 30);
  REQUIRE(by_cublas < 200);
}

}  // namespace
}  // namespace halation::test
