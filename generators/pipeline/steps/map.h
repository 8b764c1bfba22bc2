// output(x, y, ...) = the tile's results there.
#pragma once

#include "generators/pipeline/grid.h"
#include "generators/pipeline/rows.h"

namespace halation::generators::pipeline {

// A Func whose buffers are the step's arrays. Its updates write them.
Halide::Func declare_output(const Kernel& kernel);

struct MapByRows {
  Rows rows;
  Halide::RDom at;  // channel, lane, row of a band, run, band and plane
  Halide::Func output;
};

// A band's rows are taken together, where they share nothing.
MapByRows map_by_rows(const Rows& rows, int band_rows);

struct MapOnGrid {
  Grid grid;
  Halide::Var element{"element"}, channel{"channel"}, row{"row"};
  Halide::RDom at{};  // element, channel and row, and then lane, block and plane
  Halide::Func stored{"stored"}, output{};
  bool in_turn = false;  // whether a lane stores the elements of others
};

MapOnGrid map_on_grid(const Grid& grid);

}  // namespace halation::generators::pipeline
