#include "generators/linalg/gemm_small.h"

#include "generators/common/intrinsics.h"

namespace halation::generators::linalg {

using namespace Halide;

SmallGemm small_gemm(const ImageParam& left, const ImageParam& right, const ImageParam& addend,
                     const Scaling& scaling, const SmallTile& tile, const Expr& ahead) {
  SmallGemm g;
  g.output(Var("column"), g.row, g.batch) = undef(left.type());
  const Expr width = g.output.output_buffer().width();
  const Expr height = g.output.output_buffer().height();
  g.has_addend = scaling.has_addend;
  g.multiply_adds = cast<int64_t>(width * height) * left.width();
  const int columns = tile.lanes * tile.vectors;
  const auto start_of = [&](const Expr& across, const Expr& vector) {
    return min(across * columns + vector * tile.lanes, width - tile.lanes);
  };
  const auto column_of = [&](const Expr& across, const Expr& vector, const Expr& lane) {
    return unsafe_promise_clamped(start_of(across, vector) + lane, 0, width - 1);
  };
  const auto row_of = [&](const Expr& down, const Expr& row) {
    return unsafe_promise_clamped(min(down * tile.rows + row, height - 1), 0, height - 1);
  };

  const std::vector<Var> at{g.lane, g.vector, g.row, g.across, g.down, g.batch};
  g.term = RDom(0, left.width(), "term");
  g.sum(at) = cast(left.type(), 0);
  g.sum(at) += left(g.term, row_of(g.down, g.row), g.batch) *
               right(column_of(g.across, g.vector, g.lane), g.term, g.batch);

  const RDom& out = g.over_output =
      RDom(0, tile.lanes, 0, tile.is_whole_row ? 1 : (width + columns - 1) / columns, 0,
           (height + tile.rows - 1) / tile.rows, "tile");
  std::vector<Expr> xs, ys, results;
  for (int row = 0; row < tile.rows; ++row) {
    for (int vector = 0; vector < tile.vectors; ++vector) {
      const Expr x = xs.emplace_back(column_of(out[1], vector, out[0]));
      const Expr y = ys.emplace_back(row_of(out[2], row));
      Expr result =
          scaling(g.sum(out[0], vector, row, out[1], out[2], g.batch), addend(x, y, g.batch));
      // The addend may be the output, to which the tile before has added already.
      if (!tile.is_whole_row) {
        result = select(g.has_addend && x < out[1] * columns, g.output(x, y, g.batch), result);
      }
      for (const ImageParam& factor : {left, right}) {
        if (!tile.prefetches) break;
        result = after_prefetch(result, factor, {start_of(out[1], vector), y, g.batch + ahead});
      }
      results.push_back(result);
    }
  }
  g.output(scatter(xs), scatter(ys), g.batch) = gather(results);
  return g;
}

}  // namespace halation::generators::linalg
