// Filters any part of an image by a problem's window. Where that has two steps, the first is
// computed for just what the second reads, so the border applies to each as to a call of its own.
#pragma once

#include "runtime/stencil/chain.h"

namespace halation::detail::stencil {

// The most channels that a tile has.
int64_t tile_channels(int64_t channels, const Halo& halo);

class TileFilter {
 public:
  // `image` is the input's shape, and `outputs` that of all that is computed.
  TileFilter(const Window& window, Types types, const Border& border, const Point& image,
             const Point& outputs, bool on_cuda);

  // For the launches' PassContext.
  [[nodiscard]] const std::vector<uint64_t>& tables() const { return planner_.tables; }
  // The step that the parts are cut for, and whether it is the only one.
  [[nodiscard]] const Chain& last() const { return chains_.back(); }
  [[nodiscard]] bool has_one_step() const { return chains_.size() == 1; }
  [[nodiscard]] double cost() const;

  void run(const PassContext& context, const View& image, const Box& part, const View& output,
           Scratch scratch) const;

 private:
  void run_step(size_t step, const PassContext& context, const View& image, const Box& part,
                const View& output, Scratch scratch) const;

  Planner planner_;
  std::vector<Chain> chains_;
  WindowOp first_op_;
  bool subtracts_;
};

}  // namespace halation::detail::stencil
