// Seeded reductions of every shape and layout, against the scalar reference.
#include "tests/support/reduce_checks.h"

namespace halation::test {
namespace {

halation_type random_input_type(Random& random) {
  if (random.one_in(2)) return random.pick({HALATION_U8, HALATION_F32});
  return random.any_type();
}

// Any op, types, rules and layouts, over the given axes.
void require_random_reduction(Random& random, const Shape& shape, const std::vector<int>& axes) {
  const halation_reduce_op op = all_reduce_ops[random.between(0, all_reduce_ops.size() - 1)];
  const halation_type from = random_input_type(random);
  const halation_type to = random.one_in(3) ? random.any_type() : halation_reduce_type(op, from);
  ReduceOptions options(op, axes);
  options.nan_rule = random.pick({HALATION_NAN_PROPAGATE, HALATION_NAN_SKIP});
  options.last_index = random.one_in(2) ? 1 : 0;
  if (is_spread(op)) options.ddof = random.pick({0.0, 1.0, 2.5});
  if (op != HALATION_REDUCE_ARGMIN && op != HALATION_REDUCE_ARGMAX && random.one_in(3)) {
    options.alpha = random.pick({1.0, -3.0, 0.3});
    options.beta = random.pick({0.0, 1.0, -2.0, 0.7});
  }

  Tensor tensor = tensor_for(random, shape, from, op);
  for (int64_t left = reference::is_real(from) && random.one_in(2) ? 4 : 0; left > 0; --left) {
    tensor.values[random.between(0, std::ssize(tensor.values) - 1)] =
        random.pick({nan, nan, infinity, -infinity});
  }
  const bool keep_dimensions = random.one_in(2);
  Shape result;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    const bool reduced = std::ranges::count(axes, axis) > 0;
    if (!reduced || keep_dimensions) result.push_back(reduced ? 1 : shape[axis]);
  }
  CAPTURE(shape, axes, op, from, to, options.nan_rule, options.last_index, options.alpha,
          options.beta);
  const Array output = options.beta == 0
                           ? Array(result, to, random.layout(result))
                           : Array(random.tensor(result, to), to, random.layout(result));
  const Array indices(result, random.pick({HALATION_I64, HALATION_U32}), random.layout(result));
  require_as_reference(tensor, Array(tensor, from, random.layout(shape)), output, options,
                       has_indices(op) && random.one_in(2) ? &indices : nullptr);
}

TEST_CASE("random reductions of up to eight axes agree with the reference", "[reduce]") {
  const int seed = GENERATE(range(0, 1200));
  CAPTURE(seed);
  Random random(seed);
  Shape shape(random.between(1, random.one_in(5) ? HALATION_MAX_RANK : 4));
  const int64_t last = std::ssize(shape) - 1;
  for (int64_t& extent : shape) extent = random.between(1, last > 3 ? 3 : 5);
  for (int64_t longer = last > 3 ? 1 : random.between(1, 2); longer > 0; --longer) {
    shape[random.between(0, last)] = random.between(1, last > 2 ? 25 : random.pick({40, 130}));
  }
  const int64_t surely_reduced = random.between(0, last);
  std::vector<int> axes;
  for (int axis = 0; axis <= last; ++axis) {
    if (axis == surely_reduced || random.one_in(3)) axes.push_back(axis);
  }
  require_random_reduction(random, shape, axes);
}

TEST_CASE("random reductions that take several passes or tiles agree with it", "[reduce]") {
  const int seed = GENERATE(range(0, 250));
  CAPTURE(seed);
  Random random(seed);
  Shape shape{random.pick({1, 1, 3}), 0, random.pick({1, 1, 2, 3, 70})};
  shape[1] = random.between(20'000, 90'000) / (shape[0] * shape[2]);
  require_random_reduction(random, shape,
                           random.pick<std::vector<int>>({{1}, {1}, {0, 1}, {0, 2}, {0, 1, 2}}));
}

TEST_CASE("channels in both layouts, around every vector width", "[reduce]") {
  const int64_t channels = GENERATE(2, 3, 4, 5, 6, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 255, 257);
  const bool planar = GENERATE(false, true);
  Random random(static_cast<int>(channels));
  for (const int64_t width : {1, 15, 16, 17, 63, 64, 65, channels < 5 ? 9001 : 130}) {
    const Shape shape = planar ? Shape{2, channels, width} : Shape{2, width, channels};
    const auto require = [&](halation_reduce_op op, halation_type from, halation_type to) {
      CAPTURE(channels, planar, width, op, from, to);
      const Tensor tensor = tensor_for(random, shape, from, op);
      require_as_reference(tensor, Array(tensor, from, random.dense_layout()),
                           Array({2, width}, to, random.dense_layout()), {op, {planar ? 1 : 2}});
    };
    require(HALATION_REDUCE_MEAN, HALATION_U8, HALATION_U8);
    require(HALATION_REDUCE_MEAN, HALATION_U8, HALATION_F64);
    require(HALATION_REDUCE_SUM, HALATION_U8, HALATION_I64);
    require(HALATION_REDUCE_MIN, HALATION_U8, HALATION_U8);
    require(HALATION_REDUCE_SUM, HALATION_F32, HALATION_F32);
    require(HALATION_REDUCE_NORM2, HALATION_F32, HALATION_F64);
    require(HALATION_REDUCE_MAX, HALATION_F32, HALATION_F32);
    require(HALATION_REDUCE_ARGMAX, HALATION_F32, HALATION_I64);
  }
}

TEST_CASE("many short rows, with gaps between them or without", "[reduce]") {
  const int seed = GENERATE(range(0, 300));
  CAPTURE(seed);
  Random random(seed);
  const Shape shape{random.between(16, 70), random.between(4, 33)};
  const halation_reduce_op op = all_reduce_ops[random.between(0, all_reduce_ops.size() - 1)];
  Tensor tensor = tensor_for(random, shape, HALATION_F32, op);
  for (Number& value : tensor.values) value = random.one_in(30) ? nan : value;
  std::fill_n(tensor.values.begin(), shape[1], nan);
  ReduceOptions options(op, {1});
  options.nan_rule = random.pick({HALATION_NAN_PROPAGATE, HALATION_NAN_SKIP});
  options.last_index = random.one_in(2) ? 1 : 0;
  Layout layout = random.dense_layout();
  layout.strides = {shape[1] + random.pick({0, 0, 3}), random.pick({1, 1, -1})};
  const Array indices({shape[0]}, HALATION_I64);
  require_as_reference(tensor, Array(tensor, HALATION_F32, layout), Array({shape[0]}, HALATION_F32),
                       options, has_indices(op) && random.one_in(2) ? &indices : nullptr);
}

// Each has a kernel of its own on one device or the other: short rows and long ones, interleaved
// channels and planes, in whole words and not.
TEST_CASE("every op of every type, along rows and across them", "[reduce]") {
  const halation_type from = GENERATE(from_range(all_types));
  const auto [shape, axis] = GENERATE(table<Shape, int>({{{3, 70}, 0},
                                                         {{3, 70}, 1},
                                                         {{70, 3}, 1},
                                                         {{40, 8}, 1},
                                                         {{5, 136}, 1},
                                                         {{3, 132}, 0},
                                                         {{29, 132}, 0},
                                                         {{29, 131}, 0},
                                                         {{20, 28}, 1},
                                                         {{20, 32}, 1}}));
  Random random(from);
  for (const halation_reduce_op op : all_reduce_ops) {
    Tensor tensor = tensor_for(random, shape, from, op);
    if (reference::is_real(from)) tensor.values[random.between(0, 200)] = nan;
    ReduceOptions options(op, {axis});
    options.nan_rule = random.pick({HALATION_NAN_PROPAGATE, HALATION_NAN_SKIP});
    options.last_index = random.one_in(2) ? 1 : 0;
    CAPTURE(from, op, shape, axis, options.nan_rule, options.last_index);
    const Array indices({shape[1 - axis]}, HALATION_I64);
    const Array input(tensor, from, {.edge = Edge::start});
    const Array output({shape[1 - axis]}, halation_reduce_type(op, from));
    require_as_reference(tensor, input, output, options);
    if (has_indices(op)) require_as_reference(tensor, input, output, options, &indices);
    // With a beta, even a short run leaves its moments to the epilogue.
    options.beta = 1;
    if (is_spread(op)) {
      require_as_reference(tensor, input, Array::filled(output.extents(), HALATION_F64, 1),
                           options);
    }
  }
}

TEST_CASE("long runs of an integer type's least and largest", "[reduce]") {
  const halation_type from =
      GENERATE(filter([](int type) { return !reference::is_real(type); }, from_range(all_types)));
  const int64_t length = GENERATE(9, 1 << 14, (1 << 14) + 8, 70'000);
  for (const Number end : {-infinity, infinity}) {
    Tensor tensor = Tensor::filled({length}, reference::stored(end, from));
    const Array input(tensor, from, {.edge = Edge::start});
    for (const halation_reduce_op op :
         {HALATION_REDUCE_MEAN, HALATION_REDUCE_NORM1, HALATION_REDUCE_VAR, HALATION_REDUCE_ARGMIN,
          HALATION_REDUCE_ARGMAX}) {
      ReduceOptions options(op, {0});
      options.last_index = length > 1 << 14 ? 1 : 0;
      CAPTURE(from, length, end, op);
      require_as_reference(tensor, input, Array({1}, halation_reduce_type(op, from)), options);
    }
  }
}

TEST_CASE("a variance keeps the digits of values far from 0, and of those after an outlier",
          "[reduce]") {
  const auto [type, offset] = GENERATE(table<halation_type, Number>({{HALATION_F64, 1e9},
                                                                     {HALATION_F64, -1e15},
                                                                     {HALATION_I32, 1e9},
                                                                     {HALATION_F32, 1e7},
                                                                     {HALATION_U16, 65534}}));
  const auto [shape, axis] =
      GENERATE(table<Shape, int>({{{90'001, 1}, 0}, {{3000, 20}, 0}, {{50, 8}, 1}}));
  Random random(type);
  Tensor tensor = random.integers(shape, 0, 1);
  for (Number& value : tensor.values) value += offset;
  for (const Number first : {offset, Number{0}}) {
    tensor.values[0] = first;
    ReduceOptions options(HALATION_REDUCE_VAR, {axis});
    options.ddof = 1;
    CAPTURE(type, offset, shape, first);
    require_as_reference(tensor, Array(tensor, type), Array({shape[1 - axis]}, HALATION_F64),
                         options);
  }
}

TEST_CASE("every mean of up to 40 bytes rounds as the exact one does", "[reduce]") {
  const int64_t channels = GENERATE(range(2, 41));
  // Each pixel adds up to its index, as far as it can.
  const int64_t pixels = std::max<int64_t>((255 * channels) + 1, 4200);
  Tensor tensor = Tensor::filled({pixels, channels}, 0);
  for (int64_t sum = 0; sum < pixels; ++sum) {
    for (int64_t channel = 0; channel < channels; ++channel) {
      tensor.values[(sum * channels) + channel] =
          std::clamp<int64_t>(sum - (255 * channel), 0, 255);
    }
  }
  CAPTURE(channels);
  const Layout aligned{.edge = Edge::start};
  require_as_reference(tensor, Array(tensor, HALATION_U8, aligned),
                       Array({pixels}, HALATION_U8, aligned), {HALATION_REDUCE_MEAN, {1}});
}

TEST_CASE("a broadcast input reduces as its copies would", "[reduce]") {
  const halation_reduce_op op = GENERATE(from_range(all_reduce_ops));
  const std::vector<int> axes = GENERATE(std::vector{0}, std::vector{1}, std::vector{0, 1});
  Random random(op);
  const Numbers row = tensor_for(random, {70}, HALATION_F32, op).values;
  Tensor tensor{{300, 70}, {}};
  for (int copy = 0; copy < 300; ++copy)
    tensor.values.insert(tensor.values.end(), row.begin(), row.end());
  CAPTURE(op, axes);
  const Shape result{axes.front() == 0 ? 1 : 300, axes.back() == 1 ? 1 : 70};
  require_as_reference(tensor, Array(tensor, HALATION_F32, {.strides = Shape{0, 1}}),
                       Array(result, HALATION_F64), {op, axes});
}

TEST_CASE("a result has the same bits on every run and at every thread count", "[reduce]") {
  const halation_type type = GENERATE(HALATION_F32, HALATION_F64);
  Random random(3);
  const Array input(random.tensor({7, 40'001, 3}, type), type);
  for (const halation_reduce_op op :
       {HALATION_REDUCE_SUM, HALATION_REDUCE_NORM2, HALATION_REDUCE_VAR}) {
    for (const Shape& result :
         {Shape{1, 1, 1}, {1, 1, 3}, {7, 1, 3}, {1, 40'001, 1}, {1, 40'001, 3}}) {
      const auto with_threads = [&](int threads) {
        Execution settings = execution();
        settings.threads = threads;
        const Array output(result, HALATION_F64);
        reduce(input, output, {op}, settings);
        return output.read();
      };
      CAPTURE(type, op, result);
      const Numbers first = with_threads(1);
      for (const int threads : {1, 2, 7}) REQUIRE(with_threads(threads) == first);
    }
  }
}

}  // namespace
}  // namespace halation::test
