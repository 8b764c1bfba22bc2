// Many steps of a filter, on images that are large enough for several in one pass.
#include <numeric>

#include "halation/stencil.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace halation::test {
namespace {

// It has no zero on its axes, but perhaps in the middle.
Tensor window_of(Random& random, int64_t side, size_t axes, bool is_cross) {
  Tensor window = random.integers(Shape(axes, side), 1, 9);
  const auto count = std::ssize(window.values);
  for (int64_t index = 0; index < count; ++index) {
    int off_centre = 0;
    for (int64_t rest = index, axis = 0; axis < static_cast<int64_t>(axes); ++axis, rest /= side)
      off_centre += rest % side != side / 2 ? 1 : 0;
    if (off_centre > 1 && (is_cross || random.one_in(3))) window.values[index] = 0;
  }
  if (axes == 2 && random.one_in(3)) window.values[count / 2] = 0;
  return window;
}

TEST_CASE("Steps of a filter in one pass change no bit", "[stencil][steps]") {
  const int seed = GENERATE(range(0, on_gpu() ? 96 : 4));
  Random random(seed);
  const int form = seed / 4 % 4;
  const size_t axes = form == 3 ? 3 : 2;
  const halation_type type = seed % 2 == 0 || form >= 2 ? HALATION_F32 : HALATION_F64;
  Shape shape{1100, 257};
  if (on_gpu()) {
    const int64_t columns = (4 * random.between(5, axes == 3 ? 25 : 120)) + (seed / 2 % 2);
    shape = {random.between(20, axes == 3 ? 80 : 400), columns};
    if (axes == 3) shape.insert(shape.begin(), random.between(12, 60));
    if (random.one_in(4)) shape.push_back(3);
  }
  const Tensor window = window_of(random, form == 2 ? 5 : 3, axes, form != 1);
  const Array weights(window, HALATION_F64, {.device = HALATION_CPU});
  halation_stencil_options options = halation_stencil_defaults();
  options.border_count = static_cast<int32_t>(axes);
  for (size_t axis = 0; axis < axes; ++axis)
    options.borders[axis] = static_cast<int32_t>(random.between(0, HALATION_BORDER_WRAP));
  if (seed == 0) options.borders[0] = HALATION_BORDER_WRAP;
  options.fill = 3;
  options.divisor = static_cast<double>(std::reduce(window.values.begin(), window.values.end()));
  const int64_t steps = random.between(on_gpu() ? 3 : 14, 30);
  CAPTURE(seed, shape, steps, options.borders[0], options.borders[1], options.borders[2]);

  const Execution settings = execution();
  const Array start(random.integers(shape, -99, 99), random.one_in(4) ? HALATION_I16 : type,
                    {.edge = Edge::start});
  const auto field = [&] { return Array(shape, type, {.edge = Edge::start}); };
  const std::array fields{field(), field(), field()};
  for (int64_t step = 0; step < steps; ++step) {
    check(halation_stencil(step == 0 ? &start : &fields[step % 2], &weights,
                           &fields[1 - (step % 2)], &options, &settings));
  }
  options.steps = steps;
  check(halation_stencil(&start, &weights, &fields[2], &options, &settings));
  REQUIRE((fields[2].read() == fields[steps % 2].read()));
}

}  // namespace
}  // namespace halation::test
