#include "tests/support/operations.h"

#include "halation/halation.hpp"
#include "runtime/platform/cuda_driver.h"
#include "tests/support/catch.h"
#include "tests/support/random.h"

#if __has_include("edges.h")
#include "edges.h"
#endif

namespace halation::test {
namespace {

using Views = Operation::Views;

void count_to_list(const Views& views, const Execution& settings) {
  uint64_t digest = 0;
  for (const AttributeCount& entry : count(Pixels(views[0], views[1]), 0.0, settings)) {
    digest = (digest * 31) + entry.attribute + entry.count;
  }
  if (on_gpu()) {
    detail::cuda::driver().upload(views[2].data, &digest, sizeof digest, settings.cuda_stream);
  } else {
    *static_cast<uint64_t*>(views[2].data) = digest;
  }
}

}  // namespace

Numbers Operation::take_result() const {
  const Array& output = arrays.back();
  Numbers result = output.read();
  copy(Array(Tensor::filled(output.extents(), 0), HALATION_U8), output);
  REQUIRE(output.read() != result);
  return result;
}

std::vector<Operation> operations(int64_t side, int seed) {
  Random random(seed);
  const Shape square{side, side};
  const auto filled = [&](const Shape& shape, halation_type type) {
    return Array(random.tensor(shape, type), type);
  };
  const auto zeros = [](const Shape& shape, halation_type type) {
    return Array::filled(shape, type, 0);
  };
  const auto below = [&](const Shape& shape, int64_t end) {
    return Array(random.integers(shape, 0, end - 1), HALATION_I32);
  };
  const auto filtering = [](const Filter& filter) {
    return [filter](const Views& v, const Execution& on) { stencil(v[0], filter, v[1], {}, on); };
  };
  const auto reducing = [](halation_reduce_op op, const std::vector<int>& axes) {
    return [=](const Views& v, const Execution& on) { reduce(v[0], v[1], {op, axes}, on); };
  };
  const Array image = filled(square, HALATION_F32);
  const Array photo = filled({side, side, 3}, HALATION_U8);
  const Shape events{side * side};
  return {
      {"copy",
       {image, zeros(square, HALATION_I16)},
       [](const Views& v, const Execution& on) { copy(v[0].transposed(), v[1], on); }},
      {"laplace4", {image, zeros(square, HALATION_F32)}, filtering(laplace4())},
      {"gaussian", {photo, zeros(photo.extents(), HALATION_U8)}, filtering(gaussian(2))},
      {"median", {filled(square, HALATION_U16), zeros(square, HALATION_U16)}, filtering(median(3))},
      {"alpha",
       {photo, zeros(photo.extents(), HALATION_U8)},
       [](const Views& v, const Execution& on) {
         StencilOptions options;
         options.alpha = HALATION_ALPHA_STRAIGHT;
         stencil(v[0], gaussian(1), v[1], options, on);
       }},
      {"sum", {image, zeros({}, HALATION_F32)}, reducing(HALATION_REDUCE_SUM, {0, 1})},
      {"argmax", {photo, zeros(square, HALATION_I64)}, reducing(HALATION_REDUCE_ARGMAX, {2})},
      {"addmv",
       {image, filled({side}, HALATION_F32), zeros({side}, HALATION_F32)},
       [](const Views& v, const Execution& on) { addmv(v[1], v[0], v[1], v[2], {}, on); }},
      {"gemm",
       {image, filled(square, HALATION_F32), zeros(square, HALATION_F32)},
       [](const Views& v, const Execution& on) { gemm(v[0], v[1], {}, v[2], {}, on); }},
      {"bins",
       {below(events, side), filled(events, HALATION_F32), image, zeros({side}, HALATION_I64)},
       [](const Views& v, const Execution& on) {
         count(Events{v[0], v[0], v[0], v[1]}, v[2], Bins(v[3]), on);
       }},
      {"list", {image, below(square, INT32_MAX), zeros({}, HALATION_U64)}, count_to_list},
      {"select",
       {image, zeros({1}, HALATION_I64), zeros({side}, HALATION_I64)},
       [](const Views& v, const Execution& on) {
         select(Pixels(v[0]), -50.0, {{}, v[2], std::nullopt, v[1]}, on);
       }},
#if __has_include("edges.h")
      {"pipeline",
       {photo, zeros({}, HALATION_I64), zeros(square, HALATION_U8)},
       [](const Views& v, const Execution& on) {
         pipelines::edges(v[0], v[2], v[1], edges_defaults(), on);
       }},
#endif
  };
}

}  // namespace halation::test
