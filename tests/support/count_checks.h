// What the tests of threshold-count assert.
#pragma once

#include <variant>

#include "halation/count.hpp"
#include "tests/reference/count.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace halation::test {

using reference::Counts;

// Fails the test unless the attributes ascend.
Counts as_map(const std::vector<AttributeCount>& list, bool is_unsigned = false);

Array column(const Numbers& values, halation_type type, int repeats = 1);

// A call's input, and each event's numbers in order.
struct CountCase {
  std::variant<Events, Pixels> source;
  Threshold threshold;
  Numbers attributes, values, thresholds;
};

// The list, and stated bins with the rest outside them.
void require_counts(const CountCase& given, Random& random);

// The mask, the indices and the selected columns, with room to spare or too little.
void require_selection(const CountCase& given, Random& random);

}  // namespace halation::test
