// partials(key, slot, z) += term, for each of the tile's results.
#pragma once

#include "generators/pipeline/grid.h"
#include "generators/pipeline/rows.h"

namespace halation::generators::pipeline {

// Selections are mostly sparse, so a run whose terms are all 0 is skipped.
struct ScatterByRows {
  Rows rows;
  Halide::RDom lanes{};
  Halide::RDom at{};  // lane, run, row and plane
  Halide::Var lane{"lane"};
  Halide::Func staged{"staged"};  // a run's terms and bins
  Halide::Func any{"any"}, partials{};
};

ScatterByRows scatter_by_rows(const Rows& rows);

// With few bins, a block counts in 32 bits of its own, and then adds those to the partials. It
// has a spare bin after its own. Otherwise `counts` is the partials.
struct ScatterOnGrid {
  Grid grid;
  int bins = 0;
  bool has_own_bins = false;
  Halide::Var column{"column"}, row{"row"}, bin{"bin"};
  Halide::RDom at{};    // column and row, and then round and lane, or else lane, block and plane
  Halide::RDom cell{};  // with own bins: bin, block and plane
  Halide::Func staged{"staged"}, counts{"counts"}, partials{};
};

ScatterOnGrid scatter_on_grid(const Grid& grid, int max_own_bins);

}  // namespace halation::generators::pipeline
