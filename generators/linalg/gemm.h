// The matrix product, and the packing of its operands.
#pragma once

#include "generators/linalg/scaling.h"

namespace halation::generators::linalg {

// output(column, row, batch) = scaling(sum, addend(column, row, batch)), where `sum` is that of
// left(row, step, batch) * right(column, step, batch) over `depth` steps, in the operands' type.
struct Gemm {
  Halide::Var column{"column"}, row{"row"}, batch{"batch"}, k{"step"};
  Halide::RDom term;
  Halide::ImageParam addend;
  Halide::Func left{"left_value"}, right{"right_value"}, added{"added"}, sum{"sum"},
      output{"output"};
};

// Of operands that pack() made, with panels of these widths.
Gemm packed_gemm(const Halide::ImageParam& left, int left_width, const Halide::ImageParam& right,
                 int right_width, const Halide::Expr& depth, const Halide::ImageParam& addend,
                 const Scaling& scaling);

// Of left(step, row, batch) and right(column, step, batch) as they lie. A tile may reach past the
// last row, and with `repeats_last_column` past the last column.
Gemm direct_gemm(const Halide::ImageParam& left, const Halide::ImageParam& right,
                 bool repeats_last_column, const Halide::Expr& depth,
                 const Halide::ImageParam& addend, const Scaling& scaling);

// output(lane, step, panel, batch) = source(panel * width + lane, step, batch), as a `type`. Past
// the source's last line that one is repeated, and with `pads_k` there are zeros past its last
// step.
struct Pack {
  Halide::Var lane{"lane"}, k{"step"}, panel{"panel"}, batch{"batch"};
  Halide::ImageParam source;
  Halide::Func output{"packed"};
};

Pack pack(const Halide::ImageParam& source, Halide::Type type, bool converts_halves,
          const Halide::Expr& width, bool pads_k);

}  // namespace halation::generators::linalg
