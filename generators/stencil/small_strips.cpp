#include "generators/stencil/small_strips.h"

#include "contract/types.h"
#include "generators/common/borders.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

// The slots of `held` count from the strip's first.
class StripWriter {
 public:
  StripWriter(const ImageParam& input, const ImageParam& words, StripFormula formula,
              const Placement& placement)
      : input_(input), words_(words), formula_(std::move(formula)), placement_(placement) {}

  SmallStrips write() {
    const int slots = formula_.slots();
    s_.output(s_.x, s_.y, s_.z) = undef(shape_.in_words ? UInt(32) : formula_.result());
    width_ = extent_of(s_.output, 0);
    height_ = extent_of(s_.output, 1);
    load();

    const Expr strips = groups_in(width_, slots);
    const Expr bands = groups_in(height_, shape_.rows);
    RDom& out = s_.over_output = RDom(Region{{0, slots},
                                             {0, shape_.across},
                                             {0, shape_.down},
                                             {0, groups_in(strips, shape_.across)},
                                             {0, groups_in(bands, shape_.down)}},
                                      "output");
    const Expr strip = out[3] * shape_.across + out[1];
    const Expr band = out[4] * shape_.down + out[2];
    out.where(strip < strips && band < bands);
    const std::vector<Values> rows = formula_.results(
        [&](int slot, int row) -> Expr { return s_.held(slot, row, strip, band, s_.z); }, 0);
    Values ys, stored;
    for (int row = 0; row < shape_.rows; ++row) {
      ys.push_back(below(first_row(band) + row, height_));
      stored.push_back(mux(out[0], rows[row]));
    }
    const Expr first = shape_.in_words ? strip * slots : first_column(strip);
    s_.output(below(first + out[0], width_), scatter(ys), s_.z) = gather(stored);
    return s_;
  }

 private:
  // The last strips move inwards, and so do those of threads that have none.
  [[nodiscard]] Expr first_row(const Expr& band) const {
    return min(band * shape_.rows, height_ - shape_.rows);
  }

  [[nodiscard]] Expr first_column(const Expr& strip) const {
    if (shape_.in_words) return min(strip, input_.width() / shape_.columns - 1) * shape_.columns;
    return min(strip * shape_.columns, width_ - shape_.columns);
  }

  [[nodiscard]] Expr source_column(const Expr& offset) const {
    const Expr own = first_column(s_.strip) + offset * (shape_.in_words ? 1 : channels_);
    return shape_.in_words ? own : own + placement_.left * channels_;
  }

  [[nodiscard]] Expr source_row(const Expr& row) const {
    return first_row(s_.band) + placement_.top + row - halo_;
  }

  [[nodiscard]] Expr takes_fill(int axis, const Expr& index) const {
    return placement_.border.modes[axis] == int{HALATION_BORDER_CONSTANT} &&
           !is_below(index, input_.dim(axis).extent());
  }

  [[nodiscard]] Expr continued_row(const Expr& row) const {
    return once_past_index(source_row(row), input_.height(), placement_.border.modes[1]);
  }

  [[nodiscard]] Expr continued_element(const Expr& offset, const Expr& row) const {
    const Expr column = source_column(offset);
    const Expr own = source_column(shape_.in_words ? offset : 0);
    const Expr pixel = own / channels_ + (shape_.in_words ? 0 : offset);
    const Expr x =
        once_past_index(pixel, input_.width() / channels_, placement_.border.modes[0]) * channels_ +
        own % channels_;
    return select(takes_fill(0, column) || takes_fill(1, source_row(row)), placement_.border.fill,
                  read_in_range(input_, {x, continued_row(row), s_.z}));
  }

  // Of the elements of a halo's word, those that no window reads are left out.
  [[nodiscard]] Expr continued_word(int slot, const Expr& row) const {
    Values elements;
    for (int index = 0; index < in_slot_; ++index) {
      const int offset =
          std::clamp((slot * in_slot_) + index, -reach_, shape_.columns + reach_ - 1);
      elements.push_back(continued_element(offset, row));
    }
    return formula_.packing.packed(elements);
  }

  void load() {
    const int own = shape_.columns / in_slot_;
    const int beside = (reach_ + in_slot_ - 1) / in_slot_;
    const int rows = shape_.rows + (2 * halo_);
    const Expr is_inside = source_column(-beside * in_slot_) >= 0 &&
                           source_column(((own + beside) * in_slot_) - 1) < input_.width() &&
                           source_row(0) >= 0 && source_row(rows) <= input_.height();
    s_.held(s_.slot, s_.row, s_.strip, s_.band, s_.z) =
        undef(shape_.in_words ? UInt(32) : input_.type());
    const auto fill = [&](int first, int count, const Expr& when, bool together,
                          const std::function<Expr(const Expr& slot, const Expr& row)>& value) {
      RDom at(first, count, 0, rows, "load");
      at.where(when);
      s_.held(at.x, at.y, s_.strip, s_.band, s_.z) = value(at.x, at.y);
      s_.loads.emplace_back(at, together && count > 1);
    };
    if (!shape_.in_words) {
      fill(-beside, own + (2 * beside), is_inside, false, [&](const Expr& slot, const Expr& row) {
        return read_in_range(input_, {source_column(slot), source_row(row), s_.z});
      });
      fill(-beside, own + (2 * beside), !is_inside, false,
           [&](const Expr& slot, const Expr& row) { return continued_element(slot, row); });
      return;
    }
    const auto word_at = [&](const Expr& slot, const Expr& y) {
      const Expr strip = min(s_.strip, input_.width() / shape_.columns - 1);
      return read_in_range(words_, {strip * own + slot, y, s_.z});
    };
    for (const auto& [first, count] : {std::pair(0, own), {-beside, beside}, {own, beside}}) {
      fill(first, count, is_inside, beside == 1 || count % 2 == 0,
           [&](const Expr& slot, const Expr& row) { return word_at(slot, source_row(row)); });
    }
    fill(0, own, !is_inside, true, [&](const Expr& slot, const Expr& row) {
      return select(takes_fill(1, source_row(row)), repeated(placement_.border.fill),
                    word_at(slot, continued_row(row)));
    });
    for (int slot = -beside; slot < own + beside; ++slot) {
      if (slot >= 0 && slot < own) continue;
      fill(slot, 1, !is_inside, false,
           [&](const Expr& /*slot*/, const Expr& row) { return continued_word(slot, row); });
    }
  }

  ImageParam input_, words_;
  StripFormula formula_;
  Placement placement_;
  StripShape shape_ = formula_.shape;
  int halo_ = formula_.window.halo();
  Expr channels_ = shape_.channels > 0 ? shape_.channels : placement_.pixel_stride;
  int reach_ = formula_.reach();
  int in_slot_ = formula_.in_slot(input_.type());
  SmallStrips s_;
  Expr width_, height_;  // of the output
};

}  // namespace

SmallStrips small_strips(const ImageParam& input, const ImageParam& words,
                         const StripFormula& formula, const Placement& placement) {
  return StripWriter(input, words, formula, placement).write();
}

}  // namespace halation::generators::stencil
