// Seeded pipelines, as text.
#pragma once

#include <string>

#include "tests/support/random.h"

namespace halation::test {

struct RandomProgram {
  std::string source, schedule;
  bool has_channels = false;
};

// Its axes are among z, y, x and c. It may pass a limit, or need every digit of a product.
RandomProgram random_program(Random& random);

}  // namespace halation::test
