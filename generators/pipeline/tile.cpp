#include "generators/pipeline/tile.h"

#include "generators/common/state.h"
#include "generators/pipeline/formulas.h"
#include "generators/pipeline/intrinsics.h"
#include "generators/pipeline/loops.h"
#include "generators/pipeline/numbers.h"

namespace halation::generators::pipeline {

using namespace Halide;
using compiler::none;

namespace {

class BufferBuilder {
 public:
  BufferBuilder(const Kernel& kernel, Tile& tile, int buffer)
      : kernel_(kernel), tile_(tile), buffer_(buffer) {}

  void build() {
    own_.formulas = own_.values = define_formulas(kernel_, tile_, buffer_);
    if (buffer_ == 0 || (kernel_.on_cuda() && kernel_.is_interior())) return;
    own_.values = Func("buffer" + std::to_string(buffer_));
    for (const compiler::Plane& plane : kernel_.fused().planes) {
      if (plane.buffer == buffer_) planes_.push_back(&plane);
    }
    if (!kernel_.on_cuda()) find_columns();
    if (kind_.loop != none) {
      define_loop();
    } else if (kernel_.on_cuda()) {
      own_.values(at(frame_.x)) = formulas_at(frame_.x);
    } else {
      define_rows();
    }
  }

 private:
  [[nodiscard]] std::vector<Expr> at(const Expr& column) const {
    std::vector<Expr> place = frame_.at(column, frame_.y);
    place.insert(place.end(), loops_.begin(), loops_.end());
    return place;
  }

  // In types that hold the margins too.
  [[nodiscard]] Tuple formulas_at(const Expr& column) const {
    Tuple all = state_of(own_.formulas(at(column)));
    for (size_t plane = 0; plane < all.size(); ++plane) {
      if (planes_[plane]->body->is_integer())
        all[plane] = cast(lanes_for(planes_[plane]->range(), 8), all[plane]);
    }
    return all;
  }

  void find_columns() {
    first_ = inside_ = static_cast<int>(kind_.halo.x.low);
    last_ = outside_ = frame_.width + static_cast<int>(kind_.halo.x.high);
    if (kind_.is_unbounded) return;
    inside_ = max(first_, -frame_.left);
    outside_ = min(last_, kernel_.extents.at(kernel_.step.domain.x) - frame_.left);
  }

  void define_loop() {
    const LoopStates states(kernel_.fused().formulas(buffer_), 8);
    own_.steps = RDom({loop_steps(kernel_, tile_, buffer_)}, "step");
    std::vector<Expr> step = at(frame_.x);
    step.emplace_back(own_.steps.x);
    own_.values(at(frame_.x)) = states.start();
    own_.values(at(frame_.x)) = states.next(state_of(own_.values(at(frame_.x))),
                                            state_of(own_.formulas(step)), own_.steps.x);
    if (!kernel_.on_cuda())
      own_.columns = {inside_ * channels_,
                      max((outside_ - inside_) * channels_, frame_.least_width)};
  }

  void define_rows() {
    std::vector<Expr> unset = formulas_at(0).as_vector();
    for (Expr& value : unset) value = undef(value.type());
    own_.values(at(frame_.x)) = Tuple(unset);

    // The runs lie at multiples of their length, but the first and the last move inwards.
    const int lanes = frame_.lanes[buffer_];
    const Expr begin = inside_ * channels_;
    const Expr end = max(outside_ * channels_, begin + lanes);
    own_.runs = RDom(0, lanes, begin / lanes, (end + lanes - 1) / lanes - begin / lanes, "run");
    const Expr start = own_.runs.y * lanes;
    const Expr column = (lanes > 1 ? clamp(start, begin, end - lanes) : start) + own_.runs.x;
    own_.values(at(column)) = formulas_at(column);
    const Expr origin = first_ * channels_ / lanes * lanes;
    own_.columns = {origin, last_ * channels_ - origin};
    // The general kernel's vectors may pass a narrow image, and must meet values of the right
    // range.
    if (kind_.margin || (!kernel_.is_interior() && !kind_.is_unbounded)) define_margins();
  }

  void define_margins() {
    const halation_border mode = kind_.margin.value_or(HALATION_BORDER_EDGE);
    const Expr before = inside_ - first_;
    const auto place = [&](const Expr& index) {
      return index + select(index < before, first_, outside_ - before);
    };
    const RDom margin(0, channels_, 0, before + last_ - outside_, "margin");
    own_.margins = margin;
    const Expr target =
        unsafe_promise_clamped(place(margin.y), first_, last_ - 1) * channels_ + margin.x;
    Tuple values = formulas_at(0);
    if (mode == HALATION_BORDER_CONSTANT) {
      for (size_t plane = 0; plane < values.size(); ++plane)
        values[plane] =
            cast(values[plane].type(), uniform_value(kernel_, tile_, planes_[plane]->fill));
    } else if (mode == HALATION_BORDER_EDGE) {
      const Expr source = select(margin.y < before, inside_, outside_ - 1);
      values = state_of(own_.values(at(source * channels_ + margin.x)));
    } else {
      // These are worked out once, and not in every row.
      const Expr extent = kernel_.extents.at(kernel_.step.domain.x);
      own_.sources = Func("sources");
      own_.sources(frame_.x) =
          border_index(frame_.left + place(frame_.x), extent, mode) - frame_.left;
      const Expr source = own_.sources(margin.y);
      values =
          mode == HALATION_BORDER_WRAP
              ? formulas_at(unsafe_promise_clamped(source, -frame_.left, extent - frame_.left - 1) *
                                channels_ +
                            margin.x)
              : state_of(
                    own_.values(at(clamp(source, inside_, outside_ - 1) * channels_ + margin.x)));
    }
    own_.values(at(target)) = values;
  }

  const Kernel& kernel_;
  Tile& tile_;
  int buffer_;
  const Frame& frame_ = tile_.frame;
  TileFuncs& own_ = tile_.buffers[buffer_];
  const compiler::TileBuffer& kind_ = kernel_.fused().buffers[buffer_];
  std::vector<Var> loops_ = std::vector<Var>(kind_.variables.size());
  std::vector<const compiler::Plane*> planes_;
  int channels_ = kernel_.flat_channels();
  // In pixels from the tile's corner. It covers first to last, and the image inside to outside.
  Expr first_, inside_, outside_, last_;
};

}  // namespace

std::vector<Expr> Frame::at(const Expr& column, const Expr& row) const {
  std::vector<Expr> place{column, row};
  place.insert(place.end(), tile.begin(), tile.end());
  return place;
}

Tile define_tile(const Kernel& kernel, const Frame& frame) {
  Tile tile{frame, std::vector<TileFuncs>(kernel.fused().buffers.size())};
  for (auto buffer = static_cast<int>(tile.buffers.size()); buffer-- > 0;)
    BufferBuilder(kernel, tile, buffer).build();
  return tile;
}

std::map<int, Expr> outer_indices(const Kernel& kernel, const Expr& z) {
  std::map<int, Expr> indices;
  const std::vector<int>& outer = kernel.step.domain.outer;
  Expr rest = z;
  for (auto axis = outer.rbegin(); axis != outer.rend(); ++axis) {
    const Expr extent = max(kernel.extents.at(*axis), 1);
    indices[*axis] = *axis == outer.front() ? rest : rest % extent;
    rest /= extent;
  }
  return indices;
}

}  // namespace halation::generators::pipeline
