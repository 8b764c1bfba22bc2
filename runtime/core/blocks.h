// Turns any views of one shape into blocks that a kernel takes: few axes, and 32-bit offsets.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "runtime/core/view.h"

namespace halation::detail {

// What a block may span. Half of what Halide allows, which leaves room for a kernel's own axis.
inline constexpr int64_t block_limit = int64_t{1} << 30;
inline constexpr int64_t inner_axis_limit = block_limit / 2;

// One number for each of the views that are walked together.
using PerOperand = std::array<int64_t, 4>;

struct Axis {
  int64_t extent = 1;
  PerOperand strides{};
};

struct Block {
  PerOperand offsets{};
  std::array<Axis, 3> axes;

  [[nodiscard]] int64_t size() const { return axes[0].extent * axes[1].extent * axes[2].extent; }
};

std::vector<Axis> axes_of(std::span<const View> operands);

// Drops axes of extent 1, and joins neighbours that every operand steps through evenly. The
// innermost axis comes first.
std::vector<Axis> joined(const std::vector<Axis>& axes);

// The same, after sorting them by the first operand's stride, smallest first.
std::vector<Axis> merged(std::vector<Axis> axes);

// Covers the index space with blocks of the first `rank` axes, of at most `max_size` indices each.
void for_each_block(const std::vector<Axis>& axes, int rank, int64_t max_size,
                    const std::function<void(const Block&)>& visit);

// The same with blocks of three axes, shared out among threads. `visit` also gets the worker of
// parallel_for().
void for_each_block_in_parallel(const std::vector<Axis>& axes, int64_t max_size, int threads,
                                const std::function<void(const Block&, int)>& visit);

// An operand's part of a block, as a view of three axes with the block's first one last.
View view_of(const Block& block, int operand, const View& whole);

}  // namespace halation::detail
