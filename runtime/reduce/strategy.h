// Chooses a reduction's arithmetic: the fold of each pass, and how the last state becomes a result.
// generators/reduce/accumulators.h describes the folds.
#pragma once

#include <array>
#include <optional>

#include "contract/reduce.h"
#include "runtime/core/kernel.h"
#include "runtime/reduce/problem.h"

namespace halation::detail {

// The kernels of one fold between given types.
struct FoldKernels {
  int input;
  std::array<int, contract::reduce::max_words> words;  // their types, and then zeros
  const Kernel* across;
  const Kernel* along = nullptr;
  const Kernel* short_rows = nullptr;
  const FoldKernels* next = nullptr;   // what goes on from its states, where that is not itself
  bool ranks_by_position = false;      // which runs against the index where that falls
  const FoldKernels* wider = nullptr;  // the fold that it stands in for, without a conversion

  [[nodiscard]] int word_count() const;
  [[nodiscard]] bool runs_along(const Launcher& launcher) const;
};

// The arguments of the finishing kernel.
struct Ending {
  contract::reduce::LastState state;
  contract::reduce::Result result;
  int flags;
  double divisor, alpha, beta;
};

// What a pass computes.
struct Method {
  const FoldKernels* kernels;
  int flags;
  double divisor = 1, alpha = 1;
  uint64_t reciprocal = 0;
  // The first word is a magnitude, so its i64 stands for a u64.
  bool is_unsigned = false;
  std::optional<Ending> ending = std::nullopt;
};

Method first_method(const Launcher& launcher, const ReduceProblem& problem);

// For the states that a pass by `earlier` leaves.
Method next_method(const ReduceProblem& problem, const Method& earlier);

// The same fold as the last pass, whose first word, or else whose ending's, is the result.
Method as_last(const Launcher& launcher, const ReduceProblem& problem, Method method, bool along);

// Whether it is a mean of u8, into u8.
bool is_mean_of_bytes(const Method& method);

}  // namespace halation::detail
