// A stage filters a tile whose surroundings are at hand, with one kernel or a few. A plan is the
// stages that filter by a window in turn.
#pragma once

#include <functional>
#include <span>

#include "runtime/stencil/arithmetic.h"
#include "runtime/stencil/deep_steps.h"
#include "runtime/stencil/scratch.h"
#include "schedules/tuning/stencil.h"

namespace halation::detail::stencil {

// The offsets and weights of a plan lie in one array, so that CUDA gets them in few launches.
struct Table {
  int64_t first_word = 0, count = 0;
  int type = HALATION_I32;
};

// What a plan is made for, and its tables so far.
struct Planner {
  bool on_cuda;
  Point shape;  // of the outputs, with the most channels that a tile has
  std::vector<uint64_t> tables{};

  [[nodiscard]] const tuning::stencil::Costs& costs() const {
    return on_cuda ? tuning::stencil::cuda::costs : tuning::stencil::cpu::costs;
  }
  template <class Arguments>
  [[nodiscard]] bool has(TypedKernel<Arguments> kernel) const {
    return kernel.runs_on(on_cuda ? Isa::cuda : Isa::baseline);
  }
  // Integers wrap.
  Table add(std::span<const double> values, int type);
  Table add(std::span<const int64_t> offsets);
  // A host image, without its gaps.
  Table add(const View& image, int type);
};

// One run of a stage. Both views suit a kernel.
struct Launch {
  const Launcher& launcher;
  const View& tables;
  const Border& border;
  Scratch scratch;
  View input, output;
  Point origin;  // of the output, in the input

  [[nodiscard]] Buffer table(const Table& which) const;
  // As a matrix with rows of this length.
  [[nodiscard]] Buffer table(const Table& which, int64_t width) const;
  // With the extents of another buffer.
  [[nodiscard]] Buffer table_like(const Table& which, const Buffer& model) const;
  [[nodiscard]] int64_t channels() const { return input.shape[channel_axis]; }
};

struct Stage {
  Types types;  // what it reads and writes
  Halo halo;
  double cost;                            // of an output, as schedules/tuning/stencil.h counts
  int64_t min_rows = 1, min_columns = 1;  // of its output, in elements
  int64_t min_planes = 1;
  std::function<void(Launch&)> run = {};

  // Whether it continues an input with rows of so many elements past its edges by itself, along y
  // or x and under this border. Otherwise its input is larger than its output by the halo.
  std::function<bool(int64_t mode, int64_t columns)> continues = {};
  // Whether all of a tile passes through scratch, so that border strips would gain nothing.
  bool holds_tile = false;
  // Where it works in patches: the outputs of each, and how many of those make good use of it.
  Point patch{1, 1, 1, 1};
  int64_t patches = 0;
  // What gives the same bits for several steps in a pass, if anything.
  std::optional<DeepSteps> deep = std::nullopt;

  // From within another stage's run, on an input that holds the halo.
  void run_on(const Launch& outer, const View& input, const View& output) const;
};

using Plan = std::vector<Stage>;

// The plan as one stage, with any conversions at its ends.
Stage in_turn(const Plan& plan, Types types);

// A stage that filters along y, turned to another axis. Along x it takes any number of rows, and
// its elements are f32 or f64.
Stage along_depth(const Stage& columns);
Stage along_rows(const Planner& planner, const Stage& columns);

}  // namespace halation::detail::stencil
