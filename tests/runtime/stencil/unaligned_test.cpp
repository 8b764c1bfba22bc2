// Small windows on a GPU, over rows that do not start at multiples of 16 bytes. These images are
// too large for the reference, so the CPU stands in for it. Every result is a whole number.
#include <algorithm>

#include "schedules/tuning/stencil.h"
#include "tests/support/stencil_checks.h"

namespace halation::test {
namespace {

struct Rows {
  int64_t width, channels;
  int64_t gap = 0, skew = 0;  // elements after each row, and before the first

  [[nodiscard]] int64_t pitch() const { return (width * channels) + gap; }
  // Of each of two images.
  [[nodiscard]] int64_t height() const {
    return (tuning::stencil::cuda::min_cored_elements / width / channels / 2) + 9;
  }
  [[nodiscard]] size_t bytes(halation_type type) const {
    return (skew + (2 * height() * pitch())) * halation_type_size(type);
  }
  [[nodiscard]] View in(std::byte* memory, halation_type type, halation_device device) const {
    View view(memory + (skew * halation_type_size(type)), type, {2, height(), width, channels},
              device);
    view.strides[1] = pitch();
    view.strides[0] = pitch() * height();
    return view;
  }
};

// The gaps must stay as they are too.
void require_as_cpu(const Rows& rows, halation_type from, halation_type to, const Filter& filter,
                    const StencilOptions& options) {
  CAPTURE(rows.width, rows.channels, rows.gap, rows.skew, from, to, filter.kind, filter.parameter);
  Random random(static_cast<int>(rows.width));
  Numbers period = random.integers({100003}, 0, from == HALATION_U8 ? 255 : 60000).values;
  std::vector<double> values(period.begin(), period.end());
  std::vector<std::byte> input(rows.bytes(from));
  copy(View(values), View(input.data(), from, {std::ssize(values)}));
  const size_t repeat = values.size() * halation_type_size(from);
  for (size_t at = repeat; at < input.size(); ++at) input[at] = input[at - repeat];

  std::vector expected(rows.bytes(to), std::byte{0xa5});
  std::vector found = expected;
  GuardedMemory source(input.size(), HALATION_CUDA, Edge::start);
  GuardedMemory target(found.size(), HALATION_CUDA, Edge::start);
  source.write(input);
  target.write(found);
  stencil(rows.in(input.data(), from, HALATION_CPU), filter,
          rows.in(expected.data(), to, HALATION_CPU), options);
  stencil(rows.in(source.data(), from, HALATION_CUDA), filter,
          rows.in(target.data(), to, HALATION_CUDA), options);
  target.read(found);
  REQUIRE(std::ranges::mismatch(found, expected).in1 - found.begin() == std::ssize(found));
}

StencilOptions random_borders(Random& random) {
  StencilOptions options(HALATION_BORDER_EDGE, 77);
  return options.set_borders({borders[random.between(0, 4)], borders[random.between(0, 4)]});
}

TEST_CASE("rows of bytes that start anywhere in a word", "[stencil][gpu]") {
  const Rows rows = GENERATE(Rows{1531, 1, 0, 3}, Rows{701, 3}, Rows{333, 4, 1, 2});
  Random random(static_cast<int>(rows.width));
  for (const Filter& filter : {box(3), binomial(5), sharpen(), erode(3), dilate(5), median(3)}) {
    require_as_cpu(rows, HALATION_U8, HALATION_U8, filter, random_borders(random));
  }
  require_as_cpu(rows, HALATION_U8, HALATION_I16, sobel_x(), random_borders(random));
  StencilOptions options = random_borders(random);
  options.divisor = 1.5;
  require_as_cpu(rows, HALATION_U8, HALATION_U8, binomial(5), options);
}

TEST_CASE("rows of 16 bits that start anywhere in a word", "[stencil][gpu]") {
  Random random(16);
  for (const Filter& filter : {box(3), binomial(5), erode(3), dilate(5), median(3)}) {
    require_as_cpu({1021, 1, 0, 1}, HALATION_U16, HALATION_U16, filter, random_borders(random));
  }
}

TEST_CASE("aligned rows, of an odd width or within a frame", "[stencil][gpu]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_U16, HALATION_F32);
  Random random(type);
  for (const Filter& filter : {laplace(), dilate(5)}) {
    require_as_cpu({1021, 1, 3, 5}, type, type, filter, random_borders(random));
    require_as_cpu({681, 3, 5}, type, type, filter, random_borders(random));
    require_as_cpu({1024, 1}, type, type, filter, {HALATION_BORDER_INTERIOR, 77});
  }
}

}  // namespace
}  // namespace halation::test
