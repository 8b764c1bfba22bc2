#include "generators/stencil/small_window.h"

#include <cmath>

#include "contract/sorting_network.h"
#include "generators/common/float_bits.h"
#include "generators/common/intrinsics.h"
#include "generators/stencil/elementwise.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

Values unchanged(const Values& row) {
  return row;
}

void add(Expr& sum, const Expr& term) {
  sum = sum.defined() ? sum + term : term;
}

Values column_of(const std::vector<Values>& rows, int x) {
  Values column;
  for (const Values& row : rows) column.push_back(row[x]);
  return column;
}

// A zero weight is no part of the window, so it must not pass on a NaN. The mask is on the bits
// because the compiler, which assumes no NaN, would drop a select.
Expr masked(const Expr& value, const Expr& weight) {
  const Expr mask = cast(Int(value.type().bits()), select(bits_of(weight) == 0, 0, -1));
  return reinterpret(value.type(), bits_of(value) & mask);
}

// Scaled by a power of two, so that the squares neither overflow nor vanish.
Expr length_of(const Expr& dx, const Expr& dy) {
  const Type type = dx.type();
  const auto power = [&](int f32_exponent) {
    return cast(type, Expr(std::ldexp(1.0, f32_exponent * (type.bits() == 32 ? 1 : 8))));
  };
  const Expr larger = max(magnitude_bits(dx), magnitude_bits(dy));
  const auto scale = [&](int exponent) {
    return select(larger > bits_of(power(40)), power(-exponent), larger < bits_of(power(-40)),
                  power(exponent), power(0));
  };
  const Expr x = dx * scale(90);
  const Expr y = dy * scale(90);
  return strict_float(sqrt(x * x + y * y) * scale(-90));
}

}  // namespace

Values SmallWindow::column(int outputs, const std::function<Expr(int x, int y)>& value) const {
  std::vector<Values> rows;
  Values results;
  for (int y = 0; y < outputs + side - 1; ++y) {
    Values row;
    for (int x = 0; x < side; ++x) row.push_back(value(x, y));
    rows.push_back(along_row(row));
    if (std::ssize(rows) >= side) results.push_back(down({rows.end() - side, rows.end()}));
  }
  return results;
}

Expr weighted_sum(const Values& weights, const Values& values, const std::string& fma) {
  Expr sum = weights[0] * values[0];
  for (size_t tap = 1; tap < weights.size(); ++tap) {
    sum = fma.empty() ? sum + weights[tap] * values[tap]
                      : library_call(fma, {weights[tap], values[tap], sum});
  }
  return sum;
}

SmallWindow dense_window(int side, const Values& weights, bool is_cross, bool has_nan,
                         const std::string& fma) {
  return {side, unchanged, [=](const std::vector<Values>& rows) {
            Values factors, values;
            for (int y = 0; y < side; ++y) {
              for (int x = 0; x < side; ++x) {
                if (is_cross && x != side / 2 && y != side / 2) continue;
                const Expr& weight = factors.emplace_back(weights[(y * side) + x]);
                const bool may_be_zero = !is_cross || side > 3 || x == y;
                values.push_back(has_nan && may_be_zero ? masked(rows[y][x], weight) : rows[y][x]);
              }
            }
            return weighted_sum(factors, values, fma);
          }};
}

SmallWindow separable_window(int side, const Values& weights, bool has_nan) {
  const auto weighted = [=](const Values& line, int first) {
    Expr sum;
    for (int tap = 0; tap < side; ++tap) {
      const Expr& weight = weights[first + tap];
      add(sum, weight * (has_nan && tap == side / 2 ? masked(line[tap], weight) : line[tap]));
    }
    return sum;
  };
  return {side, [=](const Values& row) { return Values{weighted(row, side)}; },
          [=](const std::vector<Values>& rows) { return weighted(column_of(rows, 0), 0); }};
}

SmallWindow folding_window(int side, const Combine& combine) {
  // In pairs, which neighbouring outputs share.
  const auto folded = [=](const Values& line) {
    Expr all = line.back();
    for (int tap = 0; tap + 1 < side; tap += 2)
      all = combine(all, combine(line[tap], line[tap + 1]));
    return all;
  };
  return {side, [=](const Values& row) { return Values{folded(row)}; },
          [=](const std::vector<Values>& rows) { return folded(column_of(rows, 0)); }};
}

// With its rows and then its columns sorted, an element of a square is above all that lie before it
// both ways. That leaves the other diagonal's median, which in a 5x5 square is then held between
// the largest of the diagonal before it and the smallest of the one after.
SmallWindow median_window(int side, const Order& order, const Expr& last_number) {
  const auto sorted = [=](const Values& values) {
    return sorted_by_network(values, order.smaller, order.larger);
  };
  return {side, sorted, [=](const std::vector<Values>& rows) {
            std::vector<Values> diagonals((2 * side) - 1);
            for (int x = 0; x < side; ++x) {
              const Values column = sorted(column_of(rows, x));
              for (int y = 0; y < side; ++y) diagonals[x + y].push_back(column[y]);
            }
            Expr middle = sorted(diagonals[side - 1])[side / 2];
            if (side == 5) {
              middle =
                  sorted({sorted(diagonals[3]).back(), middle, sorted(diagonals[5]).front()})[1];
            }
            if (!last_number.defined()) return middle;
            const Expr& largest = diagonals.back()[0];
            return select(largest > last_number, largest, middle);
          }};
}

SmallWindow skipping_nan(const SmallWindow& sum) {
  const auto along_row = [=](const Values& row) {
    Values both;
    for (const auto part : {number_or_zero, one_if_number}) {
      Values own;
      std::ranges::transform(row, std::back_inserter(own), part);
      std::ranges::copy(sum.along_row(own), std::back_inserter(both));
    }
    return both;
  };
  return {sum.side, along_row, [=](const std::vector<Values>& rows) {
            std::vector<Values> values, covers;
            for (const Values& row : rows) {
              values.emplace_back(row.begin(), row.begin() + (std::ssize(row) / 2));
              covers.emplace_back(row.begin() + (std::ssize(row) / 2), row.end());
            }
            return with_name(sum.down(values), [&](const Expr& total) {
              return with_name(sum.down(covers),
                               [&](const Expr& cover) { return strict_float(total / cover); });
            });
          }};
}

SmallWindow gradient_window() {
  return {3, unchanged, [](const std::vector<Values>& rows) {
            Expr dx, dy;
            for (int across = 0; across < 3; ++across) {
              const int weight = across == 1 ? 2 : 1;
              add(dx, (rows[across][2] - rows[across][0]) * weight);
              add(dy, (rows[2][across] - rows[0][across]) * weight);
            }
            return with_name(dx, [&](const Expr& x) {
              return with_name(dy, [&](const Expr& y) { return length_of(x, y); });
            });
          }};
}

}  // namespace halation::generators::stencil
