// Several steps in one pass on CUDA, for pipelines and the built-in filters. Blocks that overlap by
// their halos cover a field, and each thread keeps a few cells in its registers.
//
// Along each side the first block starts at one end and the last stops at the other. So an end
// always lies between two threads, and a thread takes the border from its own cells.
#pragma once

#include <Halide.h>

#include <array>

namespace halation::generators {

// A thread's place along one side.
struct CellRun {
  Halide::Expr first;               // of its cells, moved inside the field where they are not
  Halide::Expr is_first, is_last;   // whether they lie at an end
  Halide::Expr own_begin, own_end;  // those of them that this block stores
};

// Along x, y and z.
struct CellShape {
  std::array<int, 3> cells, threads, halo;
  int lanes;  // of a load or a store. The extent along x and its halo are multiples of it
};

// A halation_border for each side. With no fill value, the caller sees to the constant one.
struct CellBorder {
  std::array<Halide::Expr, 3> modes;
  Halide::Expr fill = {};
};

class Cells {
 public:
  // An extent is at least contract::pipeline::least_extent().
  Cells(const CellShape& of, std::array<Halide::Expr, 3> extents,
        std::array<Halide::Expr, 3> wraps);

  [[nodiscard]] int thread_count() const;
  [[nodiscard]] Halide::Expr block_count() const;
  [[nodiscard]] CellRun run_of(size_t side, const Halide::Expr& own_thread,
                               const Halide::Expr& own_block) const;

  // That element of a Func of `at`, at these offsets from the cell.
  [[nodiscard]] Halide::Expr tap(const Halide::Func& func, int element,
                                 const std::array<int, 3>& offsets = {},
                                 const CellBorder& border = {}) const;
  // Whether a cell at an offset of at most a thread's lies in the field.
  [[nodiscard]] Halide::Expr is_inside(size_t side, int offset) const;

  CellShape shape;
  std::array<Halide::Var, 3> cell{Halide::Var("column"), Halide::Var("row"), Halide::Var("plane")};
  Halide::Var thread{"thread"}, block{"block"};
  std::vector<Halide::Var> at{cell[0], cell[1], cell[2], thread, block};
  Halide::Func places{"places"};  // of a thread, from which run_of() takes
  std::array<CellRun, 3> runs;

 private:
  [[nodiscard]] std::vector<Halide::Expr> place_along(size_t side) const;
  [[nodiscard]] Halide::Expr blocks_along(size_t side) const;
  // How far the first block starts before the field, and the cells that it stores.
  [[nodiscard]] Halide::Expr overhang(size_t side) const;
  [[nodiscard]] Halide::Expr end_share(size_t side) const;
  [[nodiscard]] int size(size_t side) const { return shape.cells[side] * shape.threads[side]; }
  [[nodiscard]] bool is_plain(size_t side) const {
    return shape.cells[side] == 1 && shape.halo[side] == 0;
  }

  std::array<Halide::Expr, 3> extents_, wraps_;
};

}  // namespace halation::generators
