// The border modes, chosen at run time so that they multiply no kernel.
#pragma once

#include <Halide.h>

namespace halation::generators {

// The index in [0, extent) that `index` reads under `border`, a halation_border. The constant and
// interior modes read the edge, in place of which the caller takes the fill value.
Halide::Expr source_index(const Halide::Expr& index, const Halide::Expr& extent,
                          const Halide::Expr& border);

// As source_index(), for an index outside the range by at most `halo` pixels of `pixel_stride`
// elements. The modes' divisions then depend on no loop, so a GPU thread is handed their results.
Halide::Expr nearby_source_index(const Halide::Expr& index, const Halide::Expr& extent,
                                 const Halide::Expr& pixel_stride, int halo,
                                 const Halide::Expr& border);

// As source_index(), in a few steps, for an index that is outside by less than the extent. One that
// is further gives some index in range.
Halide::Expr once_past_index(const Halide::Expr& index, const Halide::Expr& extent,
                             const Halide::Expr& border);

}  // namespace halation::generators
