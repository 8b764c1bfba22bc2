#include "generators/stencil/steps.h"

#include "contract/types.h"
#include "generators/stencil/image.h"

namespace halation::generators::stencil {

using namespace Halide;

DeepTiles deep_steps(const ImageParam& input, const StepFormula& formula, const Border& border,
                     const CellShape& shape, int depth) {
  const std::array modes{border.modes[0], border.modes[1], border.modes[2]};
  std::array<Expr, 3> extents, wraps;
  for (int side = 0; side < 3; ++side) {
    extents[side] = input.dim(side).extent();
    wraps[side] = modes[side] == int{HALATION_BORDER_WRAP};
  }
  DeepTiles d{Cells(shape, extents, wraps)};
  const Cells& cells = d.cells;
  const auto place = [&](size_t side) { return cells.runs[side].first + cells.cell[side]; };
  d.loaded(cells.at) = read_in_range(input, {place(0), place(1), place(2)});

  Func held = d.loaded;
  for (int step = 0; step < depth; ++step) {
    Func next = d.add_round();
    next(cells.at) = formula(
        [&](int x, int y, int z) { return cells.tap(held, 0, {x, y, z}, {modes, border.fill}); });
    held = next;
  }
  const auto [x, y, z] = d.store({cells.tap(held, 0)}, 1);
  d.output = Func("filtered");
  d.output(Var(), Var(), Var()) = undef(input.type());
  d.output(below(x, extents[0]), below(y, extents[1]), below(z, extents[2])) = d.stored_value();
  return d;
}

}  // namespace halation::generators::stencil
