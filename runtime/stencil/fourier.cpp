#include "runtime/stencil/fourier.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "contract/kernels.h"
#include "kernels/stencil_table.h"

namespace halation::detail::stencil {
namespace {

using kernels::Butterflies;

// Those of 8 come first.
std::vector<int64_t> radices_of(int64_t length) {
  std::vector<int64_t> radices;
  for (; length > 1; length /= radices.back()) {
    radices.push_back(length == 4 || length == 16 ? 4 : 8);
  }
  return radices;
}

}  // namespace

ComplexPatch::ComplexPatch(Scratch& scratch, int type, const Point& shape)
    // Rows that lay a power of two apart would share the sets of the cache, and so would planes.
    : both(scratch.take(type, {2 * shape[z_axis], shape[y_axis] + 1, shape[x_axis] + 1, 1})) {
  both.shape[y_axis] = shape[y_axis];
  both.shape[x_axis] = shape[x_axis];
}

View ComplexPatch::part(int index) const {
  const int64_t depth = both.shape[z_axis] / 2;
  return slice(both, z_axis, index * depth, depth);
}

Buffer ComplexPatch::buffer() const {
  const auto axes = rows_of(part(0)).dimensions;
  return {both.data,
          both.type,
          {axes[0], axes[1], axes[2], {2, axes[2].extent * both.strides[z_axis]}}};
}

int64_t FourierShape::points() const {
  int64_t all = 1;
  for (const int axis : space_axes) all *= is_transformed[axis] ? size[axis] : 1;
  return all;
}

int FourierShape::passes() const {
  size_t all = is_transformed[x_axis] ? 1 : 0;
  for (const int axis : space_axes) all += is_transformed[axis] ? radices_of(size[axis]).size() : 0;
  return static_cast<int>(all);
}

std::vector<double> FourierShape::roots() const {
  const int64_t count = std::ranges::max(size);
  std::vector<double> all;
  for (int64_t index = 0; index < count; ++index) {
    const long double angle = -2 * std::numbers::pi_v<long double> * index / count;
    all.insert(all.end(),
               {static_cast<double>(std::cos(angle)), static_cast<double>(std::sin(angle))});
  }
  return all;
}

Fourier::Fourier(const Launcher& launcher, Scratch& scratch, const FourierShape& shape,
                 const Buffer& roots)
    : launcher_(launcher),
      shape_(shape),
      roots_(roots),
      patch_(scratch, roots.type, shape.size),
      spectrum_(shape.is_transformed[x_axis]
                    ? ComplexPatch(scratch, roots.type,
                                   {shape.size[z_axis], shape.size[x_axis], shape.size[y_axis], 1})
                    : patch_) {}

void Fourier::along(int axis, bool is_inverse) const {
  if (!shape_.is_transformed[axis]) return;
  Butterflies given{
      .span = 0, .roots = roots_, .output = (axis == x_axis ? spectrum_ : patch_).buffer()};
  if (axis == z_axis) std::swap(given.output.dimensions[1], given.output.dimensions[2]);
  std::vector<int64_t> radices = radices_of(shape_.size[axis]);
  if (is_inverse) std::ranges::reverse(radices);
  for (int64_t done = 1; const int64_t radix : radices) {
    given.span = is_inverse ? done : shape_.size[axis] / done / radix;
    done *= radix;
    using enum Butterflies::Operation;
    const auto by_four = is_inverse ? inverse4 : forward4;
    const auto by_eight = is_inverse ? inverse8 : forward8;
    launcher_.run(Butterflies::find({radix == 4 ? by_four : by_eight, roots_.type}), given);
  }
}

void Fourier::transpose(const ComplexPatch& from, const ComplexPatch& to) const {
  if (!shape_.is_transformed[x_axis]) return;
  launcher_.run(kernels::Transpose::find({.type = roots_.type}),
                {.input = rows_of(from.both), .output = rows_of(to.both)});
}

void Fourier::forward() const {
  along(z_axis, false);
  along(y_axis, false);
  transpose(patch_, spectrum_);
  along(x_axis, false);
}

void Fourier::inverse() const {
  along(x_axis, true);
  transpose(spectrum_, patch_);
  along(y_axis, true);
  along(z_axis, true);
}

}  // namespace halation::detail::stencil
