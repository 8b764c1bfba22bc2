// Finds which events of a chunk are selected, and writes the caller's mask where there is one.
#pragma once

#include "runtime/count/event_test.h"

namespace halation::detail::count {

class Marker {
 public:
  explicit Marker(const Pass& pass);

  // A byte for each event, 1 or 0, then zeros up to the padding. It is aligned for u64, and holds
  // until the worker's next chunk.
  [[nodiscard]] Buffer mark(const Chunk& chunk) const;

  // Absent where no area is looked up.
  [[nodiscard]] const std::optional<EventTest>& event_test() const { return event_test_; }

 private:
  // Against the level, or a threshold each.
  struct ValueTest {
    Column values;
    std::optional<Column> thresholds;
    TypedLevel level;

    void mark(const Chunk& chunk, const Buffer& mask) const;
  };

  const Pass* pass_;
  View masks_;
  std::optional<EventTest> event_test_;
  std::optional<ValueTest> value_test_;
};

}  // namespace halation::detail::count
