// Each named filter and reduction beside its formula as a pipeline. Integers are the same, and
// floats are both within the interpreter's bound on the formula.
#include "halation/reduce.hpp"
#include "halation/stencil.hpp"
#include "tests/support/pipeline_checks.h"

namespace halation::test {
namespace {

using compiler::text_of;

// Each backend pairs the types with other borders and axes.
int turn(halation_type type) {
  return type + (2 * (on_gpu() || only_compiles() ? 0 : backend.isa - HALATION_ISA_BASELINE));
}

struct Named {
  std::string formula;
  std::function<void(const Array&, const Array&)> compute;
  bool is_exact = true;  // for integers
  Number slack = 0;      // for floats, whose terms it adds in another order
};

void require_same(const std::string& start, const std::string& axes, const std::vector<Named>& all,
                  halation_type from, const std::function<halation_type(size_t)>& to,
                  const std::vector<Tensor>& samples) {
  std::string text = start;
  for (size_t each = 0; each < all.size(); ++each) {
    text +=
        text_of("\noutput o", each, axes, ": ", halation_type_name(to(each)), all[each].formula);
  }
  INFO(start);
  const compiler::Program program({"t.pipe", text});
  const halation_pipeline* const pipeline = compiled(program, {});
  if (only_compiles()) return;
  for (const Tensor& sample : samples) {
    const std::vector<Numbers> fused = outputs_of(pipeline, program.graph, {sample});
    std::vector<reference::Bounded> expected = reference::interpret(text, {sample});
    const Array input(sample, from);
    for (size_t each = 0; each < all.size(); ++each) {
      INFO(halation_type_name(to(each)) << all[each].formula);
      const Array named(expected[each].value.shape, to(each));
      all[each].compute(input, named);
      require_within(expected[each], fused[each], to(each));
      if (all[each].is_exact && !reference::is_real(from) && !reference::is_real(to(each))) {
        require_values(named, fused[each]);
      } else {
        for (Number& error : expected[each].error.values) error += all[each].slack;
        require_within(expected[each], named.read(), to(each));
      }
    }
  }
}

TEST_CASE("Each named filter equals its formula", "[pipeline][arithmetic]") {
  const halation_type type =
      GENERATE(HALATION_U8, HALATION_I8, HALATION_U16, HALATION_I16, HALATION_U32, HALATION_I32,
               HALATION_F16, HALATION_BF16, HALATION_F32, HALATION_F64);
  const auto border = static_cast<halation_border>(turn(type) % 6);
  const std::string mode =
      std::array{"edge", "constant(9)", "symmetric", "reflect101", "wrap", "edge"}[border];
  const std::string equals = border == HALATION_BORDER_INTERIOR ? " border interior(9) = " : " = ";
  // The documented bound, for 25 weights whose magnitudes add up to 16, and values up to 100.
  const Number slack = reference::is_real(type)
                           ? (25 + 16) * 1600 * (type == HALATION_F64 ? f64_unit : f32_unit)
                           : 0;
  const auto named = [&](const Filter& filter, const std::string& formula, bool is_exact = true) {
    return Named{equals + formula,
                 [=](const Array& input, const Array& output) {
                   stencil(input, filter, output, {border, 9}, execution());
                 },
                 is_exact, slack};
  };
  const std::string near = "(j in -1..1, i in -1..1: ", far = "(j in -2..2, i in -2..2: ";
  const std::string tap = "a[y + j, x + i])";
  const std::string gx = "sum" + near + "i * smooth[j + 1] * " + tap;
  const std::string gy = "sum" + near + "j * smooth[i + 1] * " + tap;
  const std::string cross = "a[y - 1, x] + a[y + 1, x] + a[y, x - 1] + a[y, x + 1] - 4 * a[y, x]";
  const std::vector<Named> filters{
      named(box(3), "mean" + near + tap),
      named(box(4), "mean(j in -2..1, i in -2..1: " + tap),
      named(binomial(5), "sum" + far + "pascal[j + 2] * pascal[i + 2] * " + tap + " / 256"),
      named(gaussian(0.5), "sum" + far + "bell[j + 2] * bell[i + 2] * " + tap, false),
      named(sobel_x(), gx),
      named(sobel_y(), gy),
      named(sobel(), "sqrt(pow(" + gx + ", 2) + pow(" + gy + ", 2))"),
      named(laplace(), cross),
      named(sharpen(), "a[y, x] - (" + cross + ")"),
      named(laplace4(), "sum(i in -2..2: fourth[i + 2] * (a[y + i, x] + a[y, x + i])) / 12"),
      named(median(3), "median" + near + tap),
      named(erode(4), "min(j in -2..1, i in -2..1: " + tap),
      named(dilate(5), "max" + far + tap)};
  Random random(type);
  require_same(
      text_of("input a[y, x]: ", halation_type_name(type), "\nborder ", mode, R"(
        const smooth = [1, 2, 1]
        const pascal = [1, 4, 6, 4, 1]
        const fourth = [-1, 16, -30, 16, -1]
        const all = 1 + 2 * exp(-2) + 2 * exp(-8)
        const bell = [exp(-8) / all, exp(-2) / all, 1 / all, exp(-2) / all, exp(-8) / all])"),
      "[y, x]", filters, type,
      // Derivatives keep their sign too.
      [&](size_t each) { return each % 3 == 1 && !reference::is_real(type) ? HALATION_I32 : type; },
      {random.tensor({11, 83}, type), random.tensor({2, 3}, type)});
}

TEST_CASE("Each named reduction equals its formula", "[pipeline][arithmetic]") {
  const halation_type type =
      GENERATE(HALATION_U8, HALATION_I8, HALATION_U16, HALATION_I16, HALATION_U32, HALATION_I32,
               HALATION_I64, HALATION_F16, HALATION_BF16, HALATION_F32, HALATION_F64);
  const int direction = turn(type) % 3;
  const std::string over = std::array{"(y, x: ", "(x: ", "(y: "}[direction];
  const std::vector<int> axes = std::array<std::vector<int>, 3>{{{0, 1}, {1}, {0}}}[direction];
  const auto named = [&](halation_reduce_op op, const std::string& formula, bool is_exact = true) {
    return Named{" = " + formula,
                 [=](const Array& input, const Array& output) {
                   reduce(input, output, {op, axes}, execution());
                 },
                 is_exact};
  };
  const std::string a = "a[y, x]";
  const std::vector<Named> reductions{
      named(HALATION_REDUCE_ARGMIN, "argmin" + over + a + ")"),
      named(HALATION_REDUCE_ARGMAX, "argmax" + over + a + ")"),
      named(HALATION_REDUCE_SUM, "sum" + over + a + ")"),
      named(HALATION_REDUCE_MEAN, "mean" + over + a + ")"),
      named(HALATION_REDUCE_PROD, "prod" + over + a + ")"),
      named(HALATION_REDUCE_PROD_NONZERO, "prod" + over + "select(a[y, x] == 0, 1, a[y, x]))"),
      named(HALATION_REDUCE_MIN, "min" + over + a + ")"),
      named(HALATION_REDUCE_MAX, "max" + over + a + ")"),
      named(HALATION_REDUCE_ABSMAX, "max" + over + "abs(a[y, x]))"),
      named(HALATION_REDUCE_NORM1, "sum" + over + "abs(a[y, x]))"),
      named(HALATION_REDUCE_NORM2, "sqrt(sum" + over + "a[y, x] * a[y, x]))", false)};
  Random random(type);
  const Number lowest = halation_type_name(type)[0] == 'u' ? 0 : -3;
  require_same(
      text_of("input a[y, x]: ", halation_type_name(type)), std::array{"", "[y]", "[x]"}[direction],
      reductions, type,
      [&](size_t each) { return each < 2 || !reference::is_real(type) ? HALATION_I64 : type; },
      {random.tensor({11, 83}, type), random.tensor({2, 3}, type),
       random.integers({7, 9}, static_cast<int64_t>(lowest), 3)});
}

}  // namespace
}  // namespace halation::test
