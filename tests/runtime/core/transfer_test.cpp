#include <cmath>

#include "halation/stencil.hpp"
#include "kernels/transfer_table.h"
#include "tests/support/kernel_tables.h"
#include "tests/support/product_checks.h"
#include "tests/support/random.h"

namespace halation::test {
namespace {

const CoveredTable covered("[transfer]", detail::kernels::transfer_table);

void require_copy(const Tensor& tensor, halation_type from, halation_type to, Random& random) {
  const Array input(tensor, from, random.layout(tensor.shape));
  const Array output(tensor.shape, to, random.layout(tensor.shape));
  copy(input, output, execution());
  require_close(output, {tensor, Tensor::filled(tensor.shape, 0)}, 0);
}

TEST_CASE("a copy rounds, saturates and stores NaN as 0, between any two types", "[transfer]") {
  Numbers edges{0, 0.5, 1.5, 2.5, 0.49999997, 254.5, 255.5, 1e30, 1e300, infinity, nan};
  // Around f16's largest value, its smallest, and a tie that rounding through f32 would miss.
  edges.insert(edges.end(),
               {65519.99, 65520, 0x1p-25, 0x1.01p-25, 0x1.8p-24, 0x1.ffdp-15, 0x1.00200000001p0});
  // The same for bf16, with integers just past a tie.
  edges.insert(edges.end(), {0x1.feffp127, 0x1.ffp127, 0x1.0100000001p0, 0x1.01p30L + 1, 0x1.01p62L,
                             0x1.01p62L + 1, 0x1.03p62L - 1});
  for (const int bits : {7, 8, 11, 15, 16, 22, 23, 24, 31, 32, 51, 52, 53, 63, 64}) {
    for (const Number step : {-1.5, -1.0, -0.5, 0.0, 0.5, 1.0})
      edges.push_back(std::ldexp(1.0L, bits) + step);
  }
  Random random(1);
  for (const halation_type from : all_types) {
    Numbers values;
    for (const Number edge : edges) {
      values.insert(values.end(), {reference::stored(edge, from), reference::stored(-edge, from)});
    }
    for (const halation_type to : all_types) {
      CAPTURE(from, to);
      const Tensor tensor{{std::ssize(values)}, values};
      const Array output(tensor.shape, to);
      copy(Array(tensor, from), output, execution());
      require_close(output, {tensor, Tensor::filled(tensor.shape, 0)}, 0);
      require_copy(tensor, from, to, random);
    }
  }
}

TEST_CASE("a copy takes any shape and strides", "[transfer]") {
  const int seed = GENERATE(range(0, 150));
  CAPTURE(seed);
  Random random(seed);
  Shape shape(random.between(0, HALATION_MAX_RANK));
  for (int64_t& extent : shape) extent = random.between(1, shape.size() > 3 ? 3 : 70);
  const halation_type from = random.any_type();
  require_copy(random.tensor(shape, from), from, random.any_type(), random);
}

TEST_CASE("a copy of long rows, between any two types", "[transfer]") {
  Random random(3);
  for (const halation_type from : all_types) {
    for (const halation_type to : all_types) {
      CAPTURE(from, to);
      require_copy(random.tensor({2, random.between(2040, 2400)}, from), from, to, random);
    }
  }
}

TEST_CASE("a copy makes numbers complex, but never drops an imaginary part", "[transfer]") {
  const Operand narrow({{2, 2}, {1, -2, 3, 4}}, HALATION_C64);
  const Operand wide(Shape{2}, HALATION_C128);
  copy(narrow.reversed(0), wide, execution());
  require_values(wide.parts(), {3, 4, 1, -2});
  const Array real({{2}, {5, 6}}, HALATION_U8);
  copy(real, narrow, execution());
  require_values(narrow.parts(), {5, 0, 6, 0});
  REQUIRE_THROWS_AS(copy(wide, real, execution()), Error);
  require_values(real, {5, 6});
}

TEST_CASE("a copy between overlapping views reads the values from before it", "[transfer]") {
  const Array row({{5}, {1, 2, 3, 4, 5}}, HALATION_I16);
  copy(row.slice(0, 0, 4), row.slice(0, 1, 4), execution());
  require_values(row, {1, 1, 2, 3, 4});
  copy(row.reversed(0), row, execution());
  require_values(row, {4, 3, 2, 1, 1});
}

TEST_CASE("a copy broadcasts along a stride of zero", "[transfer]") {
  const Array output({2, 3}, HALATION_F32);
  copy(Array({{2, 3}, {1, 2, 3, 1, 2, 3}}, HALATION_U8, {.strides = Shape{0, 1}}), output,
       execution());
  require_values(output, {1, 2, 3, 1, 2, 3});
}

TEST_CASE("an array of constants reaches the kernels whole", "[transfer]") {
  // A long window takes several launches on CUDA.
  Random random(2);
  const Tensor weights = random.integers({101}, -9, 9);
  Tensor impulse = Tensor::filled({101}, 0);
  impulse.values[50] = 1;
  const Array output({101}, HALATION_F64);
  StencilOptions options(HALATION_BORDER_CONSTANT);
  options.convolve = 1;
  stencil(Array(impulse, HALATION_F64), Array(weights, HALATION_F64, {.device = HALATION_CPU}),
          output, options, execution());
  require_values(output, weights.values);
}

}  // namespace
}  // namespace halation::test
