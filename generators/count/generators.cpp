#include "contract/count.h"
#include "contract/kernels.h"
#include "generators/count/with_columns.h"
#include "schedules/tuning/count.h"

namespace halation::generators::count {
namespace {

namespace tuned = tuning::count;

using namespace Halide;

// The events of a group, as a multiple of the tile.
Expr group_size_for(const Expr& events, const Expr& bins, TileShape tile) {
  const Expr wanted =
      min(events, max(tuned::cuda::min_block_events,
                      min(bins, tuned::cuda::block_bins) * tuned::cuda::events_per_bin));
  return (wanted + tile.size() - 1) / tile.size() * tile.size();
}

template <class Derived>
class WithEvents : public WithColumns<Derived> {
 protected:
  // Narrow events are dense columns of 32 bits.
  void add_events(bool narrow) {
    const auto types = [&](Type type) {
      return narrow ? std::vector{type} : std::vector{type, type.with_bits(64)};
    };
    events.x = this->add_typed("x", types(UInt(32)), !narrow);
    events.y = this->add_typed("y", types(UInt(32)), !narrow, events.x.choice);
    events.value = this->add_typed("value", types(Float(32)), !narrow);
    events.area = this->add_typed("area", types(Float(32)), false);
    events.width = this->template add_scalar<int>("width");
    events.height = this->template add_scalar<int>("height");
    events.row_stride = this->template add_scalar<int>("row_stride");
    events.accepted = this->template add_scalar<int>("accepted");
  }

  void add_bitmap_events() {
    add_events(true);
    bitmap_ = this->add_dense("bitmap", UInt(32));
    group_size = this->template add_scalar<int>("group_size");
  }

  BitmapSelection select_with_bitmap() const {
    return select_events(events, bitmap_, {tuned::cuda::bitmap_items, tuned::cuda::bitmap_threads});
  }

  EventInputs events;
  Expr group_size;  // the events of a block, which reads the whole threshold bitmap

 private:
  ImageParam bitmap_;
};

class MarkEventsGenerator : public WithEvents<MarkEventsGenerator> {
 public:
  GeneratorParam<bool> narrow{"narrow", false};
  Output<Buffer<uint8_t, 1>> mask{"mask"};

  void declare() { add_events(narrow); }

  void define() {
    EventSelection algorithm = select_events(events);
    mask = algorithm.selected;
    require_dense_rows(mask);
    schedule(algorithm, get_target());
  }
};

class MarkBitmapGenerator : public WithEvents<MarkBitmapGenerator> {
 public:
  Output<Buffer<uint8_t, 1>> mask{"mask"};

  void declare() { add_bitmap_events(); }

  void define() {
    BitmapSelection s = select_with_bitmap();
    BitmapMask algorithm = mask_of(s, group_size);
    mask = algorithm.mask;
    require_dense_rows(mask);
    schedule_cuda(algorithm, s);
  }
};

// Tests and counts in one pass, with no mask between.
class BinBitmapGenerator : public WithEvents<BinBitmapGenerator> {
 public:
  Output<Buffer<int64_t, 1>> totals{"totals"};

  void declare() {
    add_bitmap_events();
    binning_ = add_range(add_typed("attribute", {UInt(32)}, false));
  }

  void define() {
    BitmapSelection s = select_with_bitmap();
    GroupedBins algorithm =
        count_in_groups(s.tiling, s.selected(s.tiling.vars()), binning_, group_size,
                        tuned::cuda::block_bins, tuned::dummy_slots);
    totals = algorithm.totals;
    require_dense_rows(totals);
    schedule_cuda(algorithm, s);
  }

 private:
  Binning binning_;
};

class BitmapGenerator : public Generator<BitmapGenerator> {
 public:
  Input<Buffer<float, 1>> area{"area"};
  Input<int> accepted{"accepted"};
  Output<Buffer<uint32_t, 1>> output{"output"};

  void generate() {
    Bitmap algorithm = bitmap(area, accepted, tuned::cuda::pivot_samples);
    output = algorithm.output;
    require_dense_rows(area);
    require_dense_rows(output);
    schedule_cuda(algorithm);
  }
};

// The level has the values' type, and arrives as bits.
class MarkValuesGenerator : public Generator<MarkValuesGenerator> {
 public:
  Input<Buffer<void, 1>> values{"values"};
  Input<Buffer<void, 1>> thresholds{"thresholds"};
  Input<uint64_t> level_bits{"level_bits"};
  Input<bool> has_map{"has_map"};
  Input<int> accepted{"accepted"};
  Output<Buffer<uint8_t, 1>> mask{"mask"};

  void generate() {
    const Expr level = reinterpret(values.type(), cast(UInt(values.type().bits()), level_bits));
    ValueSelection algorithm = select_values(values, thresholds, level, has_map, accepted);
    mask = algorithm.selected;
    require_dense_rows(values);
    require_dense_rows(thresholds);
    require_dense_rows(mask);
    schedule(algorithm, get_target());
  }
};

class BinMarkedGenerator : public WithColumns<BinMarkedGenerator> {
 public:
  GeneratorParam<bool> listed{"listed", false};
  Output<Buffer<int64_t, 1>> totals{"totals"};

  void declare() {
    mask_ = add_dense("mask", UInt(8));
    const Typed attribute = add_typed("attribute", {UInt(8), UInt(16), UInt(32), UInt(64)}, true);
    if (listed) {
      const ImageParam keys = add_dense("keys", UInt(64));
      const std::array multipliers{add_scalar<uint64_t>("first_multiplier"),
                                   add_scalar<uint64_t>("second_multiplier")};
      binning_ = bin_by_list(attribute, keys, multipliers, add_scalar<int>("bits"));
    } else {
      binning_ = add_range(attribute);
    }
    if (!on_cuda()) copy_stride_ = add_scalar<int>("copy_stride");
  }

  void define() {
    if (on_cuda()) {
      const Tiling tiling({tuned::cuda::items, tuned::cuda::threads}, mask_.width(), false);
      GroupedBins algorithm = count_in_groups(
          tiling, mask_(tiling.event) != 0, binning_,
          group_size_for(mask_.width(), binning_.count, tiling.tile), tuned::cuda::block_bins,
          tuned::dummy_slots, listed ? std::nullopt : std::optional<Func>(mask_));
      totals = algorithm.totals;
      schedule_cuda(algorithm);
    } else {
      SerialBins algorithm = count_serially(
          mask_, mask_.width(), binning_,
          {tuned::dummy_slots, tuned::cpu::bin_copies, copy_stride_}, tuned::cpu::batch);
      totals = algorithm.totals;
      schedule_cpu(algorithm, get_target());
    }
    require_dense_rows(totals);
  }

 private:
  ImageParam mask_;
  Binning binning_;
  Expr copy_stride_;
};

class TotalGenerator : public Generator<TotalGenerator> {
 public:
  Input<Buffer<void, 2>> input{"input"};
  Input<int> low{"low"};
  Input<int> high{"high"};
  Input<bool> outside{"outside"};
  Output<Buffer<int64_t, 1>> output{"output"};

  void generate() {
    const Total hits = total(input, low, high, outside);
    const int width = input.type() == UInt(32) ? contract::vec4 : 1;
    require_dense_rows(hits.input);
    if (width > 1) require_aligned_rows(hits.input, width);
    if (get_target().has_gpu_feature()) {
      TiledTotal algorithm = total_in_tiles(hits, {tuned::cuda::total_rows, tuned::cuda::threads},
                                            contract::warp, width);
      schedule_cuda(algorithm);
    } else {
      StreamedTotal algorithm =
          total_in_streams(hits, contract::count::mask_padding, tuned::cpu::streams);
      schedule_cpu(algorithm);
    }
    output = hits.total;
    require_dense_rows(output);
  }
};

// The outputs are `starts` and `positions` on the CPU, and `group_counts`, `span` and `positions`
// on CUDA.
// An i64 output takes indices, and any other the fields of records.
class TakeGenerator : public WithColumns<TakeGenerator> {
 public:
  GeneratorParam<Type> type{"type", Int(64)};
  GeneratorParam<int> columns{"columns", 1};  // which then share one reading of the positions

  void declare() {
    if (output_ == nullptr) {
      output_ = add_output<Buffer<>>("output", std::vector(columns.value(), type.value()), 2);
    }
    positions_ = add_dense("positions", Int(32));
    std::vector<ImageParam> records;
    for (int column = 0; column < columns && type.value() != Int(64); ++column) {
      records.push_back(add_dense("records_" + std::to_string(column), type, 2));
    }
    algorithm_ = type.value() == Int(64) ? take_indices(positions_, add_scalar<int64_t>("first"))
                                         : take_records(positions_, records, !on_cuda());
    if (!on_cuda()) return;
    span_ = add_dense("span", Int(64));
    window_ = {add_scalar<int64_t>("skipped"), add_scalar<int>("fields"),
               add_scalar<int>("capacity")};
  }

  void define() {
    if (on_cuda()) {
      Placed placed = place_at_span(
          algorithm_, positions_.width(), span_, window_[0], window_[1], window_[2],
          {columns == 1 ? tuned::cuda::taken_items : tuned::cuda::taken_together_items,
           tuned::cuda::threads});
      *output_ = placed.output;
      schedule_cuda(placed);
    } else {
      *output_ = algorithm_.taken;
      schedule_cpu(algorithm_);
    }
    require_dense_rows(Func(*output_).output_buffers()[0]);
  }

 private:
  Output<Buffer<>>* output_ = nullptr;
  ImageParam positions_, span_;
  Take algorithm_;
  std::array<Expr, 3> window_;
};

}  // namespace
}  // namespace halation::generators::count

HALIDE_REGISTER_GENERATOR(halation::generators::count::MarkEventsGenerator, mark_events)
HALIDE_REGISTER_GENERATOR(halation::generators::count::MarkBitmapGenerator, mark_with_bitmap)
HALIDE_REGISTER_GENERATOR(halation::generators::count::BinBitmapGenerator, bin_with_bitmap)
HALIDE_REGISTER_GENERATOR(halation::generators::count::BitmapGenerator, bitmap)
HALIDE_REGISTER_GENERATOR(halation::generators::count::MarkValuesGenerator, mark_values)
HALIDE_REGISTER_GENERATOR(halation::generators::count::BinMarkedGenerator, bin_marked)
HALIDE_REGISTER_GENERATOR(halation::generators::count::TotalGenerator, total)
HALIDE_REGISTER_GENERATOR(halation::generators::count::TakeGenerator, take)
