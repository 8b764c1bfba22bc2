// Regions that are long, thin or many, against the interpreter's own search.
#include "tests/support/pipeline_checks.h"

namespace halation::test {
namespace {

using compiler::text_of;

TEST_CASE("A seed reaches all of its region and no more, however far that winds", "[pipeline]") {
  const int connectivity = GENERATE(1, 2);
  // Each odd row has a gap at one end, so that the even ones are a single path. Its one seed is
  // more tiles from its far end than a GPU floods. The noise is on the brink of joining up.
  const compiler::Program program(
      {"t.pipe", text_of(R"(input a[y, x]: u8
      path[y, x] = y % 2 == 0 or x == (y // 2 % 2) * (extent(x) - 1)
      level[y, x] = select(extent(x) == 333, path[y, x] * (y != 50) * (1 + (y + x == 0)),
                           (a[y, x] % 16 < )",
                         connectivity == 1 ? 9 : 6, R"() * (1 + (a[y, x] // 2 == 17)))
      output kept[y, x] = hysteresis(y, x: level[y, x]) connectivity )",
                         connectivity, R"(
      output labels[y, x] = components(y, x: level[y, x]) connectivity )",
                         connectivity)});
  const halation_pipeline* const pipeline = compiled(program, dense_layout_for(program.graph, {}));
  if (only_compiles()) return;
  Random random(connectivity);
  for (const auto& [rows, columns] :
       {std::pair(1, 1), {1, 130}, {70, 1}, {16, 32}, {17, 33}, {83, 131}, {9, 333}, {55, 333}}) {
    INFO(rows << " by " << columns);
    require_agreement(pipeline, program,
                      inputs_for(program.graph, {{"y", rows}, {"x", columns}}, random));
  }
}

}  // namespace
}  // namespace halation::test
