#include "generators/stencil/shifted_strips.h"

#include "contract/types.h"
#include "generators/common/borders.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

// The word that starts so many bits into the first, of which only the last five count.
Expr straddling(const Expr& low, const Expr& high, const Expr& bits) {
  const Expr both = (cast<uint64_t>(high) << 32) | cast<uint64_t>(low);
  return cast<uint32_t>(both >> cast<uint64_t>(bits & 31));
}

}  // namespace

ShiftedStrips shifted_strips(const ImageParam& words, const StripFormula& formula,
                             const ShiftedImages& images) {
  ShiftedStrips s;
  const StripShape& shape = formula.shape;
  const int halo = formula.window.halo();
  const int slots = formula.slots();
  const int in_word = formula.in_slot(formula.element);
  const int results_in_word = formula.in_slot(formula.result());
  // Neighbouring blocks share a word. The last block and band move inwards.
  const int width = shape.across * shape.columns;
  const int spacing = width - results_in_word;
  const auto first_column = [&](const Expr& block) {
    return min(block * spacing, images.columns - width);
  };
  const auto first_row = [&](const Expr& band) {
    return min(band * shape.rows, images.rows - shape.rows);
  };

  const RDom& own = s.over_tile = RDom(0, slots, 0, shape.across, "strip");
  const auto held = [&](int slot, int row) {
    const Expr& mode = images.border.modes[1];
    const Expr y = first_row(s.band) + images.top + (row - halo);
    const bool is_inside = row >= halo && row < halo + shape.rows;
    const Expr start =
        images.input.first - formula.reach() + first_column(s.block) + s.z * images.input.plane +
        (is_inside ? y : once_past_index(y, images.input_rows, mode)) * images.input.pitch;
    const Expr index = start / in_word + own.y * (shape.columns / in_word) + slot;
    Expr word = straddling(read_in_range(words, {index}), read_in_range(words, {index + 1}),
                           cast<uint32_t>(start) * formula.element.bits());
    if (is_inside) return word;
    return select(mode == int{HALATION_BORDER_CONSTANT} && !is_below(y, images.input_rows),
                  repeated(images.border.fill), word);
  };
  Values rows, results;
  for (const Values& row : formula.results(held, formula.reach())) {
    rows.emplace_back(static_cast<int>(rows.size()));
    results.push_back(mux(own.x, row));
  }
  s.tile(s.slot, s.row, s.block, s.band, s.z) = undef<uint32_t>();
  s.tile(own.y * slots + own.x, scatter(rows), s.block, s.band, s.z) = gather(results);
  s.tile.bound(s.slot, 0, shape.across * slots).bound(s.row, 0, shape.rows);

  s.output(s.x, s.y, s.z) = undef<uint32_t>();
  RDom& out = s.over_output =
      RDom(0, slots, 0, shape.across, 0, groups_in(images.columns - width, spacing) + 1, 0,
           groups_in(images.rows, shape.rows), "output");
  const Expr slot = out[0] * shape.across + out[1];
  out.where(is_below(slot, (shape.across * slots) - 1));
  Values places;
  results.clear();
  for (int row = 0; row < shape.rows; ++row) {
    const Expr start = images.output.first + first_column(out[2]) + s.z * images.output.plane +
                       (first_row(out[3]) + row) * images.output.pitch;
    const auto found = [&](int next) {
      return s.tile(below(slot + next, shape.across * slots), row, out[2], out[3], s.z);
    };
    places.push_back(below(groups_in(start, results_in_word) + slot, extent_of(s.output, 0)));
    results.push_back(
        straddling(found(0), found(1), cast<uint32_t>(-start) * formula.result().bits()));
  }
  s.output(scatter(places), 0, s.z) = gather(results);
  return s;
}

}  // namespace halation::generators::stencil
