#include "halation/addmv.hpp"

#include <numeric>

#include "halation/gemm.hpp"
#include "kernels/addmv_table.h"
#include "tests/support/kernel_tables.h"
#include "tests/support/product_checks.h"

namespace halation::test {
namespace {

const CoveredTable covered("[addmv]", detail::linalg::kernels::addmv_table);

TEST_CASE("a plain addmv", "[addmv]") {
  const int64_t side = GENERATE(2, 300);
  const Tensor ones = Tensor::filled({side, side}, 1);
  for (const Layout& layout : {Layout{}, by_columns(ones.shape)}) {
    const Array vector = f32(Tensor::filled({side}, 1));
    const Array output({side}, HALATION_F32);
    addmv(vector, f32(ones, layout), vector, output, {}, execution());
    require_values(output, Numbers(side, static_cast<Number>(side + 1)));
  }
}

TEST_CASE("in place, no row is done twice", "[addmv]") {
  const int64_t rows = GENERATE(19, 5003);
  const Array self = f32(Tensor::filled({rows}, 1));
  addmv(self, f32(Tensor::filled({rows, 1}, 1)), f32({{1}, {1}}), self, {1, 2}, execution());
  require_values(self, Numbers(rows, 3));
}

TEST_CASE("the output may be the vector", "[addmv]") {
  const Array vector = f32({{2}, {5, 6}});
  addmv(vector, f32({{2, 2}, {1, 2, 3, 4}}), vector, vector, {}, execution());
  require_values(vector, {22, 45});
}

TEST_CASE("with beta 0, self is not read", "[addmv]") {
  const Array output({2}, HALATION_F32);
  addmv(f32({{2}, {nan, infinity}}), f32({{2, 2}, {1, 2, 3, 4}}), f32({{2}, {5, 6}}), output,
        {2, 0}, execution());
  require_values(output, {34, 78});
}

TEST_CASE("a vector may be read backwards", "[addmv]") {
  const Array output({2}, HALATION_F32);
  const Array vector = f32({{3}, {1, 10, 100}});
  addmv({}, f32({{2, 3}, {1, 2, 3, 4, 5, 6}}), vector.reversed(0), output, {}, execution());
  require_values(output, {123, 456});
}

TEST_CASE("with no columns the result is beta * self", "[addmv]") {
  const Array output({2}, HALATION_F32);
  addmv(f32({{2}, {1, 2}}), Array({2, 0}, HALATION_F32), Array({0}, HALATION_F32), output, {5, 3},
        execution());
  require_values(output, {3, 6});
}

TEST_CASE("NaN and infinity reach only their own rows", "[addmv]") {
  Tensor mat = Tensor::filled({20, 200}, 1);
  mat.values[199] = nan;
  mat.values.back() = infinity;
  Numbers expected(20, 200);
  expected.front() = nan;
  expected.back() = infinity;
  for (const Layout& layout : {Layout{}, by_columns(mat.shape)}) {
    const Array output({20}, HALATION_F32);
    addmv({}, f32(mat, layout), f32(Tensor::filled({200}, 1)), output, {}, execution());
    require_values(output, expected);
  }
}

TEST_CASE("a long row does not stall", "[addmv]") {
  const Array ones = Array::filled({1, 20'000'000}, HALATION_F32, 1);
  const Array output({1}, HALATION_F32);
  addmv({}, ones, View(ones.data, HALATION_F32, {20'000'000}, backend.device), output, {},
        execution());
  require_values(output, {20'000'000});
}

TEST_CASE("random addmv agrees with the reference", "[addmv]") {
  const int seed = GENERATE(range(0, 400));
  CAPTURE(seed);
  Random random(seed);
  const Shape limits = random.pick({Shape{20, 20}, {70, 700}, {5000, 20}, {10, 9000}, {2, 70'000}});
  const int64_t rows = random.between(1, limits[0]);
  const int64_t columns =
      random.one_in(2) ? random.between(1, limits[1]) : 4 * random.between(1, limits[1] / 4);
  const ProductDraw draw(random);
  CAPTURE(rows, columns, draw.type, draw.output_type);

  const Tensor mat = draw.values({rows, columns});
  const Tensor vec = draw.values({columns});
  std::optional<Tensor> self;
  std::optional<Operand> self_array;
  if (!random.one_in(4)) {
    const Shape shape = random.pick({Shape{rows}, Shape{rows}, Shape{1}, Shape{}});
    const Tensor values = draw.values(shape);
    self_array.emplace(values, draw.output_type, draw.layout(shape));
    self = reshaped(values, {1, shape.empty() ? 1 : shape[0], 1});
  }
  AddmvOptions options;
  draw.set_factors(options);
  options.conjugate = random.one_in(2);
  const Operand mat_array(options.conjugate != 0 ? conjugated(mat) : mat, draw.type,
                          draw.layout({rows, columns}));
  const Operand vec_array(vec, draw.type, draw.layout({columns}));
  const bool in_place = self_array && self_array->extents() == Shape{rows} && random.one_in(2);
  const Operand output = self_array && in_place
                             ? *self_array
                             : Operand(Shape{rows}, draw.output_type, draw.layout({rows}));

  addmv(self_array, mat_array, vec_array, output, options,
        WithWorkspace(
            addmv_workspace(self_array, mat_array, vec_array, output, options, execution())));
  draw.require_result(
      output,
      reference::product(reshaped(mat, {1, rows, columns}), reshaped(vec, {1, columns, 1}), self,
                         draw.alpha, draw.beta),
      columns);
}

TEST_CASE("each type has kernels for each way that a matrix lies", "[addmv]") {
  const halation_type type = GENERATE(HALATION_F32, HALATION_F64, HALATION_F16, HALATION_BF16,
                                      HALATION_I8, HALATION_C64, HALATION_C128);
  // The last leaves a K block of one column.
  const int64_t columns = GENERATE(2, 5, 37, 320, 32'769);
  const bool conjugates = GENERATE(false, true);
  const Shape shape{columns < 1000 ? 43 : 3, columns};
  CAPTURE(type, columns, conjugates);
  Random random(1);
  const ProductDraw draw(random, type);
  const Tensor mat = draw.values(shape);
  const Tensor vec = draw.values({columns});
  AddmvOptions options;
  options.conjugate = conjugates;
  for (const Layout& layout : {Layout{}, by_columns(shape)}) {
    const Operand output(Shape{shape[0]}, draw.output_type, {});
    draw.set_factors(options);
    addmv({}, Operand(conjugates ? conjugated(mat) : mat, type, layout), Operand(vec, type, {}),
          output, options, execution());
    draw.require_result(
        output,
        reference::product(reshaped(mat, {1, shape[0], columns}), reshaped(vec, {1, columns, 1}),
                           std::nullopt, draw.alpha, draw.beta),
        columns);
  }
}

TEST_CASE("the largest products of i8 add up exactly", "[addmv]") {
  const int64_t columns = GENERATE(300'000, 300'001);
  const Array output({2}, HALATION_I64);
  addmv({}, Array::filled({2, columns}, HALATION_I8, -128),
        Array::filled({columns}, HALATION_I8, -128), output, {}, execution());
  require_values(output, Numbers(2, static_cast<Number>(columns) * 128 * 128));
  // GEMM adds them up in f32, and ends in another of addmv's epilogues.
  const Array square({2, 2}, HALATION_I64);
  gemm(Array::filled({2, columns}, HALATION_I8, -128),
       Array::filled({columns, 2}, HALATION_I8, -127), {}, square, {}, execution());
  require_values(square, Numbers(4, static_cast<Number>(columns) * 128 * 127));
}

TEST_CASE("a converted matrix is cut into tiles", "[addmv]") {
  const Shape shape = GENERATE(Shape{3001, 3001}, Shape{3, 3'000'001}, Shape{3'000'001, 3});
  Random random(1);
  const Tensor vec = random.integers({shape[1]}, -4, 4);
  const Array mat = Array::filled(shape, HALATION_BF16, 2);
  View same_by_columns = mat;
  same_by_columns.strides[0] = 1;
  same_by_columns.strides[1] = shape[0];
  for (const View& matrix : {View(mat), same_by_columns}) {
    const Array output({shape[0]}, HALATION_F32);
    addmv({}, matrix, Array(vec, HALATION_BF16), output, {}, execution());
    require_values(output,
                   Numbers(shape[0], 2 * std::reduce(vec.values.begin(), vec.values.end())));
  }
}

TEST_CASE("a matrix may have more than 2^31 elements", "[addmv]") {
  const Array ones = Array::filled({100'000}, HALATION_F32, 1);
  View hankel(ones.data, HALATION_F32, {65'536, 32'769}, backend.device);
  hankel.strides[0] = 1;
  const Array output({65'536}, HALATION_F32);
  addmv({}, hankel, ones.slice(0, 0, 32'769), output, {}, execution());
  require_values(output, Numbers(65'536, 32'769));
}

TEST_CASE("a refused addmv says why, and writes nothing", "[addmv]") {
  const Array mat = f32(Tensor::filled({2, 3}, 1));
  const Array vec = f32(Tensor::filled({3}, 1));
  const Array output({2}, HALATION_F32);
  const auto refused = [&](const std::string& words, const std::optional<View>& self,
                           const View& matrix, const View& vector) {
    require_refusal(HALATION_INVALID_ARGUMENT, words,
                    [&] { addmv(self, matrix, vector, output, {}, execution()); });
  };
  refused("vec has shape [2]; mat, of shape [2, 3], needs [3]", {}, mat, vec.slice(0, 0, 2));
  refused("output has shape [2]; mat, of shape [1, 3], gives [1]", {}, mat.slice(0, 0, 1), vec);
  refused("self has shape [3]", vec, mat, vec);
  refused("mat has shape [3]", {}, vec, vec);
  refused("vec is f64 and mat is f32", {}, mat, Array({3}, HALATION_F64));
  REQUIRE(output.untouched());
}

}  // namespace
}  // namespace halation::test
