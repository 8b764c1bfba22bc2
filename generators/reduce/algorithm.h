// One pass of a reduction:
//
//   output(x, y, z) = result(term(x, y, z, 0) + ... + term(x, y, z, n - 1))
//
// where term, + and result are those of an Accumulator. Halide's rfactor cannot split most of them,
// so each way of bracketing that sum is an algorithm here, and is given its factors. The brackets
// depend on those and on n alone, so the result does not depend on how the work is spread.
#pragma once

#include "generators/common/groups.h"
#include "generators/reduce/accumulators.h"

namespace halation::generators::reduce {

// An axis of the input, whose memory is seen as one row so that a schedule can prefetch ranges of
// it.
struct InputAxis {
  Halide::Expr extent, stride;
};

struct Reduction {
  Halide::ImageParam input;
  InputAxis x, y, z, r;
  Halide::Expr flags;
  Accumulator accumulator;
  Halide::Type element;       // where the input has another type, that is words of these
  Halide::Func term{"term"};  // the state of the one element or word at (x, y, z, r)

  [[nodiscard]] int in_word() const { return input.type().bits() / element.bits(); }
  [[nodiscard]] Halide::Expr element_of(const Halide::Expr& word, const Halide::Expr& place) const;

  [[nodiscard]] Halide::Expr offset(const Halide::Expr& at_x, const Halide::Expr& at_y,
                                    const Halide::Expr& at_z, const Halide::Expr& at_r) const {
    return at_x * x.stride + at_y * y.stride + at_z * z.stride + at_r * r.stride;
  }
};

// `carried` holds the states' other fields, where the pass goes on from an earlier one. The
// elements of a word follow each other along r.
void define_terms(Reduction& pass, const std::vector<Halide::ImageParam>& carried);

struct Bracketing {
  Reduction pass;
  Halide::Var x{"x"}, y{"y"}, z{"z"};
  Halide::Func output{"reduced"};
};

// From the first term to the last.
struct InOrder : Bracketing {
  Halide::RDom r{};
  Halide::Func total{"total"};
};

InOrder reduce_in_order(const Reduction& pass);

// The same for dense rows, which are read `width` elements at a time, and `rows` side by side. A
// row is at least that wide, and the rows are a multiple of that many.
struct InParts : Bracketing {
  int rows = 0;
  Halide::Var element{"element"};
  Halide::RDom part{};
  Halide::Func parts{"parts"}, total{"total"};
};

InParts reduce_in_parts(const Reduction& pass, int width, int rows);

// Each lane takes every `lanes`th term, and the lanes are then joined in halves. n is at least
// that.
struct InLanes : Bracketing {
  int lanes = 0;
  Halide::Var lane{"lane"};
  Halide::RDom iteration{};
  Halide::Func partial{"partial"};
  std::vector<Halide::Func> halves{};
};

InLanes reduce_in_lanes(const Reduction& pass, int lanes);

// The next two count the outputs through x and y as one, since either may be short, and see them as
// (lane, row, z). That view may pass the last output, where nothing is stored.
struct Strided {
  Halide::Var lane{"lane"}, item{"item"};
  Halide::RDom iteration{};  // x counts the terms that are taken together
  Halide::Func states{"lane_states"};
};

// In order, with an output to each lane of each row. A row is an item.
struct InTiles : Bracketing, Strided {
  TileShape shape{};
};

InTiles reduce_in_tiles(const Reduction& pass, TileShape shape, int together);

// In order, where the elements of a word follow each other along x. A lane takes the outputs of one
// word as its items, and the output is (x and y as one, 0, z).
struct InWords : Bracketing, Strided {};

InWords reduce_in_words(const Reduction& pass, int together);

// A group of 2^`group_bits` lanes shares an output. A row is a tile's outputs, and starts where the
// one before ends.
struct InGroups : Bracketing, Strided {
  JoinedGroups joined{};
};

InGroups reduce_in_groups(const Reduction& pass, TileShape shape, const Halide::Expr& group_bits,
                          int together);

// The rounded mean of each dense u8 pixel of three channels. Both sides are packed in 32-bit words,
// which every device loads and shuffles faster than bytes.
struct Grey {
  Halide::Var word{"word"};
  Halide::ImageParam input;
  Halide::Func output{"grey"};
};

Grey grey(const Halide::ImageParam& words);

}  // namespace halation::generators::reduce
