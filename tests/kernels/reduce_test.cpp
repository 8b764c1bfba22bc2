#include "halation/reduce.hpp"

#include "tests/reference/operations.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace halation::test {
namespace {

// The bound of docs/api.md.
Number error_bound(int from, int to, bool mean) {
  if (from == HALATION_U8) return mean && reference::is_real(to) ? f64_unit * 2 : 0;
  return 257 * (from == HALATION_F32 && to == HALATION_F32 ? f32_unit : f64_unit);
}

void require_as_reference(const Tensor& tensor, const Array& input, const std::vector<int>& axes,
                          halation_reduce_op op, const Array& output) {
  const ReduceOptions options(op, axes);
  reduce(input, output, options,
         WithWorkspace(reduce_workspace(input, output, options, execution())));
  const bool mean = op == HALATION_REDUCE_MEAN;
  require_close(output, reference::reduce(tensor, axes, mean),
                error_bound(input.type, output.type, mean));
}

TEST_CASE("the layout decides which values are a pixel's channels", "[reduce]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32);
  const int64_t batch = GENERATE(1, 500);
  const auto repeated = [&](const Numbers& values) {
    Numbers all;
    for (int64_t n = 0; n < batch; ++n) all.insert(all.end(), values.begin(), values.end());
    return all;
  };
  const Numbers memory = repeated({3, 5, 7, 11, 13, 17, 19, 23, 29, 31});
  const Array sums({batch, 1, 5}, type);
  reduce(Array({{batch, 1, 5, 2}, memory}, type), sums, {HALATION_REDUCE_SUM, {3}}, execution());
  require_values(sums, repeated({8, 18, 30, 42, 60}));
  reduce(Array({{batch, 2, 1, 5}, memory}, type), sums, {HALATION_REDUCE_SUM, {1}}, execution());
  require_values(sums, repeated({20, 24, 30, 40, 44}));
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

TEST_CASE("channel sums and means, in both layouts and around every vector width", "[reduce]") {
  const int64_t channels = GENERATE(2, 3, 4, 5, 33, 300);
  const bool planar = GENERATE(false, true);
  Random random(static_cast<int>(channels));
  for (const int64_t width : {1, 15, 16, 17, 63, 64, 65, channels < 10 ? 4099 : 130}) {
    for (const auto& [from, to] : {std::pair{HALATION_U8, HALATION_U8},
                                   {HALATION_U8, HALATION_I64},
                                   {HALATION_U8, HALATION_F64},
                                   {HALATION_F32, HALATION_F32}}) {
      CAPTURE(channels, planar, width, from, to);
      const Tensor tensor =
          random.tensor(planar ? Shape{2, channels, width} : Shape{2, width, channels}, from);
      for (const auto op : {HALATION_REDUCE_SUM, HALATION_REDUCE_MEAN}) {
        require_as_reference(tensor, Array(tensor, from, random.dense_layout()), {planar ? 1 : 2},
                             op, Array({2, width}, to, random.dense_layout()));
      }
    }
  }
}

TEST_CASE("random reductions agree with the reference", "[reduce]") {
  const int seed = GENERATE(range(0, 400));
  CAPTURE(seed);
  Random random(seed);
  Shape shape(random.between(1, 5));
  for (int64_t& extent : shape) extent = random.between(1, 4);
  const int64_t last = std::ssize(shape) - 1;
  shape[random.between(0, last)] = random.between(1, random.pick({40, 600, last < 3 ? 9000 : 9}));

  const bool keep_dimensions = random.one_in(2);
  const int64_t surely_reduced = random.between(0, last);
  std::vector<int> axes;
  Shape result;
  for (int axis = 0; axis <= last; ++axis) {
    const bool reduced = axis == surely_reduced || random.one_in(3);
    if (reduced) axes.push_back(axis);
    if (!reduced || keep_dimensions) result.push_back(reduced ? 1 : shape[axis]);
  }
  const halation_type from = random.pick({HALATION_U8, HALATION_F32, HALATION_F64});
  const halation_type to = random.one_in(2) ? from : random.any_type();
  CAPTURE(shape, axes, from, to);
  const Tensor tensor = random.tensor(shape, from);
  require_as_reference(tensor, Array(tensor, from, random.layout(shape)), axes,
                       random.pick({HALATION_REDUCE_SUM, HALATION_REDUCE_MEAN}),
                       Array(result, to, random.layout(result)));
}

TEST_CASE("NaN and infinity pass through a sum", "[reduce]") {
  const int64_t length = GENERATE(3, 100, 5000);
  Tensor tensor = Tensor::filled({100, length}, 1);
  tensor.values[1] = nan;
  tensor.values[length] = tensor.values[2 * length] = infinity;
  tensor.values[(3 * length) - 1] = -infinity;
  require_as_reference(tensor, Array(tensor, HALATION_F32), {1}, HALATION_REDUCE_SUM,
                       Array({100}, HALATION_F32));
}

TEST_CASE("an output's extents of 1 name the axes", "[reduce]") {
  const Array output({1, 3}, HALATION_F32);
  reduce(Array({{2, 3}, {1, 2, 3, 4, 5, 6}}, HALATION_F32), output, {}, execution());
  require_values(output, {5, 7, 9});
}

TEST_CASE("an empty sum is 0, and an empty mean NaN", "[reduce]") {
  const Array input({2, 0}, HALATION_F32);
  const Array output({2}, HALATION_F32);
  reduce(input, output, {HALATION_REDUCE_SUM, {-1}}, execution());
  require_values(output, {0, 0});
  reduce(input, output, {HALATION_REDUCE_MEAN, {-1}}, execution());
  require_values(output, {nan, nan});
  REQUIRE_NOTHROW(reduce(input, Array({0}, HALATION_F32), {HALATION_REDUCE_SUM, {0}}, execution()));
}

TEST_CASE("a refused reduction says why, and writes nothing", "[reduce]") {
  const Array input(Tensor::filled({2, 3}, 1), HALATION_F32);
  const Array output({2}, HALATION_F32);
  const auto refused = [&](const std::string& words, const std::vector<int>& axes) {
    require_refusal(HALATION_INVALID_ARGUMENT, words,
                    [&] { reduce(input, output, {HALATION_REDUCE_SUM, axes}, execution()); });
  };
  refused("axis 2 is not one of the input's, whose shape is [2, 3]", {2});
  refused("named twice", {1, -1});
  refused("output has shape [2], but reducing [2, 3] gives [3]", {0});
  refused("name the axes", {});
  REQUIRE(output.untouched());
}

}  // namespace
}  // namespace halation::test
