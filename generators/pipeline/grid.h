// Covers a kernel's boxes with blocks of lanes, each of which takes a few items along x and y. In
// the interior a lane has a tile of its own. Elsewhere a block shares one.
#pragma once

#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

// Whose elements are meant.
struct Owner {
  Halide::Expr lane, block, plane;
};

struct Corner {
  Halide::Expr left, top, z;   // of a tile that is safe to compute
  Halide::Expr width, height;  // that are left of the box from there, or 0 where the tile was moved
  Halide::Expr repeated = 0;   // its first rows, which the tile above has too
};

struct Grid {
  // A block is a single row of as many lanes where the kernel has no y. Unless its lanes share a
  // tile, each box gives it a shape of its own.
  Grid(const Kernel& of, compiler::TileSize block_shape);

  [[nodiscard]] bool is_aligned() const { return kernel.variant == Variant::aligned_interior; }
  [[nodiscard]] int lane_count() const { return lanes.columns * lanes.rows; }
  [[nodiscard]] int64_t block_elements() const {
    return int64_t{items.columns} * items.rows * lane_count();
  }

  [[nodiscard]] Corner corner_of(const Owner& who) const;
  // An item's place from the tile's corner. In a shared tile, neighbouring lanes take neighbouring
  // columns, and a lane's own rows are neighbours.
  [[nodiscard]] std::pair<Halide::Expr, Halide::Expr> local(const Owner& who,
                                                            const Halide::Expr& column,
                                                            const Halide::Expr& row) const;
  [[nodiscard]] Halide::Expr is_present(const Owner& who, const Halide::Expr& column,
                                        const Halide::Expr& row) const;
  [[nodiscard]] Halide::Tuple results(const Halide::Expr& column, const Halide::Expr& row) const;
  // The region, and then every lane, block and plane.
  [[nodiscard]] Halide::RDom over_lanes(Halide::Region region) const;

  const Kernel& kernel;
  Halide::Var lane{"thread"}, block{"block"}, plane{"plane"};
  Owner own{lane, block, plane};
  compiler::TileSize lanes, items;
  Tile tile;

 private:
  // Of a block's lanes, and one's place among them.
  struct Shape {
    Halide::Expr columns, rows, column, row;
  };

  // A scatter's last tiles move up to fit, which spares the launch for the rows that are left over.
  [[nodiscard]] bool moves_last_rows() const {
    return kernel.is_interior() && kernel.result().is<compiler::Scatter>();
  }
  [[nodiscard]] Halide::Expr member_of(
      const Owner& who, Halide::Expr contract::pipeline::Box<Halide::Expr>::* which) const;
  [[nodiscard]] Shape shape_of(const Owner& who) const;
  [[nodiscard]] Owner dealt(const Owner& who) const;
};

}  // namespace halation::generators::pipeline
