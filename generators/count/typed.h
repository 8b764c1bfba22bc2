// An input whose type is chosen at run time.
#pragma once

#include <Halide.h>

namespace halation::generators::count {

// The same memory is passed as each candidate, so a schedule must specialise on `choice`: that is
// what keeps the other candidates, which are the wrong size, from being read.
struct Typed {
  std::vector<Halide::ImageParam> candidates;
  Halide::Expr choice = 0;

  // `use` gets each index of `candidates`, and returns one type for all.
  [[nodiscard]] Halide::Expr chosen(const std::function<Halide::Expr(int)>& use) const {
    Halide::Expr result = use(0);
    for (int index = 1; index < std::ssize(candidates); ++index) {
      result = Halide::select(choice == index, use(index), result);
    }
    return result;
  }
};

}  // namespace halation::generators::count
