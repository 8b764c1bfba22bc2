// What a GPU's thread makes of the words or elements that it holds: a strip of a small window's
// outputs. small_strips.h and shifted_strips.h load and store them.
#pragma once

#include "generators/stencil/words.h"

namespace halation::generators::stencil {

struct StripShape {
  int columns, rows;  // of a thread's outputs. The image has at least as many pixels
  int across, down;   // how many strips a block has
  int channels;       // or 0 for any number, with one column. Without words, it is 0 or 1
  bool in_words;      // whether a slot is a word, and not an element
};

// Offsets count from the strip's first output: in elements where there are words, and otherwise in
// pixels.
struct StripFormula {
  // A slot of a row of the input.
  using Held = std::function<Halide::Expr(int slot, int row)>;

  Halide::Type element;
  SmallWindow window;
  Elements elements;
  std::optional<Pairs> pairs;  // which stand in for `elements`
  Words packing;
  StripShape shape;

  [[nodiscard]] Halide::Type result() const;
  [[nodiscard]] int step() const { return shape.in_words ? shape.channels : 1; }
  [[nodiscard]] int reach() const { return window.halo() * step(); }
  [[nodiscard]] int in_slot(Halide::Type type) const {
    return shape.in_words ? 4 / type.bytes() : 1;
  }
  // Of a row of the results.
  [[nodiscard]] int slots() const { return shape.columns / in_slot(result()); }

  // For each row, its slots. The input's slot 0 starts `lead` before the strip.
  [[nodiscard]] std::vector<Values> results(const Held& held, int lead) const;
};

}  // namespace halation::generators::stencil
