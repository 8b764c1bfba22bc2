// The Fourier transform of a patch on the CPU, by the kernels of generators/stencil/fourier.h.
#pragma once

#include <vector>

#include "runtime/stencil/scratch.h"

namespace halation::detail::stencil {

// Two images of one channel, of f32 or f64, as the planes of one view.
struct ComplexPatch {
  ComplexPatch(Scratch& scratch, int type, const Point& shape);

  // The real or the imaginary.
  [[nodiscard]] View part(int index) const;
  [[nodiscard]] Buffer buffer() const;

  View both;
};

struct FourierShape {
  // Powers of two: at least 16 along y and x, and 1 or at least 4 along z.
  Point size{1, 1, 1, 1};
  // Along any other axis, a patch is a batch.
  std::array<bool, 3> is_transformed{};

  // Of one transform.
  [[nodiscard]] int64_t points() const;
  // Over a patch, each way.
  [[nodiscard]] int passes() const;
  // As the kernels take them.
  [[nodiscard]] std::vector<double> roots() const;
};

// Holds a patch, and takes it to its spectrum and back in place.
class Fourier {
 public:
  Fourier(const Launcher& launcher, Scratch& scratch, const FourierShape& shape,
          const Buffer& roots);

  [[nodiscard]] const ComplexPatch& patch() const { return patch_; }
  // It is in an order of its own.
  [[nodiscard]] const ComplexPatch& spectrum() const { return spectrum_; }

  void forward() const;
  // This gives the patch times its points.
  void inverse() const;

 private:
  void along(int axis, bool is_inverse) const;
  void transpose(const ComplexPatch& from, const ComplexPatch& to) const;

  Launcher launcher_;
  FourierShape shape_;
  Buffer roots_;
  ComplexPatch patch_, spectrum_;
};

}  // namespace halation::detail::stencil
