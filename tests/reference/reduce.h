// A reduction as its definition reads, one element at a time.
#pragma once

#include "halation/reduce.h"
#include "tests/reference/tensor.h"

namespace halation::reference {

// Both keep the reduced axes, with extent 1.
struct Reduced {
  Exact values;
  Tensor indices;  // of an extreme
};

// `previous` is read where beta is not 0. With `integers`, the input, alpha and beta are whole, and
// a sum or mean is the exact one, rounded to a whole number.
Reduced reduce(const Tensor& input, const halation_reduce_options& options,
               const Numbers& previous = {}, bool integers = false);

}  // namespace halation::reference
