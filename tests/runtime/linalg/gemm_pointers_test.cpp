#include <algorithm>
#include <numeric>

#include "halation/gemm.hpp"
#include "tests/support/product_checks.h"

namespace halation::test {
namespace {

View item(const View& batch, int64_t index) {
  View matrix = batch.slice(0, index, 1);
  matrix.rank = 2;
  std::copy_n(batch.shape + 1, 2, matrix.shape);
  std::copy_n(batch.strides + 1, 2, matrix.strides);
  return matrix;
}

// The addresses of some of a batch's matrices.
Array pointers_to(const View& batch, const Shape& order, halation_device device) {
  Tensor addresses{{std::ssize(order)}, {}};
  for (const int64_t index : order) {
    addresses.values.push_back(reinterpret_cast<uintptr_t>(item(batch, index).data));
  }
  return {addresses, HALATION_U64, {.device = device}};
}

// `views` and `orders` are of a, b, c and the output.
void multiply_batch(const std::array<View, 4>& views, const std::array<Shape, 4>& orders,
                    halation_device arrays_on, const GemmOptions& options = {}) {
  std::vector<Array> arrays;
  std::vector<View> models;
  for (size_t operand = 0; operand < views.size(); ++operand) {
    arrays.push_back(pointers_to(views[operand], orders[operand], arrays_on));
    models.emplace_back(item(views[operand], 0)).data = nullptr;
  }
  halation_pointer_batch batch = halation_pointer_batch_defaults();
  batch.count = std::ssize(orders[0]);
  batch.device = arrays_on;
  batch.a = static_cast<void**>(arrays[0].data);
  batch.b = static_cast<void**>(arrays[1].data);
  batch.c = static_cast<void**>(arrays[2].data);
  batch.output = static_cast<void**>(arrays[3].data);
  size_t bytes = 0;
  const Execution settings = execution();
  check(halation_gemm_batch_workspace(models.data(), &models[1], &models[2], &models[3], &batch,
                                      &options, &settings, &bytes));
  const WithWorkspace with_workspace(bytes);
  check(halation_gemm_batch(models.data(), &models[1], &models[2], &models[3], &batch, &options,
                            &with_workspace));
}

TEST_CASE("a batch of pointers in any order gives the strided batch's result", "[gemm]") {
  const int seed = GENERATE(range(0, 40));
  CAPTURE(seed);
  Random random(seed);
  const ProductDraw draw(random);
  const int64_t count = random.between(1, 12);
  const Shape shape{count, random.between(1, 20), random.between(1, 60)};
  const int64_t depth = random.between(1, 20);
  const Tensor left = draw.values({count, shape[1], depth});
  const Tensor right = draw.values({count, depth, shape[2]});
  const Tensor addend = draw.values(shape);
  const Operand a(left, draw.type, draw.layout({count, shape[1], depth}));
  const Operand b(right, draw.type, draw.layout({count, depth, shape[2]}));
  const Operand c(addend, draw.output_type, draw.layout(shape));
  const Operand output =
      random.one_in(2) ? c : Operand(shape, draw.output_type, draw.layout(shape));

  Shape order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int64_t swap = random.between(0, 3); swap > 0; --swap) {
    std::reverse(order.begin() + random.between(0, count - 1), order.end());
  }
  GemmOptions options;
  draw.set_factors(options);
  multiply_batch({a, b, c, output}, {order, order, order, order},
                 random.pick({HALATION_CPU, backend.device}), options);
  draw.require_result(output, reference::product(left, right, addend, draw.alpha, draw.beta),
                      depth);
}

TEST_CASE("one product's output may be another's input", "[gemm]") {
  const Array values = f32({{3, 1, 1}, {2, 3, 5}});
  multiply_batch({values, values, values, values},
                 {Shape{1, 0, 0}, {2, 2, 1}, {0, 1, 2}, {0, 1, 2}}, HALATION_CPU);
  require_values(values, {17, 13, 11});
}

TEST_CASE("an empty batch of pointers succeeds, and one with an output twice is refused",
          "[gemm]") {
  const Array values = f32({{2, 1, 1}, {2, 3}});
  multiply_batch({values, values, values, values}, {}, HALATION_CPU);
  const Shape both{0, 1};
  require_refusal(HALATION_INVALID_ARGUMENT, "batch.output has one pointer twice", [&] {
    multiply_batch({values, values, values, values}, {both, both, both, {1, 1}}, HALATION_CPU);
  });
  require_values(values, {2, 3});
}

}  // namespace
}  // namespace halation::test
