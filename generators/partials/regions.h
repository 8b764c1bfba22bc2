// Connected regions, for a GPU. A row is cut into words of 32 elements, each with a thread, and a
// run of ones in a word is a piece. Each piece has a parent, which is a piece of its own region at
// or before it. Rounds of hooks and jumps end when all that touch agree, and each region's parent
// is then its first piece. Every pass may read parents that others are changing.
//
// Where only the regions with a seed are wanted, the seeds' bits first flood the words themselves.
// A pass of that costs little, but takes them only one tile further.
#pragma once

#include <Halide.h>

namespace halation::generators::partials {

enum class RegionPass {
  pack,    // the bits of each word's elements that are at least `level`
  flood,   // the bits of `sums`, which is the output too, spread through each tile of words
  leak,    // output(0) becomes nonzero if they could spread further
  seed,    // each piece is its own parent
  hook,    // of two that touch, the later parent takes the earlier as its own
  jump,    // each takes a distant ancestor
  differ,  // output(0) becomes nonzero if any that touch have two parents
  count,   // the pieces of each word that are their own parents
  number,  // each of those takes its rank among all, from the running counts in `sums`
  mark,    // the parent of each piece that has a bit of `sums` takes 1
  paint,   // each element takes the entry of its piece's parent in `sums`
  unpack   // each element takes its bit of `sums`
};

// The arrays are flat, and an element of `mask` holds four marks. Bit n of `neighbours` joins the
// nth of a 3 by 3 by 3 cube to its centre.
struct Marks {
  Halide::ImageParam mask, words, parents, sums;
  Halide::Expr width, height, neighbours, level;
};

// The output has an update over `at`, whose last variable the threads take. The first is a loop if
// `loops`, and any others are written out.
struct Regions {
  Halide::Func output{"regions"};
  Halide::RDom at;
  bool loops = false, collides = false;
};

struct RegionSizes {
  int hops;             // the parents that a jump follows
  int painted;          // the rows of a thread
  int flooded, sweeps;  // the rows of a tile, and how often it is crossed down and up
};

Regions regions(const Marks& marks, RegionPass pass, Halide::Type type, const RegionSizes& sizes);

}  // namespace halation::generators::partials
