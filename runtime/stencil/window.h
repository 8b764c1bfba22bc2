// A window as its nonzero weights, split into factors wherever it is separable.
#pragma once

#include <cmath>
#include <vector>

#include "runtime/stencil/layout.h"
#include "runtime/stencil/weights.h"

namespace halation::detail::stencil {

inline bool is_whole(double value) {
  return value == std::floor(value);
}

struct Tap {
  std::array<int, 3> offset;  // z, y and x from the output
  double weight;

  bool operator==(const Tap&) const = default;
};

using Taps = std::vector<Tap>;

inline constexpr Tap identity_tap{{}, 1};

inline bool is_identity(const Taps& taps) {
  return taps.size() == 1 && taps[0] == identity_tap;
}

Halo halo_of(const Taps& taps);
// The sum of the weights' magnitudes.
double gain_of(const Taps& taps);
// Taps along z, as the same along y.
Taps turned_to_columns(Taps taps);
// One after the other, as a single set of taps.
Taps combined(const Taps& first, const Taps& second);

// Filtering by the three factors in turn is filtering by the window.
struct Window {
  WindowOp op = WindowOp::sum;
  Taps depth;          // along z alone
  Taps body;           // what is left
  Taps row;            // along x alone
  double divisor = 1;  // positive
  bool may_round = false;
  Halo halo{};
  bool skips_nan = false;
  Then then = Then::nothing;
  Rank rank{};

  [[nodiscard]] std::array<const Taps*, 3> factors() const { return {&depth, &body, &row}; }
  [[nodiscard]] bool is_zero() const { return depth.empty() || body.empty() || row.empty(); }
  [[nodiscard]] double gain() const { return gain_of(depth) * gain_of(body) * gain_of(row); }
  // Of the weights.
  [[nodiscard]] double sum() const;
  // Under it, up to the largest that an i64 surely holds.
  [[nodiscard]] int64_t elements() const;
  // The halo of both its steps, where it has two.
  [[nodiscard]] Halo reach() const;
  // The second of them.
  [[nodiscard]] Window opposite() const;
  [[nodiscard]] size_t tap_count() const { return depth.size() + body.size() + row.size(); }
  [[nodiscard]] Taps all_taps() const {
    return is_identity(depth) ? combined(body, row) : combined(combined(depth, body), row);
  }
  [[nodiscard]] bool has_whole_numbers() const;
};

// With the options' anchor, direction and divisor.
Window make_window(const Weights& weights, const halation_stencil_options& options,
                   const ImageLayout& layout);

// Takes out of the body what factors it has. Whole weights must be products exactly, and others to
// within this share of themselves.
void separate(Window& window, double tolerance);

}  // namespace halation::detail::stencil
