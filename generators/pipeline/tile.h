// One step of a plan as Halide Funcs, over a tile whose size and place a schedule chooses.
#pragma once

#include <Halide.h>

#include "compiler/ir/plan.h"
#include "contract/pipeline.h"
#include "contract/program.h"

namespace halation::generators::pipeline {

using compiler::Variant;

// A kernel's arguments, as contract/pipeline.h lays them out.
class Kernel {
 public:
  Kernel(const compiler::PlannedGraph& plan_graph, const compiler::Step& plan_step, Variant chosen);

  [[nodiscard]] bool on_cuda() const { return variant >= Variant::aligned_interior; }
  [[nodiscard]] bool is_interior() const {
    return variant != Variant::cpu_general && variant != Variant::cuda_general;
  }
  [[nodiscard]] const compiler::Fused& fused() const;
  [[nodiscard]] compiler::TileSize thread_tile() const {
    return variant == Variant::aligned_interior ? step.tiling.aligned : step.tiling.unaligned;
  }
  // Those that a flat interior takes as neighbours along x, and 1 in any other kernel.
  [[nodiscard]] int flat_channels() const;
  [[nodiscard]] int phases() const { return variant == Variant::cpu_interior ? step.phases : 1; }
  [[nodiscard]] const compiler::Array& result() const { return graph.arrays[step.writes[0]]; }
  [[nodiscard]] int channels() const;
  // Elements to a pixel in the rows of an array, which the interior reads as one axis.
  [[nodiscard]] int pixel_stride(int array) const;
  // Halide's coordinates for these indices.
  [[nodiscard]] std::vector<Halide::Expr> coordinates(int array,
                                                      std::vector<Halide::Expr> indices) const;
  // Tells Halide what the runtime has checked of an array's strides. A Tuple's later buffers take
  // their bounds from the first.
  void constrain(int array, Halide::OutputImageParam buffer, bool follows = false) const;

  const compiler::PlannedGraph& graph;
  const compiler::Step& step;
  Variant variant;
  std::vector<Halide::Argument> arguments;
  contract::pipeline::Launch<Halide::Expr> launch;
  std::map<int, Halide::Expr> extents, params;
  std::map<int, Halide::ImageParam> reads;
};

// The Funcs of a tile take x and y from its corner, and then `tile`, which tells the tiles apart.
struct Frame {
  Halide::Var x{"x"}, y{"y"};
  std::vector<Halide::Var> tile;
  Halide::Expr left, top, z;  // in terms of `tile`

  // On the CPU: the lanes of each tile buffer; the pixels that a row has; and the elements that it
  // is computed for, however narrow the image.
  std::vector<int> lanes;
  Halide::Expr width;
  int least_width = 1;

  // Given where lanes share the tile. The results then take a lane's items along x and y, and the
  // lane before `tile`, since Halide cannot tell that a remainder is a single point.
  struct Sharing {
    Halide::Var lane;
    Halide::Expr x, y;  // from the corner
  };
  std::optional<Sharing> sharing;

  [[nodiscard]] std::vector<Halide::Expr> at(const Halide::Expr& column,
                                             const Halide::Expr& row) const;
};

// A tile buffer. They take the variables of the loops that it is inside last.
struct TileFuncs {
  Halide::Func formulas;
  Halide::Func values;  // which readers take. The results, and those in registers, are `formulas`
  Halide::RDom steps;   // of its loop, which is the one update of `values`
  // Otherwise the CPU's have an update for the image's own columns, by lane and run, and may have
  // one for the margins, by channel and pixel, and a table of where those come from.
  Halide::RDom runs, margins;
  Halide::Func sources;
  Halide::Range columns;  // that the CPU stores
};

// A Func, with the loop of its one update if it has one.
struct Loop {
  Halide::Func func = {};
  Halide::RDom steps = {};
};

struct Tile {
  Frame frame;
  std::vector<TileFuncs> buffers;  // the results are the first
  // Parts of arrays that are loaded as vectors first: a CUDA thread's rows, and the CPU's along y.
  std::vector<Halide::Func> rows = {}, turned = {};
  std::map<std::pair<int, std::vector<compiler::Value>>, size_t> rows_of = {};
  // Those that each result takes for itself, with the Func that uses each. They need no schedule.
  std::vector<std::pair<Loop, Loop>> loops = {};
};

Tile define_tile(const Kernel& kernel, const Frame& frame);

// The index along each outer axis.
std::map<int, Halide::Expr> outer_indices(const Kernel& kernel, const Halide::Expr& z);

}  // namespace halation::generators::pipeline
