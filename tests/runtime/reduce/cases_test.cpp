// Small reductions with known answers, each alone and where it meets vectors and later passes.
#include <cmath>

#include "kernels/reduce_table.h"
#include "tests/support/kernel_tables.h"
#include "tests/support/reduce_checks.h"

namespace halation::test {
namespace {

const CoveredTable covered("[reduce]", detail::reduce::kernels::reduce_table);

ReduceOptions skipping_nan(ReduceOptions options) {
  options.nan_rule = HALATION_NAN_SKIP;
  return options;
}

ReduceOptions to_last_index(ReduceOptions options) {
  options.last_index = 1;
  return options;
}

ReduceOptions with_ddof(ReduceOptions options, double ddof) {
  options.ddof = ddof;
  return options;
}

ReduceOptions scaled(ReduceOptions options, double alpha, double beta) {
  options.alpha = alpha;
  options.beta = beta;
  return options;
}

// The result for one run, which must be the same alone and for several in either layout.
Number result_of(const Numbers& run, halation_type from, const ReduceOptions& options,
                 std::optional<halation_type> to = std::nullopt, Number previous = 0) {
  const auto op = static_cast<halation_reduce_op>(options.op);
  const int64_t length = std::ssize(run);
  Numbers results;
  const int several = length > 5000 ? 3 : 70;
  for (const auto& [count, planar] : {std::pair{1, false}, {several, false}, {several, true}}) {
    Tensor tensor{{count, length}, {}};
    while (std::ssize(tensor.values) < count * length) {
      tensor.values.insert(tensor.values.end(), run.begin(), run.end());
    }
    const Array output(Tensor::filled({count, 1}, previous),
                       to.value_or(halation_reduce_type(op, from)));
    reduce(Array(tensor, from, {.strides = planar ? Shape{1, count} : Shape{length, 1}}), output,
           options, execution());
    std::ranges::copy(output.read(), std::back_inserter(results));
  }
  const Number first = results[0];
  REQUIRE(std::ranges::all_of(results, [&](Number other) {
    return std::isnan(first) ? std::isnan(other)
                             : other == first && std::signbit(other) == std::signbit(first);
  }));
  return first;
}

// The run's values so far apart, with `filler` between them.
Numbers spread(const Numbers& run, size_t gap, Number filler) {
  Numbers wide(((run.size() - 1) * gap) + 1, filler);
  for (size_t index = 0; index < run.size(); ++index) wide[index * gap] = run[index];
  return wide;
}

TEST_CASE("the layout decides which values are a pixel's channels", "[reduce]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32);
  const int64_t batch = GENERATE(1, 500);
  const auto repeated = [&](const Numbers& values) {
    Numbers all;
    for (int64_t n = 0; n < batch; ++n) all.insert(all.end(), values.begin(), values.end());
    return all;
  };
  const Array memory({{batch * 10}, repeated({3, 5, 7, 11, 13, 17, 19, 23, 29, 31})}, type);
  const Array sums({batch, 1, 1, 5}, type);
  const ReduceOptions channels(HALATION_REDUCE_SUM, {HALATION_AXIS_C});
  reduce(halation_nhwc_view(memory.data, type, backend.device, batch, 1, 5, 2), sums, channels,
         execution());
  require_values(sums, repeated({8, 18, 30, 42, 60}));
  reduce(halation_nchw_view(memory.data, type, backend.device, batch, 2, 1, 5), sums, channels,
         execution());
  require_values(sums, repeated({20, 24, 30, 40, 44}));
}

TEST_CASE("both image views have the axes N, C, H and W", "[reduce]") {
  const float* none = nullptr;
  const auto strides = [](const View& view) { return Shape(view.strides, view.strides + 4); };
  REQUIRE(nhwc(none, 2, 5, 7, 3).extents() == Shape{2, 3, 5, 7});
  REQUIRE(strides(nhwc(none, 2, 5, 7, 3)) == Shape{105, 1, 21, 3});
  REQUIRE(nchw(none, 2, 3, 5, 7).extents() == Shape{2, 3, 5, 7});
  REQUIRE(strides(nchw(none, 2, 3, 5, 7)) == Shape{105, 35, 7, 1});
}

TEST_CASE("each op of one run, in every signed type", "[reduce]") {
  const halation_type type = GENERATE(HALATION_I8, HALATION_I16, HALATION_I32, HALATION_I64,
                                      HALATION_F16, HALATION_BF16, HALATION_F32, HALATION_F64);
  CAPTURE(type);
  Numbers results;
  for (const auto op : all_reduce_ops) results.push_back(result_of({2, -6, 0, 3}, type, op));
  REQUIRE(results ==
          Numbers{-1, -0.25, 0, -36, -6, 3, 6, 11, 7, 1, 3,
                  reference::stored(12.1875, halation_reduce_type(HALATION_REDUCE_VAR, type)),
                  reference::stored(std::sqrt(12.1875),
                                    halation_reduce_type(HALATION_REDUCE_STD, type))});
}

TEST_CASE("result types are NumPy's, with i64 for integer sums", "[reduce]") {
  const auto types = [](halation_type input) {
    std::string names;
    for (const auto op : all_reduce_ops) {
      names += std::string(halation_type_name(halation_reduce_type(op, input))) + ' ';
    }
    return names;
  };
  REQUIRE(types(HALATION_U8) == "i64 f64 i64 i64 u8 u8 u8 i64 f64 i64 i64 f64 f64 ");
  REQUIRE(types(HALATION_F16) == "f16 f16 f16 f16 f16 f16 f16 f16 f16 i64 i64 f16 f16 ");
}

TEST_CASE("NaN wins a maximum or minimum, unless it is skipped", "[reduce]") {
  const halation_type type = GENERATE(HALATION_F16, HALATION_F32, HALATION_F64);
  const size_t gap = GENERATE(1, 20, 9000);
  const size_t place = GENERATE(0, 1, 2);
  CAPTURE(type, gap, place);
  Numbers three{1, 2};
  three.insert(three.begin() + static_cast<int>(place), place == 1 ? -nan : nan);
  const Numbers run = spread(three, gap, 1.5);
  for (const auto op : {HALATION_REDUCE_MIN, HALATION_REDUCE_MAX}) {
    REQUIRE(std::isnan(result_of(run, type, op)));
  }
  REQUIRE(result_of(run, type, HALATION_REDUCE_ARGMAX) == place * gap);
  REQUIRE(result_of(run, type, skipping_nan(HALATION_REDUCE_MAX)) == 2);
  REQUIRE(result_of(run, type, skipping_nan(HALATION_REDUCE_ARGMIN)) == (place == 0 ? gap : 0));
}

TEST_CASE("runs of nothing but NaN or infinity", "[reduce]") {
  const halation_type type = GENERATE(HALATION_F32, HALATION_F64);
  const size_t length = GENERATE(2, 40, 1100);
  CAPTURE(type, length);
  const auto skipped = [&](halation_reduce_op op) {
    return result_of(Numbers(length, nan), type, skipping_nan(op));
  };
  for (const auto op : {HALATION_REDUCE_MIN, HALATION_REDUCE_MAX, HALATION_REDUCE_MEAN}) {
    REQUIRE(std::isnan(skipped(op)));
  }
  REQUIRE(skipped(HALATION_REDUCE_SUM) == 0);
  REQUIRE(skipped(HALATION_REDUCE_PROD) == 1);
  REQUIRE(skipped(HALATION_REDUCE_ARGMAX) == 0);

  Numbers lowest(length, -infinity);
  REQUIRE(result_of(lowest, type, HALATION_REDUCE_MAX) == -infinity);
  REQUIRE(result_of(lowest, type, HALATION_REDUCE_ARGMAX) == 0);
  lowest[0] = nan;
  REQUIRE(result_of(lowest, type, skipping_nan(HALATION_REDUCE_ARGMAX)) == 1);
  // The NaN that these make is no element to skip.
  lowest[0] = infinity;
  REQUIRE(std::isnan(result_of(lowest, type, skipping_nan(HALATION_REDUCE_SUM))));
}

TEST_CASE("a tie gives the first index or the last, and the zeros tie", "[reduce]") {
  const halation_type type = GENERATE(HALATION_F32, HALATION_F64);
  const size_t gap = GENERATE(1, 17, 700);
  CAPTURE(type, gap);
  const Numbers run = spread({-1, -0.0, 0, -0.0, -1}, gap, -2);
  REQUIRE(result_of(run, type, HALATION_REDUCE_ARGMAX) == gap);
  REQUIRE(result_of(run, type, to_last_index(HALATION_REDUCE_ARGMAX)) == 3 * gap);
  REQUIRE_FALSE(std::signbit(result_of(run, type, HALATION_REDUCE_MAX)));
  REQUIRE(std::signbit(result_of(spread({0, -0.0, 0}, gap, 1), type, HALATION_REDUCE_MIN)));
}

TEST_CASE("an index counts through the reduced axes in their logical order", "[reduce]") {
  const Tensor tensor{{2, 2, 3}, {0, 0, 9, 0, 0, 0, 9, 0, 0, 5, 5, 0}};
  const Shape strides = GENERATE(Shape{6, 3, 1}, Shape{1, 2, 4}, Shape{-6, 3, -1});
  const Array input(tensor, HALATION_F32, {.strides = strides});
  const Array values({2}, HALATION_F32), indices({2}, HALATION_I64);
  const ReduceOptions options(HALATION_REDUCE_MAX, {2, 0});
  reduce_with_indices(input, values, indices, options, execution());
  require_values(values, {9, 5});
  require_values(indices, {2, 3});
  reduce_with_indices(input, values, indices, to_last_index(options), execution());
  require_values(indices, {3, 4});
}

TEST_CASE("comparisons are exact, for denormals and for large integers", "[reduce]") {
  const size_t gap = GENERATE(1, 17, 9000);
  const Numbers tiny = spread({0x1p-149, 0x1.8p-148, 0x1p-148}, gap, 0);
  REQUIRE(result_of(tiny, HALATION_F32, HALATION_REDUCE_MAX) == 0x1.8p-148);
  REQUIRE(result_of(tiny, HALATION_F32, HALATION_REDUCE_ARGMAX) == gap);
  const Numbers large = spread({0x1p62L, 0x1p62L + 1, -0x1p63L}, gap, 0);
  REQUIRE(result_of(large, HALATION_I64, HALATION_REDUCE_MAX) == 0x1p62L + 1);
  REQUIRE(result_of(large, HALATION_I64, HALATION_REDUCE_ABSMAX) == 0x1p63L - 1);
  REQUIRE(result_of(large, HALATION_I64, HALATION_REDUCE_ABSMAX, HALATION_U64) == 0x1p63L);
  REQUIRE(result_of({-128, 5}, HALATION_I8, HALATION_REDUCE_ABSMAX, HALATION_U8) == 128);
}

TEST_CASE("nothing overflows or underflows where the result fits", "[reduce]") {
  const auto [type, large, small] =
      GENERATE(table<halation_type, Number, Number>({{HALATION_F16, 0x1p13, 0x1p-24},
                                                     {HALATION_F32, 0x1p125, 0x1p-120},
                                                     {HALATION_F64, 0x1p1021L, 0x1p-1074L}}));
  const size_t gap = GENERATE(1, 32, 1024);
  CAPTURE(type, gap);
  const Number top = 7 * large;
  REQUIRE(result_of(Numbers(2 * gap, top), type, HALATION_REDUCE_MEAN) == top);
  REQUIRE(result_of(spread({top, top, -top}, gap, 0), type, HALATION_REDUCE_SUM) == top);
  REQUIRE(result_of(spread({top, top}, gap, 0), type, HALATION_REDUCE_SUM) == infinity);
  for (const Number unit : {large, small}) {
    REQUIRE(result_of(spread({3 * unit, -4 * unit}, gap, 0), type, HALATION_REDUCE_NORM2) ==
            5 * unit);
  }
  Numbers factors(20, large);
  factors.insert(factors.end(), 20, 1 / large);
  factors.push_back(-small);
  REQUIRE(result_of(spread(factors, std::min<size_t>(gap, 40), 1), type, HALATION_REDUCE_PROD) ==
          -small);
}

TEST_CASE("a norm of f64 joins values on both sides of its scales", "[reduce]") {
  const Number unit = GENERATE(0x1p478L, 0x1.4p478L, 0x1p-482L);
  REQUIRE(result_of({3 * unit, 4 * unit}, HALATION_F64, HALATION_REDUCE_NORM2) == 5 * unit);
  REQUIRE(result_of({3 * unit, 4 * unit}, HALATION_F64, HALATION_REDUCE_SUM) == 7 * unit);
}

TEST_CASE("integers are exact to the last bit, and saturate only when stored", "[reduce]") {
  const size_t gap = GENERATE(1, 700);
  constexpr Number top = 0x1p63L - 1;
  const auto sum = [&](const Numbers& run, halation_type to = HALATION_I64) {
    return result_of(spread(run, gap, 0), HALATION_I64, HALATION_REDUCE_SUM, to);
  };
  REQUIRE(sum({top, top, -top, -2}) == top - 2);
  REQUIRE(sum({top, 1}) == top);
  REQUIRE(sum({-top, -top, -top}) == -top - 1);
  REQUIRE(sum({top, top}, HALATION_U64) == 2 * top);
  REQUIRE(result_of(Numbers(3 * gap, top), HALATION_I64, HALATION_REDUCE_MEAN, HALATION_I64) ==
          top);
  REQUIRE(result_of({top, top - 3}, HALATION_I64, HALATION_REDUCE_MEAN, HALATION_I64) == top - 1);
  REQUIRE(result_of(Numbers(gap, 255), HALATION_U8, HALATION_REDUCE_MEAN, HALATION_U8) == 255);

  const auto product = [&](const Numbers& run) {
    return result_of(spread(run, std::min<size_t>(gap, 30), 1), HALATION_I32, HALATION_REDUCE_PROD);
  };
  REQUIRE(product(Numbers(39, 3)) == 4'052'555'153'018'976'267);
  REQUIRE(product(Numbers(63, -2)) == -top - 1);
  REQUIRE(product(Numbers(64, 2)) == top);
  Numbers huge(60, 2'000'000'000);
  huge.back() = 0;
  REQUIRE(product(huge) == 0);
}

TEST_CASE("alpha and beta", "[reduce]") {
  const auto blend = [](halation_reduce_op op, double alpha, double beta, Number previous) {
    return result_of({1, 2, 6}, HALATION_F32, scaled(op, alpha, beta), HALATION_F32, previous);
  };
  REQUIRE(blend(HALATION_REDUCE_MEAN, 2, 0.5, 10) == 11);
  REQUIRE(blend(HALATION_REDUCE_MAX, -1, 1, 10) == 4);
  for (const auto op : {HALATION_REDUCE_SUM, HALATION_REDUCE_PROD, HALATION_REDUCE_MIN}) {
    REQUIRE_FALSE(std::isnan(blend(op, 2, 0, nan)));
  }
  REQUIRE(result_of({1, 2}, HALATION_U8, scaled(HALATION_REDUCE_SUM, 2, 1), HALATION_I64,
                    0x1p62L + 1) == 0x1p62L + 7);
}

TEST_CASE("an output inside its input reads the values from before the call", "[reduce]") {
  const Array rows({{3, 2}, {1, 2, 3, 4, 5, 6}}, HALATION_F32);
  reduce(rows, rows.slice(0, 1, 1), scaled(HALATION_REDUCE_SUM, 1, 10), execution());
  require_values(rows, {1, 2, 39, 52, 5, 6});
}

TEST_CASE("host views reach the GPU with their earlier values, and indices come back", "[gpu]") {
  const Layout host{.device = HALATION_CPU};
  const Array values({{2}, {100, 200}}, HALATION_F32, host), indices({2}, HALATION_I64, host);
  reduce_with_indices(Array({{2, 3}, {1, 5, 3, 9, 2, 4}}, HALATION_F32, host), values, indices,
                      scaled({HALATION_REDUCE_MAX, {1}}, 2, 1), on_cuda());
  require_values(values, {110, 218});
  require_values(indices, {1, 0});
}

TEST_CASE("an output's extents of 1 name the axes", "[reduce]") {
  const Array output({1, 3}, HALATION_F32);
  reduce(Array({{2, 3}, {1, 2, 3, 4, 5, 6}}, HALATION_F32), output, {}, execution());
  require_values(output, {5, 7, 9});
  // With none, each element is reduced alone.
  reduce(Array({{1, 3}, {-1, 2, -3}}, HALATION_F32), output, HALATION_REDUCE_NORM2, execution());
  require_values(output, {1, 2, 3});
  const Array scalar(Shape{}, HALATION_I64);
  reduce(Array(Tensor::filled({}, -4), HALATION_I8), scalar, HALATION_REDUCE_ABSMAX, execution());
  require_values(scalar, {4});
}

TEST_CASE("an empty sum is 0, a product 1 and a mean NaN, and an empty extreme is refused",
          "[reduce]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32);
  const Array input({2, 0}, type);
  const Array output({2}, HALATION_F32);
  for (const auto op : {HALATION_REDUCE_MIN, HALATION_REDUCE_ABSMAX, HALATION_REDUCE_ARGMAX}) {
    require_refusal(HALATION_INVALID_ARGUMENT, "input has shape [2, 0] and output has [2]",
                    [&] { reduce(input, output, {op, {-1}}, execution()); });
    REQUIRE_NOTHROW(reduce(input, Array({0}, HALATION_F32), {op, {0}}, execution()));
  }
  REQUIRE(output.untouched());
  const auto require = [&](const ReduceOptions& options, Number value) {
    reduce(input, output, options, execution());
    require_values(output, {value, value});
  };
  require({HALATION_REDUCE_MEAN, {-1}}, nan);
  require({HALATION_REDUCE_SUM, {-1}}, 0);
  require({HALATION_REDUCE_NORM2, {-1}}, 0);
  require({HALATION_REDUCE_PROD, {-1}}, 1);
  require(scaled({HALATION_REDUCE_PROD, {-1}}, 2, 3), 5);
}

TEST_CASE("variances and deviations", "[reduce]") {
  const ReduceOptions var(HALATION_REDUCE_VAR, {-1}), deviation(HALATION_REDUCE_STD, {-1});
  const Numbers eight{2, 4, 4, 4, 5, 5, 7, 9};
  for (const halation_type type : all_types) {
    CAPTURE(type);
    REQUIRE(result_of(eight, type, var) == 4);
    REQUIRE(result_of(eight, type, deviation) == 2);
    REQUIRE(result_of(eight, type, with_ddof(var, 4)) == 8);
    REQUIRE(result_of({7}, type, var) == 0);
    REQUIRE(std::isnan(result_of({7}, type, with_ddof(var, 1))));
    REQUIRE(std::isnan(result_of({}, type, var)));
  }
  REQUIRE(result_of({1e9, 1e9 + 1}, HALATION_F64, var) == 0.25);
  REQUIRE(result_of(Numbers(100, 0.1), HALATION_F64, var) == 0);
  REQUIRE(result_of({0x1p100, -0x1p100}, HALATION_F32, deviation) == 0x1p100);
  REQUIRE(result_of({1e200, -1e200, 3}, HALATION_F64, var) == infinity);
  REQUIRE(std::isnan(result_of({1, infinity}, HALATION_F32, var)));
  REQUIRE(std::isnan(result_of({nan, 1, 3}, HALATION_F32, var)));
  REQUIRE(result_of({nan, 1, nan, 3}, HALATION_F32, skipping_nan(with_ddof(var, 1))) == 2);
  REQUIRE(std::isnan(result_of({nan, nan}, HALATION_F16, skipping_nan(var))));
}

TEST_CASE("u64 reduces past the range of i64", "[reduce]") {
  const Number top = 0x1p63L;
  REQUIRE(result_of({top, 5}, HALATION_U64, {HALATION_REDUCE_SUM, {-1}}) == top + 5);
  REQUIRE(result_of({top, top}, HALATION_U64, {HALATION_REDUCE_SUM, {-1}}) == (2 * top) - 1);
  REQUIRE(result_of({top + 1, 1}, HALATION_U64, {HALATION_REDUCE_PROD, {-1}}) == top + 1);
  REQUIRE(result_of({3, top + 1, top}, HALATION_U64, {HALATION_REDUCE_ARGMAX, {-1}}) == 1);
  REQUIRE(result_of({top + 1, 3}, HALATION_U64, {HALATION_REDUCE_ABSMAX, {-1}}) == top + 1);
}

TEST_CASE("a refused reduction says why, and writes nothing", "[reduce]") {
  const Array input(Tensor::filled({2, 3}, 1), HALATION_F32);
  const Array output({2}, HALATION_F32);
  const auto refused = [&](const std::string& words, ReduceOptions options,
                           const View* indices = nullptr) {
    options.indices = indices;
    require_refusal(HALATION_INVALID_ARGUMENT, words,
                    [&] { reduce(input, output, options, execution()); });
  };
  const std::string shapes = "; input has shape [2, 3] and output has [2]";
  refused("axis 2 does not exist" + shapes, {HALATION_REDUCE_SUM, {2}});
  refused("axis -3 does not exist" + shapes, {HALATION_REDUCE_SUM, {-3}});
  refused("axis -1 is named twice" + shapes, {HALATION_REDUCE_SUM, {1, -1}});
  refused("output has shape [2], but reducing [2, 3] gives [3]", {HALATION_REDUCE_SUM, {0}});
  refused("name the axes", {});
  refused("an index is not scaled", scaled({HALATION_REDUCE_ARGMAX, {1}}, 2, 0));

  const Array indices({2}, HALATION_I64), too_many({3}, HALATION_I64);
  refused("only min, max and absmax", {HALATION_REDUCE_SUM, {1}}, &indices);
  refused("options.indices has shape [3] and output has [2]", {HALATION_REDUCE_MAX, {1}},
          &too_many);
  refused("options.indices overlaps output", {HALATION_REDUCE_MAX, {1}}, &output);
  ReduceOptions unknown(HALATION_REDUCE_SUM, {1});
  unknown.nan_rule = 2;
  refused("options.nan_rule is 2", unknown);
  unknown.op = 13;
  refused("options.op is 13", unknown);
  refused("only var and std", with_ddof({HALATION_REDUCE_SUM, {1}}, 1));
  refused("options.ddof is -1", with_ddof({HALATION_REDUCE_VAR, {1}}, -1));
  REQUIRE(output.untouched());
  REQUIRE(indices.untouched());
}

}  // namespace
}  // namespace halation::test
