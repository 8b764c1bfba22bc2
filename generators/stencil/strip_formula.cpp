#include "generators/stencil/strip_formula.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

struct HeldRow {
  const StripFormula& formula;
  const StripFormula::Held& held;
  int row;

  [[nodiscard]] int place_of(int offset) const {
    const int size = formula.in_slot(formula.element);
    return ((offset % size) + size) % size;
  }

  [[nodiscard]] Expr slot_of(int offset) const {
    return held((offset - place_of(offset)) / formula.in_slot(formula.element), row);
  }

  [[nodiscard]] Expr element_at(int offset) const {
    if (!formula.shape.in_words) return slot_of(offset);
    const int bits = formula.element.bits();
    return reinterpret(formula.element,
                       cast(UInt(bits), slot_of(offset) >> (place_of(offset) * bits)));
  }

  // This byte and the next but one, which may lie in the next word.
  [[nodiscard]] Expr pair_at(const Pairs& pairs, int offset) const {
    if (place_of(offset) < 2) return pairs.load(slot_of(offset), place_of(offset));
    return formula.packing.permuted(pair_at(pairs, offset - 2), pair_at(pairs, offset + 2),
                                    {2, 3, 4, 5});
  }
};

}  // namespace

Type StripFormula::result() const {
  return pairs ? element : elements.store(elements.load(cast(element, 0))).type();
}

std::vector<Values> StripFormula::results(const Held& held, int lead) const {
  std::vector<Values> rows(shape.rows);
  for (int column = 0; column < shape.columns; ++column) {
    if (pairs && column % 4 >= 2) continue;
    const Values found = window.column(shape.rows, [&](int dx, int dy) {
      const HeldRow row{*this, held, dy};
      const int offset = lead + column + ((dx - window.halo()) * step());
      return pairs ? row.pair_at(*pairs, offset) : elements.load(row.element_at(offset));
    });
    for (int row = 0; row < shape.rows; ++row) {
      rows[row].push_back(pairs ? found[row] : elements.store(found[row]));
    }
  }
  if (!shape.in_words) return rows;
  for (Values& row : rows) {
    const auto count = std::ssize(row) / slots();
    Values words;
    for (auto next = row.begin(); next != row.end(); next += count) {
      words.push_back(pairs ? pairs->store(next[0], next[1])
                            : packing.packed({next, next + count}));
    }
    row = words;
  }
  return rows;
}

}  // namespace halation::generators::stencil
