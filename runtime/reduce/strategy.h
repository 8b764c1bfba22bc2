// Chooses a reduction's arithmetic: the fold of each pass, and how the last state becomes a result.
// generators/reduce/accumulators.h describes the folds.
#pragma once

#include <array>
#include <optional>

#include "contract/reduce.h"
#include "runtime/core/kernel.h"
#include "runtime/reduce/problem.h"

namespace halation::detail::reduce {

// The kernels of one fold between given types.
struct Accumulator {
  int input;
  std::array<int, contract::reduce::max_fields> fields;  // their types, and then zeros
  const Kernel* outer;
  const Kernel* inner = nullptr;
  const Kernel* short_rows = nullptr;
  const Accumulator* next = nullptr;   // what goes on from its states, where that is not itself
  bool ranks_by_position = false;      // which runs against the index where that falls
  const Accumulator* wider = nullptr;  // the fold that it stands in for, without a conversion

  [[nodiscard]] int field_count() const;
  [[nodiscard]] bool has_inner(const Launcher& launcher) const;
};

// The arguments of the finishing kernel.
struct Epilogue {
  contract::reduce::LastState state;
  contract::reduce::Result result;
  int flags;
  double divisor, alpha, beta;
};

// What a pass computes.
struct Strategy {
  const Accumulator* kernels;
  int flags;
  double divisor = 1, alpha = 1;
  uint64_t reciprocal = 0;
  // The first field is a magnitude, so its i64 stands for a u64.
  bool is_unsigned = false;
  std::optional<Epilogue> epilogue = std::nullopt;
};

Strategy first_strategy(const Launcher& launcher, const Problem& problem);

// For the states that a pass by `earlier` leaves.
Strategy next_strategy(const Problem& problem, const Strategy& earlier);

// The same fold as the last pass, whose first field, or else whose ending's, is the result.
Strategy as_last(const Launcher& launcher, const Problem& problem, Strategy strategy,
                 bool is_inner);

// Whether it is a mean of u8, into u8.
bool is_mean_of_bytes(const Strategy& strategy);

}  // namespace halation::detail::reduce
