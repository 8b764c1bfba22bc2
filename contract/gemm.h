// What the runtime must know of GEMM's schedules. Both include this file.
#pragma once

namespace halation::contract::gemm {

// How the operands are packed. The left one's rows, and the right one's columns, are cut into
// panels, each of which holds its width of elements for one step of the sum after another.
struct Panels {
  int left_width, right_width;
  int column_multiple;  // the right one is padded to so many columns
  int depth_multiple;   // both are padded with zeros to so many steps
};

// A right panel is a cache line wide, and the widest register tile spans four.
constexpr Panels cpu_panels(int element_bytes) {
  return {6, 64 / element_bytes, 256 / element_bytes, 1};
}

inline constexpr Panels cuda_panels{128, 128, 128, 32};

}  // namespace halation::contract::gemm
