// What formulas mean: the interpreter and the compiler, against values worked out by hand.
#include "tests/support/pipeline_checks.h"

namespace halation::test {
namespace {

// Of the last output, for a[x] = 10, 20, 30, 41.
Numbers result_of(const std::string& text) {
  const std::vector<Tensor> inputs{{{4}, {10, 20, 30, 41}}};
  const compiler::Program program({"t.pipe", "input a[x]: u8\n" + text});
  const halation_pipeline* const pipeline = compiled(program, {});
  if (!only_compiles()) require_agreement(pipeline, program, inputs);
  return interpreted(program, inputs).back().value.values;
}

TEST_CASE("Formulas have their documented values", "[pipeline][arithmetic]") {
  const std::vector<std::pair<std::string, Numbers>> cases{
      {"output o[x] = a[x - 2]", {10, 10, 10, 20}},
      {"border constant(200)\noutput o[x] = a[x - 2]", {200, 200, 10, 20}},
      {"border symmetric\noutput o[x] = a[x - 2]", {20, 10, 10, 20}},
      {"border reflect101\noutput o[x] = a[x - 2]", {30, 20, 10, 20}},
      {"border wrap\noutput o[x] = a[x - 2]", {30, 41, 10, 20}},
      {"s[x] border constant(-1) = a[x + 1]\noutput o[x] = s[x + 1]", {30, 41, 41, -1}},
      {"output o[x] border interior(7) = a[x - 1] + a[x + 1]", {7, 40, 61, 7}},
      {"output o[x] border interior(7, 1) = a[x]", {7, 20, 30, 7}},
      {"output o[x]: u8 = a[x] / 4", {2, 5, 8, 10}},
      {"output o[x]: i8 = a[x] * 4 - 200", {-128, -120, -80, -36}},
      {"output o[x]: u8 = (a[x] - 20) / (x - x)", {0, 0, 255, 255}},
      {"output o[x] = -a[x] // 7", {-2, -3, -5, -6}},
      {"output o[x] = 1 / abs(-0.0 * a[x]) > 0", {1, 1, 1, 1}},
      {"output o[v] = sum(x: -0.0 * a[x]) by x bins 2", {0, 0}},
      {"output o[x] = a[x] % -7", {-4, -1, -5, -1}},
      {"output o[x] = 2 + 3 * x - extent(x)", {-2, 1, 4, 7}},
      {"output o[x] = not a[x] > 10 or x == 2 and a[x] != 0", {1, 0, 1, 0}},
      {"const t = [5, 6, 7]\noutput o[x] = t[a[x] // 10 - 1]", {5, 6, 7, 7}},
      {"axis h = (x + 1) // 2\noutput o[h] = a[2 * h + 1]", {20, 41}},
      {"output o[x] = median(i in 0..1: a[x + i])", {15, 25, 35.5, 41}},
      {"output o[x] = argmax(i in -1..1: a[x + i])", {1, 1, 1, 0}},
      {"output o = mean(x: a[x])", {25.25}},
      {"output o = prod(x: a[x])", {246000}},
      {"output o = argmin(x: a[x] % 10)", {0}},
      {"top = max(x: a[x])\noutput o[x] = top - a[x]", {31, 21, 11, 0}},
      {"output o[x] = cumsum(x: a[x])", {10, 30, 60, 101}},
      {"output o[v] = count(x: a[x] > 10) by a[x] // 20 bins 2", {0, 2}},
      {"output o[v] = sum(x: a[x]) by x % 2 bins 3", {40, 61, 0}},
      {"output o[x] = 1 << x % 4 + 1 | a[x] & 6 ^ 1", {3, 5, 15, 17}},
      {"output o[x] = (~a[x] >> 1) * 10 + popcount(-a[x])", {-58, -108, -156, -207}},
      {"def above(v) = count(x: a[x] > v)\noutput o[x] = above(a[x])", {3, 2, 1, 0}},
      {"output o = var(x: a[x])", {132.6875}},
      {"output o = percentile(25, x: a[x])", {17.5}},
      {"output o[x] = sum(j in 0..2, i in -j..j if i != 0: a[x + i])", {100, 131, 173, 203}},
      {"output o[x]: u8 along -x = o[x + 1] * 3 + a[x]", {255, 255, 153, 41}},
      {"output o[n] = where(x: a[x] % 20) limit 3", {0, 2, 3}},
      {"output o[x] = components(x: a[x] != 20)", {1, 0, 2, 2}},
      {"output o[x] = hysteresis(x: (a[x] != 20) + (a[x] > 40))", {0, 0, 1, 1}},
      {"output o[p, q] = sum(x: a[x]) by x // 2, a[x] > 35 bins 2, 2", {30, 0, 30, 41}},
  };
  for (const auto& [text, expected] : cases) {
    INFO(text);
    CHECK(result_of(text) == expected);
  }
}

}  // namespace
}  // namespace halation::test
