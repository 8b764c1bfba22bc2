// The shapes of numpy.matmul.
#include "halation/gemm.hpp"
#include "tests/support/product_checks.h"

namespace halation::test {
namespace {

// The element that the last axes of an index reach, by NumPy's rules.
Number broadcast_at(const Tensor& tensor, const Shape& index) {
  Shape own(index.end() - std::ssize(tensor.shape), index.end());
  for (size_t axis = 0; axis < own.size(); ++axis) own[axis] %= tensor.shape[axis];
  return tensor.at(own);
}

// Some of the last axes, of which some are 1.
Shape part_of(Random& random, const Shape& shape) {
  Shape part(shape.end() - random.between(0, std::ssize(shape)), shape.end());
  for (int64_t& extent : part) extent = random.one_in(3) ? 1 : extent;
  return part;
}

TEST_CASE("vectors, and batch axes that broadcast", "[gemm]") {
  const int seed = GENERATE(range(0, 300));
  Random random(seed);
  Shape batches(random.between(0, 4));
  for (int64_t& extent : batches) extent = random.between(1, 3);
  const bool has_rows = !random.one_in(4);
  const bool has_columns = !random.one_in(4);
  const int64_t rows = has_rows ? random.pick({1, 2, 30}) : 1;
  const int64_t columns = has_columns ? random.pick({1, 3}) : 1;
  const int64_t depth = random.between(1, 5);
  Shape a = has_rows ? part_of(random, batches) : Shape{};
  Shape b = has_columns ? part_of(random, batches) : Shape{};
  Shape whole(std::max(a.size(), b.size()), 1);
  for (const Shape& own : {a, b}) {
    std::transform(own.rbegin(), own.rend(), whole.rbegin(), whole.rbegin(), std::ranges::max);
  }
  Shape result = whole;
  if (has_rows) result.push_back(rows);
  if (has_columns) result.push_back(columns);
  a.insert(a.end(), {rows, depth});
  b.insert(b.end(), {depth, columns});
  whole.insert(whole.end(), {rows, columns});
  const Tensor left = random.integers(a, -4, 4);
  const Tensor right = random.integers(b, -4, 4);
  const Tensor addend = random.integers(part_of(random, result), -9, 9);

  Numbers expected;
  reference::for_each_index(result,
                            [&](const Shape& at) { expected.push_back(broadcast_at(addend, at)); });
  auto next = expected.begin();
  reference::for_each_index(whole, [&](const Shape& at) {
    Shape in_left = at, in_right = at;
    for (int64_t step = 0; step < depth; ++step) {
      in_left.back() = in_right[at.size() - 2] = step;
      *next += broadcast_at(left, in_left) * broadcast_at(right, in_right);
    }
    ++next;
  });

  const halation_type type = random.pick({HALATION_F32, HALATION_F64, HALATION_F16, HALATION_I32});
  const auto placed = [&](Tensor tensor, bool is_matrix) {
    if (!is_matrix) tensor.shape = {depth};
    return Array(tensor, type, random.one_in(2) ? Layout{} : random.layout(tensor.shape));
  };
  const Array first = placed(left, has_rows);
  const Array second = placed(right, has_columns);
  const Array output(result, type, random.one_in(2) ? Layout{} : random.layout(result));
  CAPTURE(seed, first.extents(), second.extents(), addend.shape, type);
  REQUIRE(gemm_shape(first, second) == result);
  gemm(first, second, placed(addend, true), output, {}, execution());
  require_values(output, expected);
}

}  // namespace
}  // namespace halation::test
