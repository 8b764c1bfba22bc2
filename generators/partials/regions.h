// Connected regions, for a GPU. Each element has a parent, which is an element of its own region at
// or before it. Rounds of hooks and jumps end when neighbours agree, and each region's parent is
// then its first element. Every pass may read parents that others are changing.
#pragma once

#include <Halide.h>

namespace halation::generators::partials {

enum class RegionPass {
  seed,    // each is its own parent
  hook,    // of two neighbours' parents, the later takes the earlier as its own
  jump,    // each takes a distant ancestor
  differ,  // output(0) becomes nonzero if any neighbours have two parents
  roots,   // 1 at each region's first element
  number   // each takes its parent's entry in `numbers`
};

// The arrays are flat. Bit n of `neighbours` joins the nth of a 3 by 3 by 3 cube to its centre.
struct Marks {
  Halide::ImageParam mask, parents, numbers;
  Halide::Expr width, height, neighbours;
};

// `pairs` is defined where the output has an update, and is over neighbours and then elements.
struct Regions {
  Halide::Var element{"element"};
  Halide::RDom pairs;
  Halide::Func output{"regions"};
  bool collides = false;
};

Regions regions(const Marks& marks, RegionPass pass, int hops);

}  // namespace halation::generators::partials
