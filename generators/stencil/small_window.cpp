#include "generators/stencil/small_window.h"

#include "contract/sorting_network.h"
#include "contract/stencil.h"
#include "contract/types.h"
#include "generators/common/borders.h"
#include "generators/common/float_bits.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

using enum WindowShape;
using Offset = std::array<int, 3>;

int halo_of(WindowShape shape) {
  return shape == box3 || shape == star7 || shape == median3 || shape == gradient ? 1 : 2;
}

Expr neighbour(const SmallWindow& w, const Expr& pixel_stride, const Offset& offset) {
  const Func& source = offset[0] == 0 && w.column.defined() ? w.column : w.image;
  return source(w.x + offset[0] * pixel_stride, w.y + offset[1], w.z + offset[2]);
}

Expr weigh(const SmallWeights& weights, size_t index, const Expr& element) {
  const Expr& weight = weights.values[index];
  const Expr value = cast(weight.type(), element);
  if (!weight.type().is_float() || weights.none_zero) return weight * value;
  // A zero weight is no part of the window, so it must not pass on a NaN. The mask is on the bits
  // because the compiler, which assumes no NaN, would drop a select.
  return weight * reinterpret<float>(bits_of(value) & select(bits_of(weight) == 0, 0, -1));
}

void add(Expr& sum, const Expr& term) {
  sum = sum.defined() ? sum + term : term;
}

Expr weighted_sum(SmallWindow& w, const SmallWeights& weights) {
  constexpr int side = contract::stencil::small_window;
  constexpr int centre = contract::stencil::small_halo;
  const auto term = [&](size_t index, const Offset& offset) {
    return weigh(weights, index, neighbour(w, weights.pixel_stride, offset));
  };
  Expr sum;
  if (w.shape == star7) {
    for (int index = 0; index < 7; ++index) {
      Offset offset{};
      if (index != 3) offset[std::abs(index - 3) - 1] = index < 3 ? -1 : 1;
      add(sum, term(index, offset));
    }
  } else if (w.shape == separable5) {
    Expr row;
    for (int index = 0; index < side; ++index) add(row, term(side + index, {index - centre}));
    w.along_row(w.x, w.y, w.z) = cast<float>(row);
    for (int index = 0; index < side; ++index) {
      add(sum, weigh(weights, index, w.along_row(w.x, w.y + (index - centre), w.z)));
    }
  } else {
    const int halo = halo_of(w.shape);
    for (int dy = -halo; dy <= halo; ++dy) {
      for (int dx = -halo; dx <= halo; ++dx) {
        if (w.shape == cross5 && dx != 0 && dy != 0) continue;
        add(sum, term(((dy + centre) * side) + dx + centre, {dx, dy}));
      }
    }
  }
  return sum;
}

std::vector<Expr> sorted(const std::vector<Expr>& values) {
  return sorted_by_network(
      values, [](const Expr& a, const Expr& b) { return min(a, b); },
      [](const Expr& a, const Expr& b) { return max(a, b); });
}

// With its rows and then its columns sorted, an element of a square is above all that lie before it
// both ways. That rules out all but a band around the other diagonal, as many below as above.
Expr median(SmallWindow& w, const Expr& pixel_stride) {
  const int halo = halo_of(w.shape);
  const int side = (2 * halo) + 1;
  const Type type = w.image.type();
  std::vector<Expr> row;
  for (int dx = -halo; dx <= halo; ++dx) {
    const Expr element = neighbour(w, pixel_stride, {dx});
    const Expr key = order_key(element);
    row.push_back(type.is_float() ? select(has_nan_bits(element), key.type().max(), key) : key);
  }
  w.along_row(w.x, w.y, w.z) = Tuple(sorted(row));

  const int half = (side * side / 2) + 1;
  std::vector<Expr> band, column;
  for (int x = 0; x < side; ++x) {
    column.clear();
    for (int dy = -halo; dy <= halo; ++dy) column.push_back(w.along_row(w.x, w.y + dy, w.z)[x]);
    column = sorted(column);
    for (int y = 0; y < side; ++y) {
      if (std::max((x + 1) * (y + 1), (side - x) * (side - y)) <= half) band.push_back(column[y]);
    }
  }
  Expr middle = sorted(band)[band.size() / 2];
  if (!type.is_float()) return middle;
  const Expr nan = middle.type().max();
  return from_order_key(type, select(column.back() == nan, nan, middle));
}

Expr gradient_length(const SmallWindow& w, const Expr& pixel_stride) {
  const auto sobel = [&](int axis) {
    Expr sum;
    for (const int side : {-1, 0, 1}) {
      Offset after{side, side};
      Offset before = after;
      after[axis] = 1;
      before[axis] = -1;
      add(sum, (neighbour(w, pixel_stride, after) - neighbour(w, pixel_stride, before)) *
                   (2 - std::abs(side)));
    }
    return sum;
  };
  const Expr dx = sobel(0);
  const Expr dy = sobel(1);
  // Scaled by a power of two, so that the squares neither overflow nor vanish.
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

// Defines w.value from w.image, and returns what is stored.
Expr filter(SmallWindow& w, const SmallWeights& weights) {
  if (w.shape == median3 || w.shape == median5 || w.shape == gradient) {
    w.value(w.x, w.y, w.z) = w.shape == gradient ? gradient_length(w, weights.pixel_stride)
                                                 : median(w, weights.pixel_stride);
    return w.value(w.x, w.y, w.z);
  }
  w.value(w.x, w.y, w.z) = weighted_sum(w, weights);
  const Expr sum = w.value(w.x, w.y, w.z);
  if (w.shape == separable5) {
    return store_number_as(w.image.type(), sum * std::get<Expr>(weights.divisor));
  }
  if (const auto* reciprocal = std::get_if<Reciprocal>(&weights.divisor)) {
    return divide_and_store(w.image.type(), cast<uint32_t>(max(sum, 0)), *reciprocal);
  }
  return divide_and_store(w.image.type(), sum, std::get<Expr>(weights.divisor));
}

// likely() lets a schedule compile the tiles that lie wholly in the range without the test.
Expr within(const Expr& index, const Range& range, const Expr& usual, const Expr& otherwise) {
  return select(index >= range.min && index < range.min + range.extent, likely(usual), otherwise);
}

}  // namespace

SmallWindow small_window(const ImageParam& input, const SmallWeights& weights) {
  SmallWindow w{{}, weights.shape, input};
  const int halo = halo_of(w.shape);
  w.image(w.x, w.y, w.z) =
      read_in_range(input, {w.x + halo * weights.pixel_stride, w.y + halo, w.z});
  w.output(w.x, w.y, w.z) = filter(w, weights);
  return w;
}

SmallWindow small_window(const ImageParam& input, const SmallWeights& weights, const Border& border,
                         const Region& kept) {
  SmallWindow w{{}, weights.shape, input};
  const std::vector<Expr> index{w.x, w.y, w.z};
  const int axes = w.shape == star7 ? 3 : 2;
  const auto or_fill = [&](const Region& region, int first_axis, Expr usual, const Expr& fill) {
    for (int axis = first_axis; axis < axes; ++axis) {
      usual = within(index[axis], region[axis], usual, fill);
    }
    return usual;
  };
  Region image;
  for (int axis = 0; axis < axes; ++axis) image.emplace_back(0, input.dim(axis).extent());
  // Continued past its edges along the axes from this one on.
  const auto continued = [&](int first_axis) {
    std::vector<Expr> source = index;
    for (int axis = first_axis; axis < axes; ++axis) {
      source[axis] = within(
          index[axis], image[axis], index[axis],
          nearby_source_index(index[axis], image[axis].extent, axis == 0 ? weights.pixel_stride : 1,
                              halo_of(w.shape), border.mode));
    }
    const Expr element = read_in_range(input, source);
    return or_fill(image, first_axis, element,
                   select(border.mode == int{HALATION_BORDER_CONSTANT}, border.fill, element));
  };
  w.image(w.x, w.y, w.z) = continued(0);
  if (w.shape == cross5 || w.shape == star7) w.column(w.x, w.y, w.z) = continued(1);
  w.output(w.x, w.y, w.z) = or_fill(kept, 0, filter(w, weights), border.fill);
  return w;
}

}  // namespace halation::generators::stencil
