// A filter or weights, and what it does to the range of the values.
#pragma once

#include <variant>

#include "apps/common/flags.h"
#include "halation/stencil.hpp"

namespace halation::apps {

struct Window {
  std::variant<Filter, Array> form;  // weights are dense f64
  int min_axes;
  // A disk's radius, or a mask of dense f64. over() gives it to the filter.
  std::variant<std::monostate, double, Array> footprint = {};

  // For an image of so many axes.
  [[nodiscard]] Window over(int axes) const;
  // Roughly, in multiply-adds an element.
  [[nodiscard]] double cost() const;
};

Window window_of(const Array& weights);

// That weights or a mask need. One row serves a signal too.
int axes_of(const Array& window);

bool has_border(const StencilOptions& options, halation_border border);

// The sums of a window's weights of each sign, over the divisor.
class Gain {
 public:
  Gain(const Window& window, const StencilOptions& options);

  [[nodiscard]] bool has_both_signs() const {
    return !is_tophat_ && positive_ > 0 && negative_ > 0;
  }
  // Whether a flat field stays as it is.
  [[nodiscard]] bool is_one() const;
  // Whether each result is one of the input's values, from one place.
  [[nodiscard]] bool only_moves() const { return is_single_ && positive_ == 1; }

  // The narrowest type that holds whatever one step makes of this type, and is no narrower than it.
  // For 64-bit integers, holds() must then be asked of the values.
  [[nodiscard]] halation_type holding(halation_type type) const;
  // Whether the type holds whatever one step makes of values in this range.
  [[nodiscard]] bool holds(halation_type type, double lowest, double highest) const;

 private:
  void add(const Filter& filter, const Window& window, const StencilOptions& options);

  double positive_ = 1, negative_ = 0;
  double fill_ = 0;  // where it is a result
  bool is_single_ = false, is_magnitude_ = false, is_tophat_ = false;
  bool is_never_negative_ = false, is_fractional_ = false;
};

// Whether a result depends on one element alone, so that the meaning of the axes does not matter.
bool is_pointwise(const Window& window, const StencilOptions& options);

}  // namespace halation::apps
