// Runs a pipeline's text stage by stage, one element at a time. It has its own reader, types and
// numbers, so it judges the whole compiler.
#pragma once

#include <string>

#include "tests/reference/tensor.h"

namespace halation::reference {

// A right result is within `error` of the value. That is 0 in integer arithmetic, and infinite
// where rounding decides, as when floats that are almost equal choose between two formulas.
struct Bounded {
  Tensor value, error;
  bool is_integer = false;
};

// The outputs, in order, for the params' defaults. An integer with no type is not saturated.
//
// It knows no ranges. So it asks for f64 only where these inputs' own integers pass f32.
// `used` has a text for each `use`, in the order that they are met.
std::vector<Bounded> interpret(const std::string& text, const std::vector<Tensor>& inputs,
                               const std::vector<std::string>& used = {});

}  // namespace halation::reference
