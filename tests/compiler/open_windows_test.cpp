// Windows whose ends come with the call, by the one plan that a library has for any.
#include "tests/support/pipeline_checks.h"

namespace halation::test {
namespace {

using compiler::text_of;

struct Window {
  const char *type, *border, *formula;
  bool has_runs = true;
  int least = 0;
};

TEST_CASE("One plan takes a window of any radius", "[pipeline]") {
  const Window window = GENERATE(
      Window{"u8", "reflect101", "u8(mean(j in -r..r, i in -r..r: a[y + j, x + i]))"},
      Window{"f32", "constant(2)", "sum(j in 1..r, i in -r..1: a[y - j, x + i] + 1)"},
      Window{"i16", "wrap", "max(j in -1..1, i in 0..2 * r: a[y + j, x - i + 3] // 3)"},
      Window{"u8", "edge",
             "min(j in -r..r, i in -r..r if i * i + j * j <= r * r: a[y + j, x + i])"},
      Window{"i8", "symmetric",
             "sum(i in -r..r, j in -2..2 if (i + j) % 19 != 0: a[y + j, x - i])"},
      Window{"u8", "edge", "max(j in -r..r, i in -j..j: a[y + j, x + i] // 2 + 9)", true, 1},
      Window{"f32", "edge",
             "sum(j in -r..r, i in -r..r: exp(-f32(i * i + j * j) / 50) * a[y + j, x + i])",
             false});
  const auto program_for = [&](int radius) {
    return compiler::Program(
        {"t.pipe", text_of("input a[y, x]: ", window.type, "\nparam r: i32 in 0..20 = ", radius,
                           "\nborder ", window.border, "\noutput o[y, x] = ", window.formula)});
  };
  INFO(window.formula);
  const compiler::Program any = program_for(0);
  const std::vector<compiler::Note> notes =
      any.plan({.on_cuda = on_gpu() || only_compiles()}).graph.notes;
  CHECK_THAT(compiler::joined(notes, "\n", [](const compiler::Note& note) { return note.text; }),
             Catch::Contains(window.has_runs ? "made of runs" : "one axis at a time"));
  const halation_pipeline* const pipeline = compiled(any, {});
  if (only_compiles()) return;
  Random random(7);
  const auto type = any.graph.arrays[0].type;
  for (const auto& [radius, shape] : {std::pair(window.least, Shape{3, 70}),
                                      {2, {9, 140}},
                                      {9, {21, 9}},
                                      {9, {0, 0}},
                                      {11, {2, 70}},
                                      {20, {2, 45}}}) {
    INFO("radius " << radius);
    require_agreement(pipeline, program_for(radius), {random.tensor(shape, type)});
  }
}

TEST_CASE("Floats may size a window and an axis", "[pipeline]") {
  const auto program_for = [](const char* scale) {
    return compiler::Program({"t.pipe", text_of("input a[y, x]: u8\nparam scale: f32 = ", scale, R"(
        axis u = i32(scale * x)
        def r() = clamp(i32(floor(4 * scale + 0.5)), 0, 20)
        output o[y, u] = sum(i in -r()..r(): a[y, u + i]))")});
  };
  const halation_pipeline* const pipeline = compiled(program_for("1"), {});
  if (only_compiles()) return;
  Random random(7);
  for (const char* scale : {"0.625", "0.5", "2.25", "7", "-1"}) {
    INFO(scale);
    require_agreement(pipeline, program_for(scale), {random.tensor({3, 69}, HALATION_U8)});
  }
}

}  // namespace
}  // namespace halation::test
