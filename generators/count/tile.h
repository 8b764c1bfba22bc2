// Events in tiles: each lane of a tile takes one for each item.
//
// Halide does not reorder the variables of a scatter, and stages a lane's events only along an axis
// of their own. So these algorithms are given the shape.
#pragma once

#include <Halide.h>

#include "generators/common/groups.h"

namespace halation::generators::count {

// Numbers `size` events by item, lane and tile.
struct Tiling {
  // With `fills_a_tile`, there are enough events for the last tile to move inwards.
  Tiling(TileShape shape, const Halide::Expr& events, bool fills_a_tile)
      : tile(shape), size(events) {
    const Halide::Expr start = number * tile.size();
    const Halide::Expr offset = item * tile.lanes + lane;
    if (fills_a_tile) {
      const Halide::Expr moved = min(start, size - tile.size());
      event = moved + offset;
      is_new = offset >= start - moved;
    } else {
      event = min(start + offset, size - 1);
      is_new = start + offset < size;
    }
  }

  [[nodiscard]] std::vector<Halide::Var> vars() const { return {item, lane, number}; }

  TileShape tile;
  Halide::Expr size;
  Halide::Var item{"item"}, lane{"lane"}, number{"tile"};
  Halide::Expr event;   // always one of them
  Halide::Expr is_new;  // false where it is repeated to fill a tile
};

}  // namespace halation::generators::count
