// Threshold-count beside its reference, on seeded types, layouts, sizes and comparisons.
#include <cmath>

#include "tests/support/count_checks.h"

namespace halation::test {
namespace {

halation_comparison any_comparison(Random& random) {
  return random.pick(
      {HALATION_GT, HALATION_GE, HALATION_LT, HALATION_LE, HALATION_EQ, HALATION_NE});
}

Tensor stored_as(Tensor tensor, halation_type type) {
  for (Number& value : tensor.values) value = reference::stored(value, type);
  return tensor;
}

// Few distinct values, so that equality happens, with each type's awkward values among them.
Tensor random_levels(Random& random, const Shape& shape, halation_type type) {
  Tensor levels = random.integers(shape, -2, 6);
  for (Number& level : levels.values) {
    if (random.one_in(8)) {
      level = random.pick<Number>({nan, infinity, -infinity, -0.0, 0.1, 1e-40, 0x1p24, 0x1p24 + 1});
    }
  }
  return stored_as(levels, type);
}

halation_type random_level_type(Random& random) {
  return random.pick({HALATION_U8, HALATION_U8, HALATION_U16, HALATION_I16, HALATION_U32,
                      HALATION_I32, HALATION_F16, HALATION_F32, HALATION_F64});
}

halation_type random_integer_type(Random& random) {
  return all_types[random.between(0, 7)];
}

Array placed(Random& random, const Tensor& tensor, halation_type type) {
  return {tensor, type, random.layout(tensor.shape)};
}

void require_results(const CountCase& given, Random& random) {
  require_counts(given, random);
  require_selection(given, random);
}

TEST_CASE("random events agree with the reference", "[count]") {
  const int seed = GENERATE(range(0, 200));
  CAPTURE(seed);
  Random random(seed);
  const Shape size{random.between(0, random.pick({3, 600, 600, seed < 20 ? 200'000 : 20'000}))};
  const bool narrow = random.one_in(3);
  const halation_type value_type = narrow ? HALATION_F32 : random_level_type(random);
  const halation_type area_type = narrow ? HALATION_F32 : random_level_type(random);
  const Tensor area =
      random_levels(random, {random.between(0, 9), random.between(1, 9)}, area_type);
  const halation_comparison comparison = any_comparison(random);
  CAPTURE(size, value_type, area_type, comparison);

  std::vector<Tensor> numbers;
  std::vector<Array> columns;
  for (const int64_t highest : {9, 9, random.pick({3, 300, 30'000})}) {
    const halation_type type = narrow ? HALATION_I32 : random_integer_type(random);
    numbers.push_back(stored_as(random.integers(size, random.pick({0, -2}), highest), type));
    columns.push_back(narrow ? Array(numbers.back(), type) : placed(random, numbers.back(), type));
  }
  const Tensor value = random_levels(random, size, value_type);
  const Array value_array = placed(random, value, value_type);
  const Events events{columns[0], columns[1], columns[2], value_array};
  const Array area_array = placed(random, area, area_type);
  require_results({events,
                   {area_array, comparison},
                   numbers[2].values,
                   value.values,
                   reference::look_up(area, numbers[0].values, numbers[1].values)},
                  random);
  require_results({events, {2.0, comparison}, numbers[2].values, value.values, Numbers(size[0], 2)},
                  random);
}

// On CUDA, a sketch of the area decides some of these. Of the largest area it covers only a part.
TEST_CASE("many narrow events for each cell agree with the reference", "[count]") {
  const int seed = GENERATE(range(0, on_gpu() ? 20 : 3));
  CAPTURE(seed);
  Random random(seed);
  const int64_t side = seed < 17 ? random.between(1, 250) : std::array{700, 1024, 1400}[seed - 17];
  const Shape size{std::max<int64_t>(1 << 18, 4 * side * side) + random.between(0, 9000)};
  const auto levels = [&](const Shape& shape) {
    return seed % 2 == 0 ? random_levels(random, shape, HALATION_F32)
                         : random.tensor(shape, HALATION_F32);
  };
  const Tensor area = levels({side, side});
  const Tensor x = random.integers(size, -1, side);
  const Tensor y = random.integers(size, -1, side);
  const Tensor attribute = random.integers(size, -2, 300);
  const Tensor value = levels(size);
  const std::array arrays{Array(x, HALATION_I32), Array(y, HALATION_I32),
                          Array(attribute, HALATION_I32), Array(value, HALATION_F32),
                          Array(area, HALATION_F32)};
  require_results({Events{arrays[0], arrays[1], arrays[2], arrays[3]},
                   {arrays[4], static_cast<halation_comparison>(seed % 6)},
                   attribute.values,
                   value.values,
                   reference::look_up(area, x.values, y.values)},
                  random);
}

TEST_CASE("random images agree with the reference", "[count]") {
  const int seed = GENERATE(range(0, 250));
  CAPTURE(seed);
  Random random(seed);
  Shape shape{random.between(1, random.pick({3, 40, 200})), random.between(1, 400)};
  if (random.one_in(5)) shape = {random.between(0, 3), random.between(1, 30), shape[1]};
  if (seed < 4) shape = {2, 3, 140'000};
  if (seed == 4) shape = {};
  const halation_type type = random_level_type(random);
  const Tensor image = random_levels(random, shape, type);
  const Array image_array = placed(random, image, type);
  const halation_comparison comparison = any_comparison(random);
  CAPTURE(shape, type, comparison);

  const bool labelled = random.one_in(3);
  const halation_type label_type = random_integer_type(random);
  const Tensor labels =
      stored_as(random.integers(shape, labelled ? -3 : 0, labelled ? random.pick({20, 60'000}) : 0),
                label_type);
  const Array label_array = placed(random, labels, label_type);
  const Pixels pixels(image_array, labelled ? std::optional<View>(label_array) : std::nullopt);
  if (random.one_in(3)) {
    const halation_type area_type = random.one_in(2) ? type : random_level_type(random);
    const Tensor area = random_levels(random, shape, area_type);
    const Array area_array = placed(random, area, area_type);
    require_results({pixels, {area_array, comparison}, labels.values, image.values, area.values},
                    random);
  } else {
    const double level =
        random.pick({0.0, 2.0, 0.1, 2.5, -1.0, 1e-40, 1e300, 0x1p24 + 1, std::nan("")});
    CAPTURE(level);
    require_results({pixels,
                     {level, comparison},
                     labels.values,
                     image.values,
                     Numbers(image.values.size(), level)},
                    random);
  }
}

TEST_CASE("bytes are counted at every alignment and level", "[count]") {
  const int seed = GENERATE(range(0, 120));
  CAPTURE(seed);
  Random random(seed);
  const int64_t pitch = random.pick({96, 1040, 9001});
  const Tensor whole = random.tensor({random.pick({1, 1, 70}), pitch}, HALATION_U8);
  const int64_t left = random.between(0, 17);
  const int64_t width = pitch - left - random.between(0, 15);
  Numbers values;
  for (int64_t index = 0; const Number value : whole.values) {
    if (const int64_t x = (index++ % pitch) - left; x >= 0 && x < width) values.push_back(value);
  }
  const double level = random.pick({-0.5, 0.0, 1.0, 127.0, 128.0, 200.5, 254.0, 255.0, 256.0});
  const Array array(whole, HALATION_U8);
  require_counts({Pixels(array.slice(1, left, width)),
                  {level, any_comparison(random)},
                  Numbers(values.size()),
                  values,
                  Numbers(values.size(), level)},
                 random);
}

}  // namespace
}  // namespace halation::test
