// The interpreter's numbers: integers of any size, and floats with more digits than f64 has.
#pragma once

#include <gmpxx.h>

#include <cmath>
#include <string>

#include "tests/reference/tensor.h"

namespace halation::reference {

inline constexpr Number unknown = INFINITY;

// A right result is within `error` of it. An integer has one only where floats feed it.
struct Estimate {
  enum class Form { integer, ratio, real };

  Form form = Form::integer;
  mpz_class whole = {}, divisor = {};  // a ratio has both
  Number real = 0, error = 0;

  [[nodiscard]] bool is_integer() const { return form == Form::integer; }
  // Of an integer or a real. It rounds to any type as the exact value does.
  [[nodiscard]] Number number() const;
};

Estimate integer(const mpz_class& value, Number error = 0);
Estimate real(Number value, Number error = 0);
// Of an element of that type.
Estimate element(Number value, int type);

// Whether it is a function that makes floats of integers too.
bool gives_floats(const std::string& name);

// The arithmetic of a stage, or of what is inside f32(...).
class Precision {
 public:
  bool is_f64 = false;
  bool asks_for_f32 = false;
  // An integer that f32 does not hold has met a float, so the stage must be f64.
  bool has_lost_digits = false;

  // An operator or a function, by its name in the language.
  Estimate apply(const std::string& name, const std::vector<Estimate>& operands);
  Estimate stored(const Estimate& value, int type);
  Estimate as_float(const Estimate& value);
  // The sum of terms in any order, whose magnitudes add up to `size`.
  [[nodiscard]] Estimate rounded_sum(const Estimate& exact, Number size, Number terms) const;

 private:
  [[nodiscard]] Estimate rounded(const Estimate& exact, Number roundings = 1) const;
  Estimate compared(const std::string& sign, const Estimate& a, const Estimate& b);
  Estimate of_floats(const std::string& name, const Estimate& a, const Estimate& b);
  [[nodiscard]] Estimate quotient(const Estimate& a, const Estimate& b) const;
  [[nodiscard]] Estimate floor_or_rest(bool is_rest, const Estimate& a, const Estimate& b) const;
};

}  // namespace halation::reference
