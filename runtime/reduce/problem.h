// A checked reduction, apart from where its elements lie.
#pragma once

#include <cstdint>

#include "halation/reduce.h"

namespace halation::detail::reduce {

inline bool is_extreme_op(int op) {
  return op == HALATION_REDUCE_MIN || op == HALATION_REDUCE_MAX || op == HALATION_REDUCE_ABSMAX;
}

inline bool is_spread_op(int op) {
  return op == HALATION_REDUCE_VAR || op == HALATION_REDUCE_STD;
}

// Whether its result is a fraction, even of integers.
inline bool is_real_op(int op) {
  return op == HALATION_REDUCE_NORM2 || is_spread_op(op);
}

struct Problem {
  halation_reduce_op op;  // the arg ops come as min and max, with indices and no values
  int input_type;
  int value_type;  // 0 where no values are wanted
  bool wants_indices;
  bool skips_nan, wants_last;
  double alpha, beta, ddof;
  int64_t length;  // elements for each output

  [[nodiscard]] bool is_product() const {
    return op == HALATION_REDUCE_PROD || op == HALATION_REDUCE_PROD_NONZERO;
  }
  [[nodiscard]] bool is_extreme() const { return is_extreme_op(op); }
};

}  // namespace halation::detail::reduce
