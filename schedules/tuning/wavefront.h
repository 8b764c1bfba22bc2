// The pieces in which the CPU takes several steps of a stencil or a pipeline. runtime.h says how
// these files are used.
#pragma once

namespace halation::tuning::wavefront {

// Of all the arrays that a step has there, so that the next finds them in the second cache.
inline constexpr long piece_bytes = 256 << 10;
// A kernel starts afresh in each piece, so a piece is at least so many times its halo along y and
// z. Rows are cut only where that takes it, and at multiples of so many columns.
inline constexpr long rows_per_halo = 16, planes_per_halo = 4, min_columns = 4096,
                      column_multiple = 16;
// A filter's pieces are its own tiles, and so many steps of those stay in the last cache.
inline constexpr long filter_depth = 16, filter_piece = 1;
// So that a long run still asks in good time whether to stop.
inline constexpr long max_pass_cells = 1L << 31;
// Threads meet twice in a pass, so they pay as for so many steps at once.
inline constexpr long steps_per_meeting = 8;

}  // namespace halation::tuning::wavefront
