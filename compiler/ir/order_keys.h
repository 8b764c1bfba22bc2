// Floats as the integers of Op::order_key, by which ranks and the extremes of bins are found.
#pragma once

#include <bit>
#include <cmath>

#include "compiler/ir/graph.h"

namespace halation::compiler {

// Either way between a float's bits and its key.
template <class Int>
Int flipped_if_negative(Int bits) {
  return bits < 0 ? bits ^ std::numeric_limits<Int>::max() : bits;
}

inline Wide order_key_of(double value, Kind kind) {
  return kind == Kind::f64 ? flipped_if_negative(std::bit_cast<int64_t>(value))
                           : flipped_if_negative(std::bit_cast<int32_t>(static_cast<float>(value)));
}

inline double number_with_key(Wide key, Kind kind) {
  return kind == Kind::f64 ? std::bit_cast<double>(flipped_if_negative(static_cast<int64_t>(key)))
                           : std::bit_cast<float>(flipped_if_negative(static_cast<int32_t>(key)));
}

// From one infinity to the other. The keys next to it are those of NaN.
inline Range keys_of_numbers(Kind kind) {
  return {order_key_of(-HUGE_VAL, kind), order_key_of(HUGE_VAL, kind)};
}

inline Value from_key(Graph& graph, Value key, Kind kind) {
  return graph.make({.op = Op::from_key, .operands = {key}, .kind = kind});
}

}  // namespace halation::compiler
