// Ranks in a window of any size, shape and type. The input is cut into patches that overlap, and
// each is sorted once for all the windows that it holds:
//
//   load, merge   sort a patch's keys, each with its place, by Batcher's bitonic network
//   planes        make a word of each bit of the places, for 32 sorted keys at a time
//   masks         make words of the keys that lie in each range of columns, rows or planes
//   choose        ANDs three of those for a box, and counts the set bits up to the rank
//
// So a window costs a few operations for every 32 elements of its patch. Neighbouring patches lie
// in neighbouring lanes while they are sorted, and neighbouring outputs after that.
#pragma once

#include "generators/stencil/rank.h"

namespace halation::generators::stencil {

// Each array is for x, y and z. Patches are numbered by channel, and then along those.
struct PatchGrid {
  std::vector<Halide::Expr> bits;    // a patch has 2 to this power
  std::vector<Halide::Expr> steps;   // to the next, which is how many outputs it has
  std::vector<Halide::Expr> counts;  // of patches
  Halide::Expr first;                // the number of the buffers' first
  Halide::Expr pixel_stride;
};

// Sorted keys are (patch, index, part). One part holds a key above its place where both fit, and
// else each has its own. Above the place is a bit for NaN.
Halide::Type sorted_word(Halide::Type element);
int sorted_parts(Halide::Type element);

struct SortStep {
  Halide::Var patch{"patch"};
  Halide::RDom group;
  Halide::Func origin{"origin"}, output{"sorted"};
};

// Leaves runs of `sort_group` sorted, upwards and downwards in turn.
SortStep load_patches(const Halide::ImageParam& input, const PatchGrid& grid, const Elements& keys,
                      const Halide::Expr& last_number);

// In place: the steps that compare across the index's bits from `lowest_bit` up, as many as a group
// has, on the way to runs of 2^phase.
SortStep merge_patches(Halide::Type word, int parts, const Halide::Expr& lowest_bit,
                       const Halide::Expr& phase);

// (patch, word, bit), from the last part of the keys.
struct BitPlanes {
  Halide::Var patch{"patch"}, word{"word"}, bit{"bit"};
  Halide::Func output{"planes"};
};

BitPlanes bit_planes(const Halide::ImageParam& places);

// (output in its group, word, group of each range, patch). `ranges` has the first and last offsets
// of each.
struct RangeMasks {
  Halide::Var at{"at"}, word{"word"}, range{"range"}, patch{"patch"};
  Halide::RDom bit;
  Halide::Func compared{"compared"}, output{"masks"};
};

// The planes are those of one axis, along which the outputs start at `first`, in so many groups.
RangeMasks range_masks(const Halide::ImageParam& planes, const Halide::Expr& bits,
                       const Halide::ImageParam& ranges, const Halide::Expr& first,
                       const Halide::Expr& groups);

struct Chosen {
  std::vector<Halide::ImageParam> masks;  // along x, y and z
  Halide::ImageParam
      boxes;  // three ranges for each, which are 0 for the first. They do not overlap
  Halide::ImageParam sorted, nan_plane;
  std::vector<Halide::Expr> first, extents;  // of the outputs, in a patch
};

struct PatchRank : ImageVars {
  Halide::Var word{"word"}, patch{"patch"};
  Halide::RDom box, nan_words, words;
  Halide::RDom over_output;  // x, y, z and a patch
  Halide::Func held{"held"}, nans{"nans"}, walk{"walk"}, index{"index"}, output{"filtered"};
};

// The words are counted so many at a time, and a patch has a multiple of that.
PatchRank choose_in_patches(const Chosen& chosen, const PatchGrid& grid, Halide::Type element,
                            const Elements& keys, const RankRule& rule, int unrolled);

}  // namespace halation::generators::stencil
