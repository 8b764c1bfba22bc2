// A small window on a GPU, with its border. A thread loads all that its strip of outputs reads, and
// only one whose loads leave the input works out where they go.
#pragma once

#include "generators/stencil/words.h"

namespace halation::generators::stencil {

struct StripShape {
  int columns, rows;  // of a thread's outputs. The image has at least as many pixels
  int across, down;   // how many strips a block has
  int channels;       // or 0 for any number, with one column
  // Whether the input and output are taken as words, several to an access. They are then as wide as
  // each other, and hold whole strips.
  bool in_words;
};

struct SmallStrips : ImageVars {
  Halide::Var slot{"slot"}, row{"row"}, strip{"strip"}, band{"band"};
  Halide::Func held{"held"}, output{"filtered"};
  // A slot and a row, for each update of `held`. The slots of some are loaded together.
  std::vector<std::pair<Halide::RDom, bool>> loads;
  Halide::RDom over_output;  // a slot, a strip and a band in a block, and the block along x and y
};

// `words` is the input as u32, where the shape has them. `pairs` then stand in for `elements`, if
// any.
SmallStrips small_strips(const Halide::ImageParam& input, const Halide::ImageParam& words,
                         const SmallWindow& window, const Elements& elements,
                         const std::optional<Pairs>& pairs, const Placement& placement,
                         const StripShape& shape, const Words& packing);

}  // namespace halation::generators::stencil
