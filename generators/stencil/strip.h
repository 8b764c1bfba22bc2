// A few outputs that follow each other along one axis, filtered along that axis in registers.
#pragma once

#include "generators/stencil/image.h"

namespace halation::generators::stencil {

// A sum or a maximum.
struct Fold {
  Halide::Expr identity;
  Combine combine;
};

// The value so many steps after the start of the first output's window.
using Read = std::function<Halide::Expr(const Halide::Expr&)>;

// Weights, in runs of neighbouring taps. The tables may serve several lines.
struct LineTaps {
  std::vector<int> run_lengths;
  std::vector<Halide::Expr> run_counts;  // of each length
  Halide::ImageParam offsets, weights;   // one for each run, and for each tap
  Halide::Expr first_offset, first_weight;
};

class Strip {
 public:
  // `at` says which strip. It has up to 16 outputs.
  Strip(const std::string& name, std::vector<Halide::Var> at, int size, const Halide::Expr& start);

  // These add their updates, which run only `when` that holds.
  void add_taps(const LineTaps& taps, const Read& read, const Halide::Expr& when);

  // Folds `length` neighbours. The values that every window holds are folded once, and nothing is
  // ever taken out again, so a NaN or a huge value stays in its own windows. The first of them
  // come in `chunks` of `chunk_size`, which `chunk` folds by their number.
  void add_run(const Fold& fold, const Halide::Expr& length, const Read& read, int chunk_size,
               const Halide::Expr& chunks, const Read& chunk, const Halide::Expr& when);

  [[nodiscard]] int size() const { return size_; }

  Halide::Var index{"index"};
  Halide::Func values;  // of `at`, and then `index`

 private:
  [[nodiscard]] std::vector<Halide::Expr> arguments(const Halide::Expr& output) const;
  [[nodiscard]] Halide::Expr value(int output) const { return values(arguments(output)); }
  void update_all(const std::function<Halide::Expr(int output)>& next);

  std::vector<Halide::Var> at_;
  int size_;
};

// Of so many values from `first` on, in pairs, so that neighbouring outputs share the partial ones.
Halide::Expr folded(const Combine& combine, const Read& read, const Halide::Expr& base, int first,
                    int count);

}  // namespace halation::generators::stencil
