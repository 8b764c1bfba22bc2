// partials(channel, slot, z) = the tile's results, combined. Each channel has a state of its own.
#pragma once

#include "generators/pipeline/grid.h"
#include "generators/pipeline/rows.h"

namespace halation::generators::pipeline {

// Down the columns first, if there is a y, in states as narrow as the tile's rows allow. Then along
// the runs, and last across the lanes, by halves.
struct ReduceByRows {
  Rows rows;
  Halide::Var lane{"lane"}, run{"run"};
  Halide::RDom row{}, runs{};
  Halide::RDom at{};  // channel and plane
  Halide::Func columns{"columns"}, vector{"vector"}, partials{};
  std::vector<Halide::Func> halves = {};
};

ReduceByRows reduce_by_rows(const Rows& rows);

// Each lane takes its own items. A few `joiners` then each take a share of the lanes, and one takes
// theirs.
struct ReduceOnGrid {
  Grid grid;
  bool adds = false;  // to the one slot of all blocks, as integer sums may in any order
  Halide::RDom item{};
  Halide::RDom at{};  // channel, block and plane
  Halide::Func own{"mine"}, states{"shared"}, joined{"joined"}, partials{};
};

ReduceOnGrid reduce_on_grid(const Grid& grid, int joiners);

}  // namespace halation::generators::pipeline
