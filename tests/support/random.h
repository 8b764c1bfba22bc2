// Seeded inputs for property tests.
#pragma once

#include <array>
#include <random>

#include "tests/support/array.h"

namespace halation::test {

inline constexpr std::array all_types{HALATION_U8,  HALATION_I8,  HALATION_U16, HALATION_I16,
                                      HALATION_U32, HALATION_I32, HALATION_U64, HALATION_I64,
                                      HALATION_F32, HALATION_F64, HALATION_F16, HALATION_BF16};

class Random {
 public:
  explicit Random(int seed) : engine_(seed) {}

  // Both ends are included.
  int64_t between(int64_t lowest, int64_t highest);
  bool one_in(int64_t chances) { return between(1, chances) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }
  halation_type any_type() { return all_types[between(0, std::ssize(all_types) - 1)]; }

  // Integers take their whole range, and floats lie in [-100, 100].
  Tensor tensor(const Shape& shape, halation_type type);
  Tensor integers(const Shape& shape, int64_t lowest, int64_t highest);

  Layout dense_layout();
  // Dense half of the time. Otherwise axes may be swapped, padded, reversed or stepped through.
  Layout layout(const Shape& shape);

 private:
  std::mt19937_64 engine_;
};

}  // namespace halation::test
