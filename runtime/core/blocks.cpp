#include "runtime/core/blocks.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/platform/thread_pool.h"

namespace halation::detail {
namespace {

// The axis to cut, or -1 where the block is small enough.
int axis_to_cut(const Block& block, int64_t max_size) {
  if (block.size() > max_size) {
    for (int axis = 2; axis >= 0; --axis) {
      if (block.axes[axis].extent > 1) return axis;
    }
  }
  for (size_t operand = 0; operand < block.offsets.size(); ++operand) {
    std::array<int64_t, 3> spans{};
    std::ranges::transform(block.axes, spans.begin(), [&](const Axis& axis) {
      return axis.extent > 1 ? axis.extent * std::abs(axis.strides[operand]) : 0;
    });
    if (spans[0] + spans[1] + spans[2] > block_limit) {
      return static_cast<int>(std::ranges::max_element(spans) - spans.begin());
    }
  }
  return -1;
}

void advance(Block& block, const Axis& axis, int64_t steps) {
  for (size_t operand = 0; operand < block.offsets.size(); ++operand) {
    block.offsets[operand] += steps * axis.strides[operand];
  }
}

void visit_chunks(Block block, int64_t max_size, const std::function<void(const Block&)>& visit) {
  const int cut = axis_to_cut(block, max_size);
  if (cut < 0) {
    visit(block);
    return;
  }
  const Axis whole = block.axes[cut];
  // A round half keeps the second chunk as aligned as the first.
  const int64_t half = whole.extent > 256 ? round_up(whole.extent / 2, 64) : whole.extent / 2;
  block.axes[cut].extent = half;
  visit_chunks(block, max_size, visit);
  advance(block, whole, half);
  block.axes[cut].extent = whole.extent - half;
  visit_chunks(block, max_size, visit);
}

void visit_outer(Block block, std::span<const Axis> outer, int64_t max_size,
                 const std::function<void(const Block&)>& visit) {
  if (outer.empty()) {
    visit_chunks(block, max_size, visit);
    return;
  }
  for (int64_t index = 0; index < outer.back().extent; ++index) {
    visit_outer(block, outer.first(outer.size() - 1), max_size, visit);
    advance(block, outer.back(), 1);
  }
}

}  // namespace

std::vector<Axis> axes_of(std::span<const View> operands) {
  std::vector<Axis> axes(operands[0].rank);
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    axes[axis].extent = operands[0].shape[axis];
    for (size_t operand = 0; operand < operands.size(); ++operand) {
      axes[axis].strides[operand] = operands[operand].strides[axis];
    }
  }
  return axes;
}

std::vector<Axis> joined(const std::vector<Axis>& axes) {
  std::vector<Axis> result;
  for (const Axis& axis : axes) {
    if (axis.extent == 1) continue;
    const auto continues = [&](int64_t inner, int64_t outer) {
      return inner * result.back().extent == outer;
    };
    if (!result.empty() && std::ranges::equal(result.back().strides, axis.strides, continues)) {
      result.back().extent *= axis.extent;
    } else {
      result.push_back(axis);
    }
  }
  return result;
}

std::vector<Axis> merged(std::vector<Axis> axes) {
  std::ranges::sort(axes, {}, [](const Axis& axis) { return std::abs(axis.strides[0]); });
  return joined(axes);
}

void for_each_block(const std::vector<Axis>& axes, int rank, int64_t max_size,
                    const std::function<void(const Block&)>& visit) {
  if (std::ranges::any_of(axes, [](const Axis& axis) { return axis.extent == 0; })) return;
  const size_t inner = std::min<size_t>(rank, axes.size());
  Block block;
  std::copy_n(axes.begin(), inner, block.axes.begin());
  visit_outer(block, std::span(axes).subspan(inner), max_size, visit);
}

void for_each_block_in_parallel(const std::vector<Axis>& axes, int64_t max_size, int threads,
                                const std::function<void(const Block&, int)>& visit) {
  if (threads == 1) {
    for_each_block(axes, 3, max_size, [&](const Block& block) { visit(block, 0); });
    return;
  }
  std::vector<Block> blocks;
  for_each_block(axes, 3, max_size, [&](const Block& block) { blocks.push_back(block); });
  parallel_for(std::ssize(blocks), threads,
               [&](int64_t index, int worker) { visit(blocks[index], worker); });
}

View view_of(const Block& block, int operand, const View& whole) {
  View part = whole;
  part.data = element_at(whole, block.offsets[operand]);
  part.rank = 3;
  for (int axis = 0; axis < 3; ++axis) {
    part.shape[2 - axis] = block.axes[axis].extent;
    part.strides[2 - axis] = block.axes[axis].strides[operand];
  }
  return part;
}

}  // namespace halation::detail
