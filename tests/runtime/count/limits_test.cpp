// Counts that take all of a CUDA block's shared memory.
#include "halation/count.hpp"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace halation::test {
namespace {

TEST_CASE("a large area and many bins share a block's memory", "[count][limits][huge]") {
  // Each area is about as large as one card's shared memory has bits, or larger.
  const auto [rows, columns] = GENERATE(table<int, int>({{300, 400}, {480, 640}, {1080, 1920}}));
  const int64_t size = std::max(rows * columns * 4, 1 << 20) + 5600;
  Random random(rows);
  std::vector<float> area(static_cast<size_t>(rows) * columns), values(size);
  std::vector<int32_t> x(size), y(size), attributes(size);
  for (float& cell : area) cell = static_cast<float>(random.between(0, 99));
  constexpr int distinct = 5000;
  std::vector<int64_t> right(8192);
  for (int64_t event = 0; event < size; ++event) {
    x[event] = static_cast<int32_t>(random.between(0, columns - 1));
    y[event] = static_cast<int32_t>(random.between(0, rows - 1));
    attributes[event] = static_cast<int32_t>(random.between(0, distinct - 1));
    values[event] = static_cast<float>(random.between(0, 99));
    right[attributes[event]] += values[event] > area[(y[event] * columns) + x[event]] ? 1 : 0;
  }
  const Events events{View(x), View(y), View(attributes), View(values)};
  const View cells(area.data(), {rows, columns});
  Execution settings = execution();
  settings.device = backend.device;

  for (const size_t length : {7168, 8191, 8192}) {
    std::vector<int64_t> bins(length);
    REQUIRE_NOTHROW(count(events, cells, Bins(bins), settings));
    if (!is_idle()) CHECK(std::equal(bins.begin(), bins.end(), right.begin()));
  }
  std::vector<int64_t> listed(right.size());
  for (const AttributeCount& entry : count(events, cells, settings))
    listed.at(entry.attribute) = entry.count;
  if (!is_idle()) CHECK((listed == right));
}

}  // namespace
}  // namespace halation::test
