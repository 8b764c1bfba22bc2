// The events that a CUDA block takes at once: each of its threads takes one in each turn.
//
// Halide does not reorder the variables of a scatter, and stages a thread's events in registers
// only along an axis of their own. So these algorithms are given the schedule's shape.
#pragma once

#include <Halide.h>

namespace halation::generators::count {

struct Tile {
  int items, threads;

  [[nodiscard]] constexpr int size() const { return items * threads; }
};

// Numbers `size` events by turn, thread and tile.
struct Tiling {
  // With `fills_a_tile`, there are enough events for the last tile to move inwards.
  Tiling(Tile shape, const Halide::Expr& events, bool fills_a_tile) : tile(shape), size(events) {
    const Halide::Expr start = number * tile.size();
    const Halide::Expr offset = item * tile.threads + thread;
    if (fills_a_tile) {
      const Halide::Expr moved = min(start, size - tile.size());
      event = moved + offset;
      is_new = offset >= start - moved;
    } else {
      event = min(start + offset, size - 1);
      is_new = start + offset < size;
    }
  }

  [[nodiscard]] std::vector<Halide::Var> vars() const { return {item, thread, number}; }

  Tile tile;
  Halide::Expr size;
  Halide::Var item{"turn"}, thread{"thread"}, number{"tile"};
  Halide::Expr event;   // always one of them
  Halide::Expr is_new;  // false where it is repeated to fill a tile
};

}  // namespace halation::generators::count
