// Runs a plan on a part of an image. Each axis is padded only when the first stage that filters
// along it comes, and not at all where that stage continues the image by itself. So a wide window's
// scratch and work grow with its halo along one axis at a time.
#pragma once

#include "runtime/stencil/source.h"
#include "runtime/stencil/stage.h"

namespace halation::detail::stencil {

// What all the parts of a pass share.
struct PassContext {
  const Launcher& launcher;
  const View& tables;
  // Whether it takes the most scratch that a part of this shape could, wherever that lies.
  bool at_worst = false;
};

class Chain {
 public:
  // `image` is the input's shape, and a part has at least so many channels. With `wraps_row`, the
  // parts are one row high, and each is wrapped into as many as the stages take.
  Chain(Plan plan, const Border& border, const Point& image, int64_t channels, bool wraps_row);

  [[nodiscard]] const Plan& stages() const { return plan_; }
  [[nodiscard]] Types types() const {
    return {plan_.front().types.input, plan_.back().types.output};
  }
  // The fewest outputs that it computes.
  [[nodiscard]] const Point& least() const { return least_; }
  // How near an edge of the image a part is padded before its first stage.
  // `parts` is how many there are along each axis.
  [[nodiscard]] Halo padded_halo(const Point& parts) const;

  [[nodiscard]] Excerpt excerpt(const PassContext& context, const Box& part) const;
  // From the excerpt's image, which is the last that `scratch` gave, if any. The output may have
  // any type and strides.
  void run(const PassContext& context, const Excerpt& excerpt, View source, const View& output,
           Scratch& scratch) const;

 private:
  [[nodiscard]] Box enlarged(Box part) const;
  [[nodiscard]] bool continues(const Stage& stage, int axis, const Point& shape,
                               int64_t overshoot) const;
  void launch(const Stage& stage, Launch launch) const;

  Plan plan_;
  Border border_;
  Point image_;
  Halo halo_;
  Point least_{1, 1, 1, 1};
  int64_t wrapped_rows_ = 1;
};

}  // namespace halation::detail::stencil
