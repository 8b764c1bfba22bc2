// The sum over column of mat(column, row, batch) * vec(column, batch), and what is stored of it.
// Each algorithm brackets that sum in its own way, and is given its factors.
//
// Complex numbers come as real ones, with their two parts side by side along the matrix's dense
// axis. The matrix then meets the vector twice, the second time with each element's parts swapped,
// and the even places add up apart from the odd. That makes the four planes of epilogue.h.
#pragma once

#include <functional>

#include "generators/common/groups.h"

namespace halation::generators::linalg {

struct Addmv {
  std::vector<Halide::ImageParam> vectors;  // (column, batch). The second is the swapped one
  Halide::ImageParam mat;                   // (column, row, batch)
  Halide::Type sum_type;
  // Of an element of the matrix and one of a vector, in that type.
  std::function<Halide::Expr(const Halide::Expr&, const Halide::Expr&)> times;
  // What is stored of a sum, at a row and a batch.
  std::function<Halide::Expr(const Halide::Expr&, const Halide::Expr&, const Halide::Expr&)> result;

  Halide::Var row{"row"}, batch{"batch"};
  Halide::Func output{"output"};  // has a field for each plane

  [[nodiscard]] int parts() const { return static_cast<int>(vectors.size()); }
  [[nodiscard]] Halide::Expr columns() const { return mat.dim(0).extent(); }
  [[nodiscard]] Halide::Expr rows() const { return mat.dim(1).extent(); }
};

// From the first column to the last. The parts of complex numbers lie along the rows' axis.
struct InOrder : Addmv {
  Halide::RDom column{};
  Halide::Func total{"total"};
};

InOrder sum_in_order(const Addmv& product);

// Each lane takes every `lanes`th column, of at least that many, and the lanes are then added up.
// The rows are a multiple of `together`, or fewer, and the last then repeats.
struct InLanes : Addmv {
  int together = 1;
  Halide::Var lane{"lane"};
  Halide::RDom iteration{}, share{};
  Halide::Func partial{"partial"};
  std::vector<Halide::Func> totals{};  // by plane
};

InLanes sum_in_lanes(const Addmv& product, int lanes, int together);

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
