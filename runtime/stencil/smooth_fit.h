// The matrices by which generators/stencil/smooth.h stands in for a long line of weights.
//
// They are in Bernstein's basis, in which a smooth positive function has positive coefficients. So
// nothing cancels: an infinity stays one, and the error is a share of each weight.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace halation::detail::stencil {

struct SmoothShape {
  int64_t length;  // of the line
  int64_t block, moments;

  // That every window of a block of outputs holds whole.
  [[nodiscard]] int64_t inner_blocks() const { return (length - (block - 1)) / block; }
  [[nodiscard]] int64_t end_taps() const { return length - (inner_blocks() * block); }
  // Multiply-adds for each output.
  [[nodiscard]] double terms() const;
  // The most that one weight's term passes through.
  [[nodiscard]] double roundings() const;
};

// In each matrix, the index that is named first is the faster.
struct SmoothFit {
  SmoothShape shape;
  std::vector<double> to_moments;       // (moment, row of a block)
  std::vector<double> to_coefficients;  // (coefficient, moment of each inner block)
  std::vector<double> basis;            // (row of a block, coefficient)
};

// Nothing where the shape cannot give each weight to within this share of itself.
std::optional<SmoothFit> fit_smooth(std::span<const double> weights, const SmoothShape& shape,
                                    double tolerance);

}  // namespace halation::detail::stencil
