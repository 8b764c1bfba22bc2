// output(row, batch) = scaling(sum over column of mat(column, row, batch) * vec(column, batch),
//                              addend(row, batch))
//
// accumulated in the vector's type. Each algorithm brackets that sum in its own way, and is given
// its factors.
#pragma once

#include "generators/common/groups.h"
#include "generators/linalg/scaling.h"

namespace halation::generators::linalg {

struct Addmv {
  Halide::ImageParam vec;     // (column, batch)
  Halide::ImageParam mat;     // (column, row, batch)
  Halide::ImageParam addend;  // (row, batch)
  Scaling scaling;
  bool converts_halves;  // see generators/common/float_bits.h

  Halide::Var row{"row"}, batch{"batch"};
  Halide::Func output{"output"};

  [[nodiscard]] Halide::Expr columns() const { return mat.dim(0).extent(); }
  [[nodiscard]] Halide::Expr rows() const { return mat.dim(1).extent(); }
};

// From the first column to the last.
struct InOrder : Addmv {
  Halide::RDom column{};
  Halide::Func total{"total"};
};

InOrder sum_in_order(const Addmv& product);

// Each lane takes every `lanes`th column, of at least that many, and the lanes are then added up.
struct InLanes : Addmv {
  Halide::Var lane{"lane"};
  Halide::RDom iteration{}, share{};
  Halide::Func partial{"partial"}, total{"total"};
};

InLanes sum_in_lanes(const Addmv& product, int lanes);

// A group of 2^`group_bits` lanes shares a row, and each takes `width` neighbouring columns at a
// time. The output is seen as (lane, tile, batch): a tile's rows start where the one before ends,
// and nothing is stored past them.
struct InGroups : Addmv {
  int width = 1;
  Halide::Var element{"element"};
  Halide::RDom iteration{};  // x counts the runs of columns that are taken together
  Halide::Func partial{"partial"};
  JoinedGroups joined{};
};

InGroups sum_in_groups(const Addmv& product, TileShape shape, const Halide::Expr& group_bits,
                       int width, int together);

}  // namespace halation::generators::linalg
