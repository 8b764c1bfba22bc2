#include "generators/stencil/smooth.h"

namespace halation::generators::stencil {

using namespace Halide;

BlockProduct block_product(const ImageParam& input, const ImageParam& matrix, const Expr& step) {
  BlockProduct p;
  p.term = RDom(0, matrix.height(), "term");
  p.sum(p.x, p.row, p.y, p.z) = cast(input.type(), 0);
  p.sum(p.x, p.row, p.y, p.z) += read_in_range(matrix, {p.row, p.term}) *
                                 read_in_range(input, {p.x, p.y * step + p.term, p.z});
  p.output(p.x, p.row, p.y, p.z) = p.sum(p.x, p.row, p.y, p.z);
  return p;
}

SmoothSum smooth_sum(const ImageParam& input, const ImageParam& coefficients,
                     const SmoothLine& line, int columns, int rows) {
  SmoothSum s;
  const Expr length = line.weights.width();
  const Expr block_rows = line.basis.width();
  const Expr top = s.strip * rows;
  const Expr block = top / block_rows;
  const Expr in_block = top - block * block_rows;
  const auto weight = [&](const Expr& index) { return read_in_range(line.weights, {index}); };
  // The rows of a last strip may pass the end.
  const auto element = [&](const Expr& y) {
    return read_in_range(input, {s.x, min(top + y, input.height() - 1), s.z});
  };

  // The rows that only some of the strip's windows hold.
  std::vector<Expr> corners;
  for (int row = 0; row < rows; ++row) {
    Expr sum = cast(input.type(), 0);
    for (int y = row; y < rows - 1; ++y) sum += weight(y - row) * element(y);
    for (int y = 0; y < row; ++y) sum += weight(length + (y - row)) * element(length + y);
    corners.push_back(sum);
  }
  FuncRef sum = s.sum(s.x, s.row, s.strip, s.z);
  sum = mux(s.row, corners);

  const RDom end = s.terms.emplace_back(rows - 1, length - (rows - 1) - line.inner, "end");
  const Expr y = end + select(in_block + end >= block_rows - 1, line.inner, 0);
  sum += weight(y - s.row) * element(y);

  const RDom term = s.terms.emplace_back(0, line.basis.height(), "term");
  sum += read_in_range(line.basis, {in_block + s.row, term}) *
         read_in_range(coefficients, {s.x, term, block, s.z});
  s.sum.bound(s.row, 0, rows);

  s.output(s.x, s.y, s.z) = undef(input.type());
  const Expr width = extent_of(s.output, 0);
  const Expr height = extent_of(s.output, 1);
  RDom& out = s.over_output =
      RDom(0, columns, 0, rows, 0, groups_in(width, columns), 0, groups_in(height, rows), "output");
  const Expr x = min(out[2] * columns, width - columns) + out[0];
  out.where(is_below(out[3] * rows + out[1], height));
  s.output(below(x, width), below(out[3] * rows + out[1], height), s.z) =
      s.sum(x, out[1], out[3], s.z);
  return s;
}

Transpose transpose(const ImageParam& input) {
  Transpose t;
  t.tile(t.x, t.y, t.z) = input(t.x, t.y, t.z);
  t.output(t.x, t.y, t.z) = t.tile(t.y, t.x, t.z);
  return t;
}

}  // namespace halation::generators::stencil
