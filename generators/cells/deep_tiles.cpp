#include "generators/cells/deep_tiles.h"

#include "generators/common/intrinsics.h"
#include "generators/common/state.h"

namespace halation::generators {

using namespace Halide;

Func DeepTiles::add_round() {
  return rounds.emplace_back("round" + std::to_string(rounds.size()));
}

std::array<Expr, 3> DeepTiles::store(const std::vector<Expr>& elements, int channels) {
  std::vector<Var> own = cells.at;
  own.insert(own.begin() + 3, channel);
  stored(own) = Tuple(elements);

  const std::array<int, 3>& counts = cells.shape.cells;
  const int lanes = cells.shape.lanes;
  at = RDom({{0, lanes},
             {0, counts[0] / lanes},
             {0, channels},
             {0, counts[1]},
             {0, counts[2]},
             {0, cells.thread_count()},
             {0, cells.block_count()}},
            "at");
  std::array<Expr, 3> place{at[1] * lanes, at[3], at[4]};
  Expr is_own = always();
  for (size_t side = 0; side < place.size(); ++side) {
    const CellRun run = cells.run_of(side, at[5], at[6]);
    is_own = is_own && place[side] >= run.own_begin && place[side] < run.own_end;
    place[side] = run.first + place[side] + (side == 0 ? Expr(at[0]) : 0);
  }
  // Hidden, so that no thread is spared the rounds, and with them the barriers.
  at.where(opaque_between(is_own, 0, 1) != 0);
  return place;
}

Tuple DeepTiles::stored_value() const {
  return state_of(stored(at[1] * cells.shape.lanes + at[0], at[3], at[4], at[2], at[5], at[6]));
}

}  // namespace halation::generators
