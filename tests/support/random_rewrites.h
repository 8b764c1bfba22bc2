// Seeded pipelines that hold what one of the planner's rewrites looks for.
#pragma once

#include "tests/support/random_program.h"

namespace halation::test {

struct Bait {
  RandomProgram program;
  std::string note;  // a part of what `explain` says of the rewrite, where it must be made
};

int bait_kinds();

// Its axes are among z, y, x and c, and j and i of weights.
Bait random_bait(Random& random, int kind);

}  // namespace halation::test
