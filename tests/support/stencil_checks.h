// What the stencil's tests share.
#pragma once

#include "halation/stencil.hpp"
#include "tests/reference/stencil.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace halation::test {

inline constexpr std::array borders{HALATION_BORDER_EDGE,      HALATION_BORDER_CONSTANT,
                                    HALATION_BORDER_SYMMETRIC, HALATION_BORDER_REFLECT101,
                                    HALATION_BORDER_WRAP,      HALATION_BORDER_INTERIOR};

// 5x5, with `arm` along both axes.
Tensor cross(const Numbers& arm);
Array on_host(const Tensor& weights);

// Any border, channel order, direction, anchor and margin, for a window of this shape.
StencilOptions random_options(Random& random, const Shape& window);
// u8 or f32 half of the time, and otherwise any other of up to 32 bits, or f64.
halation_type random_input_type(Random& random);

// Replaces one element in so many.
void sprinkle(Random& random, Tensor& image, int64_t chances, std::initializer_list<Number> values);

// Keeps the memory of footprints.
class Masks {
 public:
  Footprint add(const Tensor& mask);
  // It is not empty, and may lack its centre.
  Footprint random(Random& random, const Shape& shape);

 private:
  std::vector<std::vector<uint8_t>> bytes_;
};

// These run with exactly the workspace that the query asks for, and hold the result to the bound of
// docs/reference/api.md. `image` is what `input` holds.
void require_as_reference(const Tensor& image, const Array& input, const Tensor& weights,
                          const Array& output, const StencilOptions& options);
void require_as_reference(const Tensor& image, const Array& input, const Filter& filter,
                          const Array& output, const StencilOptions& options);

// The same, on dense arrays of one type.
template <class Window>
void require_as_reference(const Tensor& image, halation_type type, const Window& window,
                          const StencilOptions& options = {}) {
  require_as_reference(image, Array(image, type), window, Array(image.shape, type), options);
}

}  // namespace halation::test
