// A filter or weights, and what it does to the range of the values.
#pragma once

#include <variant>

#include "apps/common/flags.h"
#include "halation/stencil.hpp"

namespace halation::apps {

struct Window {
  std::variant<Filter, Array> form;  // weights are dense f64
  double cost;                       // roughly, in multiply-adds an element
  int min_axes;
};

Window window_of(const Array& weights);

// The sums of a window's weights of each sign, over the divisor.
class Gain {
 public:
  Gain(const Window& window, const StencilOptions& options);

  [[nodiscard]] bool has_both_signs() const { return positive_ > 0 && negative_ > 0; }
  // Whether a flat field stays as it is.
  [[nodiscard]] bool is_one() const;
  // Whether each result is one of the input's values, from one place.
  [[nodiscard]] bool only_moves() const { return is_single_ && positive_ == 1; }

  // The narrowest type that holds whatever one step makes of this type, and is no narrower than it.
  [[nodiscard]] halation_type holding(halation_type type) const;

 private:
  double positive_ = 1, negative_ = 0;
  double fill_ = 0;  // where it is a result
  bool is_single_ = false, is_magnitude_ = false;
};

// Whether a result depends on one element alone, so that the meaning of the axes does not matter.
bool is_pointwise(const Window& window, const StencilOptions& options);

}  // namespace halation::apps
