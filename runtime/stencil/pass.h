// One application of a stencil to a stack of images, and the ways to run it.
#pragma once

#include <functional>
#include <optional>

#include "runtime/core/call.h"
#include "runtime/stencil/cover.h"
#include "runtime/stencil/tiling.h"

namespace halation::detail::stencil {

struct TilePlan {
  TileFilter filter;
  Tiling tiling;
  size_t scratch_bytes = 0;  // of a thread
};

// How a problem runs on one device, on images of one shape and strides. It is made on first use.
struct Plans {
  bool on_cuda = false;
  std::array<Point, 4> shapes_and_strides{};
  std::optional<TilePlan> tiles = std::nullopt;
};

// A checked call, from one type to another. Its points are 0 along all but the image's axes.
struct Problem {
  Window window;
  Types types;
  Border border;
  Point origin;  // of the output, in the input
  Halo frame;    // outputs this near the input's edges get the fill value
  std::optional<Cover> cover = std::nullopt;
  Plans plans{};

  // The outputs that are computed, in the input's coordinates.
  [[nodiscard]] Box kept(const Images& images) const {
    return intersection(box_of(images.output, origin), box_of(images.input).shrunk(frame));
  }
};

// It has its scratch and constants already, so that a time step only launches kernels.
using ReadyPass = std::function<void()>;

class TiledPass {
 public:
  TiledPass(Call& call, const Problem& problem, const TilePlan& tiles, const Images& images);

  void operator()() const;
  // `worker` is below threads().
  void run(int64_t image, int64_t tile, int worker) const;

  [[nodiscard]] const Tiling& tiling() const { return tiles_->tiling; }
  [[nodiscard]] const Images& images() const { return images_; }
  [[nodiscard]] int threads() const { return threads_; }

 private:
  Point origin_;
  const TilePlan* tiles_;
  Images images_;
  Launcher launcher_;
  int threads_;
  View scratch_, tables_;
};

// One step or more. `later` has the problems of those after the first, which write the output and a
// copy of it in turn.
void run_steps(Call& call, const View& input, const View& output, const ImageLayout& layout,
               int64_t steps, Problem& first, std::span<Problem> later);

void fill_outputs(Call& call, const Problem& problem, const Images& images,
                  std::span<const Box> parts, double value);

// A problem that has a cover. The frame is filled at once.
ReadyPass cover_pass(Call& call, const Problem& problem, const Cover& cover, const Images& images);

// Any other, on either device. The frame is filled at once, since no pass changes it.
ReadyPass tiled_pass(Call& call, Problem& problem, const Images& images);

// A faster way for a volume's seven-point star. It is empty for any other problem.
ReadyPass star_pass(const Call& call, const Problem& problem, const Images& images);
std::optional<DeepSteps> deep_star(const Problem& problem, const Images& images);

}  // namespace halation::detail::stencil
