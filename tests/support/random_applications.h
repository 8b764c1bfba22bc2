// Seeded programs, each around one construct for whole applications.
#pragma once

#include "halation/source.hpp"
#include "tests/support/random.h"

namespace halation::test {

enum class Construct {
  functions,
  maths,
  bits,
  statistics,
  ranks,
  windows,
  calls,
  repeats,
  scans,
  coupled_scans,
  lists,
  bins,
  labels,
  iterations
};
inline constexpr int construct_count = static_cast<int>(Construct::iterations) + 1;

// Its axes are among z, y, x and c.
struct Application {
  std::string source;
  std::vector<compiler::Source> used = {};
  std::string written_out = {};  // the same with no loop, which the interpreter does not take
};

Application random_application(Random& random, Construct construct);

}  // namespace halation::test
