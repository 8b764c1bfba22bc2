// Holds a reduction to the scalar reference.
#pragma once

#include <array>

#include "halation/reduce.hpp"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace halation::test {

inline constexpr std::array all_reduce_ops{
    HALATION_REDUCE_SUM,          HALATION_REDUCE_MEAN,   HALATION_REDUCE_PROD,
    HALATION_REDUCE_PROD_NONZERO, HALATION_REDUCE_MIN,    HALATION_REDUCE_MAX,
    HALATION_REDUCE_ABSMAX,       HALATION_REDUCE_NORM1,  HALATION_REDUCE_NORM2,
    HALATION_REDUCE_ARGMIN,       HALATION_REDUCE_ARGMAX, HALATION_REDUCE_VAR,
    HALATION_REDUCE_STD};

// Whether the op can store indices beside its values.
bool has_indices(int op);

bool is_spread(int op);

// Values that make the op's result telling: ties for an extreme, and a product that stays in range.
Tensor tensor_for(Random& random, const Shape& shape, halation_type type, int op);

// Runs in a workspace of the size that the query gives. The axes are not negative.
void require_as_reference(const Tensor& tensor, const Array& input, const Array& output,
                          ReduceOptions options, const Array* indices = nullptr);

}  // namespace halation::test
