// What a device does by shorter ways than the formula's own. The other must agree.
#include <cmath>
#include <numeric>

#include "tests/support/pipeline_checks.h"

namespace halation::test {
namespace {

using compiler::text_of;

// The source's input takes every u16, and `expected` gives the outputs for one.
void require_for_every_u16(const char* source, const std::function<Numbers(int)>& expected) {
  const compiler::Program program({"t.pipe", source});
  const halation_pipeline* const pipeline = compiled(program, {});
  if (only_compiles()) return;
  Tensor all = Tensor::filled({64, 1024}, 0);
  std::iota(all.values.begin(), all.values.end(), 0);
  const std::vector<Numbers> outputs = outputs_of(pipeline, program.graph, {all});
  for (int a = 0; a < std::ssize(all.values); ++a) {
    const Numbers right = expected(a);
    for (size_t output = 0; output < right.size(); ++output) {
      if (outputs[output][a] != right[output])
        FAIL("output " << output << " of " << a << " is " << outputs[output][a]);
    }
  }
}

TEST_CASE("Quotients and roots of integers have the bits of IEEE 754", "[pipeline][arithmetic]") {
  const char* const source = R"(input a[y, x]: u16
      n[y, x] = a[y, x] * 127 + a[y, x] % 127
      output quotient[y, x] = n[y, x] / 49
      output root[y, x] = sqrt(n[y, x] / 0.3)
      output odd[y, x]: u16 = n[y, x] / 129
      output even[y, x]: u16 = n[y, x] / 256
      output any[y, x]: i32 = (n[y, x] - 4000000) / (x % 37 - 4)
      output byte[y, x]: u8 = f32(a[y, x]) * 0.25 - 9)";
  require_for_every_u16(source, [](int a) {
    const int n = (a * 127) + (a % 127), divisor = (a % 1024 % 37) - 4;
    const Number any = std::clamp<Number>((n - 4000000.0L) / divisor, INT32_MIN, INT32_MAX);
    return Numbers{static_cast<float>(n) / 49,
                   std::sqrt(static_cast<float>(n) / 0.3F),
                   std::nearbyint(n / 129.0),
                   std::nearbyint(n / 256.0),
                   std::isnan(any) ? 0 : std::nearbyint(any),
                   std::clamp(std::nearbyint((a * 0.25) - 9), 0.0, 255.0)};
  });
}

TEST_CASE("A short integer over a constant has the bits of a division", "[pipeline][arithmetic]") {
  const char* const source = R"(input a[y, x]: u16
      output small[y, x] = (a[y, x] - 32768) / 31
      output byte[y, x] = (a[y, x] % 256) / 255
      output wide[y, x] = (a[y, x] * 32749 - 77777777) / 2601)";
  require_for_every_u16(source, [](int a) {
    return Numbers{static_cast<float>(a - 32768) / 31, static_cast<float>(a % 256) / 255,
                   ((a * 32749.0) - 77777777) / 2601};
  });
}

TEST_CASE("exp is right over its whole range", "[pipeline][arithmetic]") {
  const compiler::Program program({"t.pipe", "input a[x]: f32\noutput o[x] = exp(a[x])"});
  const halation_pipeline* const pipeline = compiled(program, {});
  if (only_compiles()) return;
  Numbers values{std::nanl(""), HUGE_VALL, -HUGE_VALL, 3e38F,     -3e38F,
                 1e10F,         -1e10F,    88.72283F,  88.72284F, 1e-30F};
  for (int step = -2200; step < 1800; ++step) values.push_back(static_cast<float>(step) / 19.7F);
  require_agreement(pipeline, program, {{{std::ssize(values)}, values}});
}

TEST_CASE("A thread takes every border as it loads, and bytes a word at a time",
          "[pipeline][arithmetic]") {
  const auto [type, formula] = GENERATE(
      std::pair("[y, x, c = 3]: u8 border reflect101",
                "[y, x, c] = sum(j in -1..1, i in -1..1: (200 + i + j * j) * a[y + j, x + i, c])"),
      std::pair("[y, x]: i8 border symmetric",
                "[y, x] = sum(i in -3..2: (i * 7 - 1) * a[y, x + i]) + a[y - 9, x + 1]"),
      std::pair("[y, x]: f32 border wrap", "[y, x] = a[y + 2, x - 3] - a[y - 1, x + 1] * a[y, x]"),
      std::pair("[y, x]: u16 border constant(9)", "[y, x] = a[y - 1, x - 2] + a[y + 1, x + 1]"));
  const compiler::Program program({"t.pipe", text_of("input a", type, "\noutput o", formula)});
  INFO(formula);
  CHECK(program.plan({.on_cuda = true}).steps[0].is_padded);
  const halation_pipeline* const pipeline = compiled(program, {});
  if (only_compiles()) return;
  Random random(8);
  for (const auto& [rows, columns] : {std::pair(8, 4), {8, 8}, {16, 24}, {33, 41}, {8, 142}}) {
    for (const int64_t alignment : {1, 4}) {
      INFO(rows << " by " << columns << ", aligned to " << alignment);
      require_agreement(
          pipeline, program, inputs_for(program.graph, {{"y", rows}, {"x", columns}}, random),
          [&](const Shape& shape) { return padded(shape, shape.size() == 3, false, alignment); });
    }
  }
}

TEST_CASE("Strips through the planes cover each element once", "[pipeline][arithmetic]") {
  const compiler::Program program(
      {"t.pipe", "input a[z, y, x]: u16\noutput o[z, y, x] = a[z - 1, y, x] + 3 * a[z + 1, y, x]"});
  CHECK(
      program.plan({compiler::Layout::Channels::absent, {}, true}).steps[0].tiling.crosses_planes);
  const halation_pipeline* const pipeline = compiled(program, {compiler::Layout::Channels::absent});
  if (only_compiles()) return;
  Random random(9);
  for (const Shape& shape : {Shape{1, 8, 8}, {9, 8, 44}, {6, 8, 1700}}) {
    const Tensor image = random.tensor(shape, HALATION_U16);
    const Numbers result = outputs_of(pipeline, program.graph, {image})[0];
    reference::for_each_index(shape, [&](const Shape& at) {
      const auto plane = [&](int64_t z) {
        return image.at({std::clamp<int64_t>(z, 0, shape[0] - 1), at[1], at[2]});
      };
      if (result[image.offset(at)] != plane(at[0] - 1) + (3 * plane(at[0] + 1)))
        FAIL("element " << compiler::joined(at));
    });
  }
}

}  // namespace
}  // namespace halation::test
