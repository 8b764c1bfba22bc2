#include "generators/linalg/gemm.h"

#include "generators/common/float_bits.h"

namespace halation::generators::linalg {

using namespace Halide;

namespace {

void define_product(Gemm& g, const Expr& depth, const Scaling& scaling) {
  const std::vector<Var> at{g.column, g.row, g.batch};
  g.term = RDom(0, depth, "term");
  g.sum(at) = cast(g.addend.type(), 0);
  g.sum(at) += g.left(g.row, g.term, g.batch) * g.right(g.column, g.term, g.batch);
  g.added(at) = g.addend(at);
  g.output(at) = scaling(g.sum(at), g.added(at));
}

}  // namespace

Gemm packed_gemm(const ImageParam& left, int left_width, const ImageParam& right, int right_width,
                 const Expr& depth, const ImageParam& addend, const Scaling& scaling) {
  Gemm g{.term = {}, .addend = addend};
  const auto unpacked = [&](const ImageParam& panels, int width, const Var& line) {
    // Halide cannot see that tasks stop at the last tile.
    const Expr panel = unsafe_promise_clamped(line / width, 0, panels.dim(2).max());
    return panels(line % width, g.k, panel, g.batch);
  };
  g.left(g.row, g.k, g.batch) = unpacked(left, left_width, g.row);
  g.right(g.column, g.k, g.batch) = unpacked(right, right_width, g.column);
  define_product(g, depth, scaling);
  return g;
}

Gemm direct_gemm(const ImageParam& left, const ImageParam& right, bool repeats_last_column,
                 const Expr& depth, const ImageParam& addend, const Scaling& scaling) {
  Gemm g{.term = {}, .addend = addend};
  g.left(g.row, g.k, g.batch) = left(g.k, min(g.row, left.height() - 1), g.batch);
  g.right(g.column, g.k, g.batch) =
      right(repeats_last_column ? min(g.column, right.width() - 1) : g.column, g.k, g.batch);
  define_product(g, depth, scaling);
  return g;
}

Pack pack(const ImageParam& source, Type type, bool converts_halves, const Expr& width,
          bool pads_k) {
  Pack p{.source = source};
  const Region lines{{0, source.width()}};
  const Region k_range{{Expr(), Expr()}, {0, source.height()}};
  const Func repeated = BoundaryConditions::repeat_edge(source, lines);
  Func padded("padded");
  padded(p.lane, p.k, p.batch) = widened_to(type, repeated(p.lane, p.k, p.batch), converts_halves);
  if (pads_k) padded = BoundaryConditions::constant_exterior(padded, 0, k_range);
  p.output(p.lane, p.k, p.panel, p.batch) = padded(p.panel * width + p.lane, p.k, p.batch);
  return p;
}

}  // namespace halation::generators::linalg
