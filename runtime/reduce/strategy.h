// Chooses a reduction's arithmetic: the accumulator of each pass, and how the last state becomes a
// result. generators/reduce/accumulators.h describes the accumulators.
#pragma once

#include <array>
#include <optional>

#include "contract/reduce.h"
#include "kernels/reduce_table.h"
#include "runtime/core/launcher.h"
#include "runtime/core/reciprocal.h"
#include "runtime/reduce/problem.h"

namespace halation::detail::reduce {

using kernels::Reduction;

// The kernels of one accumulator for one type of input. Any of them may be absent.
struct Accumulator {
  Accumulator(Reduction::Operation which, int type);

  [[nodiscard]] bool is(Reduction::Operation which, int type) const {
    return operation == which && input == type;
  }
  [[nodiscard]] int field_count() const;
  // A position runs against the index, where that falls.
  [[nodiscard]] bool ranks_by_position() const;
  // The most elements that it takes in a pass.
  [[nodiscard]] int64_t longest_run() const;
  [[nodiscard]] TypedKernel<Reduction> kernel(Reduction::Layout layout) const {
    return Reduction::find({operation, input, layout});
  }

  Reduction::Operation operation;
  int input;
  TypedKernel<Reduction> outer, inner, short_rows;
  std::array<int, contract::reduce::max_fields> fields{};  // their types, and then zeros
};

// The arguments of the epilogue.
struct Epilogue {
  contract::reduce::LastState state;
  contract::reduce::Result result;
  int flags;
  double divisor, alpha, beta;
};

// What a pass computes.
struct Strategy {
  Accumulator accumulator;
  int flags;
  double divisor = 1, alpha = 1;
  Reciprocal reciprocal{};
  // The first field is a magnitude, so its i64 stands for a u64.
  bool is_unsigned = false;
  std::optional<Epilogue> epilogue = std::nullopt;
};

Strategy first_strategy(const Launcher& launcher, const Problem& problem);

// For the states that a pass by `earlier` leaves.
Strategy next_strategy(const Problem& problem, const Strategy& earlier);

// The same accumulator as the last pass, whose first field, or else whose epilogue's, is the
// result.
Strategy as_last(const Launcher& launcher, const Problem& problem, Strategy strategy,
                 bool is_inner);

// Whether it is a mean of u8, into u8.
bool is_mean_of_bytes(const Strategy& strategy);

}  // namespace halation::detail::reduce
