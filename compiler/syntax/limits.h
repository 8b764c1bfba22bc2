// What a source may hold. docs/reference/language.md states these.
#pragma once

#include <cstddef>
#include <cstdint>

#include "contract/pipeline.h"
#include "halation/source.hpp"

namespace halation::compiler::limits {

inline constexpr size_t source_bytes = max_source_bytes;
inline constexpr size_t name_bytes = 64;
inline constexpr int nesting = 64;
inline constexpr int chain = 512;  // operations from a formula's top to any of its leaves
inline constexpr size_t stages = 200;
inline constexpr size_t inputs = 32, params = 64, named_axes = 32;
inline constexpr size_t rank = 6;
inline constexpr int64_t window = 1 << 16;     // the points of ranges that are inside one another
inline constexpr int64_t sorted_window = 121;  // more points than these are ranked by counting
inline constexpr size_t used_files = 128;
inline constexpr int64_t repeats = 1000;
// The parts of formulas, counted again for each call and each repeat.
inline constexpr int64_t expanded_parts = 1 << 21;
inline constexpr size_t integer_bits = 368;
inline constexpr int64_t bins = 1 << 24;
// Of one stage or one kernel, once small windows are written out.
inline constexpr int64_t stage_operations = 10'000, kernel_operations = 40'000;
inline constexpr size_t graph_nodes = 1 << 19;

inline constexpr int64_t elements = contract::pipeline::max_elements;

}  // namespace halation::compiler::limits
