// Filters a picture that has alpha, so that what is hidden stays hidden.
#pragma once

#include <functional>

#include "apps/common/flags.h"
#include "halation/stencil.hpp"

namespace halation::apps {

// What a window means for alpha.
struct AlphaRule {
  enum class Kind {
    move,   // it has one weight, and alpha goes along with the colours
    blur,   // its weights have one sign, and each pixel counts by its alpha
    order,  // it chooses among samples, and hidden colours count as 0
    keep    // it takes differences, and alpha stays as it was
  };
  Kind kind;
  double sum;     // of a blur's weights, before --divisor
  int64_t reach;  // in rows, at most
};

AlphaRule alpha_rule(const Array& weights, const StencilOptions& options);
AlphaRule alpha_rule(Filter filter, const StencilOptions& options);

// Applies the window, as stencil() does.
using Filtering = std::function<void(const Array&, const Array&, const StencilOptions&)>;

// An opaque picture stays so, and gets the colours that it would without alpha. Both are dense.
void filter_with_alpha(const Array& input, const Array& output, const StencilOptions& options,
                       const AlphaRule& rule, const Filtering& filter, int threads);

}  // namespace halation::apps
