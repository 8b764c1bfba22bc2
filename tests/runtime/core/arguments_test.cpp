// What every operation checks of its views and its execution.
#include <cstddef>

#include "halation/halation.hpp"
#include "tests/support/product_checks.h"

namespace halation::test {
namespace {

TEST_CASE("a malformed view is refused by name", "[runtime]") {
  const Array input(Tensor::filled({2, 3}, 1), HALATION_F32);
  const Array output({2, 3}, HALATION_F32);
  const auto refused = [&](const std::string& words,
                           const std::function<void(View&, View&)>& change) {
    View from = input;
    View to = output;
    change(from, to);
    require_refusal(HALATION_INVALID_ARGUMENT, words, [&] { copy(from, to, execution()); });
  };
  refused("input.type is 99", [](View& from, View&) { from.type = 99; });
  refused("input.device is 7", [](View& from, View&) { from.device = 7; });
  refused("input has 9 axes", [](View& from, View&) { from.rank = 9; });
  refused("no extent may be negative", [](View& from, View&) { from.shape[0] = -1; });
  refused("more than 2^56", [](View& from, View&) { from.strides[0] = INT64_MAX; });
  refused("input.data is NULL", [](View& from, View&) { from.data = nullptr; });
  refused("f32 needs a multiple of 4",
          [](View& from, View&) { from.data = static_cast<char*>(from.data) + 1; });
  refused("an output's must be distinct", [](View&, View& to) { to.strides[0] = 2; });
  refused("must be in one place",
          [](View&, View& to) { to.device = on_gpu() ? HALATION_CPU : HALATION_CUDA; });
  REQUIRE(halation_copy(nullptr, &output, nullptr) == HALATION_INVALID_ARGUMENT);
  REQUIRE(std::string(halation_last_error()) == "input is NULL; a pointer is needed");
  REQUIRE(output.untouched());
}

TEST_CASE("a workspace that is too small is refused", "[runtime]") {
  const Array mat(Tensor::filled({4, 4}, 1), HALATION_I8);
  const Array vec(Tensor::filled({4}, 1), HALATION_I8);
  const Array output({4}, HALATION_I32);
  const size_t needed = addmv_workspace({}, mat, vec, output, {}, execution());
  REQUIRE(needed > 1);
  require_refusal(HALATION_BUFFER_TOO_SMALL, "this call needs " + std::to_string(needed),
                  [&] { addmv({}, mat, vec, output, {}, WithWorkspace(needed - 1)); });
  REQUIRE(output.untouched());
}

TEST_CASE("options from an older, shorter struct keep the defaults for the rest", "[runtime]") {
  const Array one(Tensor::filled({1}, 1), HALATION_F32);
  const Array output({1}, HALATION_F32);
  AddmvOptions options(10, 1000);
  options.struct_size = offsetof(halation_addmv_options, beta);
  addmv(one, Array(Tensor::filled({1, 1}, 1), HALATION_F32), one, output, options, execution());
  require_values(output, {11});

  Execution uninitialised = execution();
  uninitialised.struct_size = 0;
  require_refusal(HALATION_INVALID_ARGUMENT, "execution.struct_size is 0",
                  [&] { copy(one, output, uninitialised); });
}

TEST_CASE("views with strides past 32 bits are cut into pieces", "[runtime]") {
  // Only the pages that are touched take memory.
  constexpr int64_t far = int64_t{3} << 30;
  const GuardedMemory memory(far + 2, backend.device, Edge::end);
  const View apart(reinterpret_cast<uint8_t*>(memory.data()), {2, 2}, {far, 1}, backend.device);
  copy(Array({{2, 2}, {1, 2, 3, 4}}, HALATION_U8), apart, execution());
  const Array sums({2}, HALATION_I64);
  reduce(apart, sums, {HALATION_REDUCE_SUM, {0}}, execution());
  require_values(sums, {4, 6});
  reduce(apart, sums, {HALATION_REDUCE_SUM, {1}}, execution());
  require_values(sums, {3, 7});
  REQUIRE(count(Pixels(apart), 1.0, execution()).at(0).count == 3);
}

TEST_CASE("only products take complex numbers", "[runtime]") {
  const Operand complex(Tensor::filled({3, 3, 2}, 1), HALATION_C64);
  const Array real(Tensor::filled({3, 3}, 1), HALATION_F32);
  const auto refused = [](const std::function<void()>& call) {
    require_refusal(HALATION_UNSUPPORTED, "is c64", call);
  };
  refused([&] { stencil(complex, std::vector{1}, real, {}, execution()); });
  refused([&] { stencil(real, std::vector{1}, complex, {}, execution()); });
  refused(
      [&] { reduce(complex, Array({3}, HALATION_F32), {HALATION_REDUCE_SUM, {0}}, execution()); });
  refused([&] { count(Pixels(complex), 1.0, execution()); });
}

TEST_CASE("asking for CUDA gives the result, or a status where there is none", "[runtime]") {
  const Layout host{.strides = Shape{-2}, .device = HALATION_CPU};
  const Array input({{4}, {1, 2, 3, 4}}, HALATION_U8, host);
  const Array output({4}, HALATION_U8, host);
  const auto call = [&] { stencil(input, std::vector{1, 1, 1}, output, {}, on_cuda()); };
  if (on_gpu()) {
    call();
    require_values(output, {4, 6, 9, 11});
  } else if (!cuda_available()) {
    REQUIRE_THROWS_AS(call(), Error);
    REQUIRE(halation_check_cuda() == HALATION_NO_DEVICE);
    REQUIRE(output.untouched());
  }
}

}  // namespace
}  // namespace halation::test
