// What the interpreter makes of many numbers at once: reductions, lists and regions.
#pragma once

#include "tests/reference/estimate.h"

namespace halation::reference {

// A sum that rounds once, by as much as any order of its terms may.
struct Sum {
  Estimate exact;
  Number size = 0, terms = 0;
  // Sums of such terms are exact in f32, while they are small.
  bool is_in_sixteenths = true;

  void add(const Estimate& term) {
    exact.whole += term.whole;
    exact.real += term.real;
    exact.error += term.error;
    size += std::abs(term.real);
    is_in_sixteenths &= term.real * 16 == std::floor(term.real * 16);
    ++terms;
  }

  [[nodiscard]] Estimate result(bool is_integer, const Precision& precision) const {
    if (is_integer) return exact;
    if (is_in_sixteenths && exact.error == 0 && size < 0x1p20L) return real(exact.real);
    return precision.rounded_sum(real(exact.real, exact.error), size, terms);
  }
};

// Any reduction but a position or a running sum. `percentage` is for a percentile.
Estimate reduced(const std::string& name, const std::vector<Estimate>& terms, bool are_integers,
                 const Estimate& percentage, Precision& precision);

// Each one's indices, one after another.
Index indices_of_ones(const std::vector<bool>& mask, const Index& shape);
Index regions_of(const std::vector<bool>& mask, const Index& shape, int64_t connectivity);

}  // namespace halation::reference
