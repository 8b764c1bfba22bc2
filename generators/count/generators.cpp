#include "generators/common/layout.h"
#include "schedules/count.h"

namespace halation {
namespace {

using namespace Halide;

enum class Source { events, pairs };

// The arguments that say what is selected: accepted, value, and then either x, y and area (events)
// or a threshold for each value (pairs).
template <class Derived>
class SelectionArguments : public Generator<Derived> {
 public:
  GeneratorParam<Source> source{
      "source", Source::events, {{"events", Source::events}, {"pairs", Source::pairs}}};
  GeneratorParam<Type> integer{"integer", Int(64)};
  GeneratorParam<Type> real{"real", Float(64)};

 protected:
  void add_selection_inputs() {
    accepted_ = this->template add_input<int>("accepted");
    value_ = this->template add_input<Buffer<>>("value", real, 1);
    if (has_area()) {
      x_ = this->template add_input<Buffer<>>("x", integer, 1);
      y_ = this->template add_input<Buffer<>>("y", integer, 1);
    }
    threshold_ = this->template add_input<Buffer<>>("threshold", real, has_area() ? 2 : 1);
  }

  Selection selection() {
    require_dense_rows(*value_);
    require_dense_rows(*threshold_);
    if (!has_area()) return select_pairs(*value_, *threshold_, *accepted_);
    require_dense_rows(*x_);
    require_dense_rows(*y_);
    return select_events(*x_, *y_, *value_, *threshold_, *accepted_);
  }

 private:
  [[nodiscard]] bool has_area() const { return source.value() == Source::events; }

  GeneratorInput<int>* accepted_ = nullptr;
  GeneratorInput<Buffer<>>* value_ = nullptr;
  GeneratorInput<Buffer<>>* x_ = nullptr;
  GeneratorInput<Buffer<>>* y_ = nullptr;
  GeneratorInput<Buffer<>>* threshold_ = nullptr;
};

class BinsGenerator : public SelectionArguments<BinsGenerator> {
 public:
  Output<Buffer<int64_t, 1>> totals{"totals"};

  void configure() {
    add_selection_inputs();
    attribute_ = add_input<Buffer<>>("attribute", integer, 1);
    first_ = add_input<int64_t>("first");
    bin_count_ = add_input<int>("bin_count");
  }

  void generate() {
    const Selection events = selection();
    const Target& device = get_target();
    Bins algorithm = bins(events, *attribute_, *first_, *bin_count_,
                          device.has_gpu_feature() ? cuda_group_size(events.size, *bin_count_)
                                                   : cpu_group_size(events.size));
    totals = algorithm.totals;
    require_dense_rows(*attribute_);
    require_dense_rows(totals);
    schedule(algorithm, device);
  }

 private:
  Input<Buffer<>>* attribute_ = nullptr;
  Input<int64_t>* first_ = nullptr;
  Input<int>* bin_count_ = nullptr;
};

class MaskGenerator : public SelectionArguments<MaskGenerator> {
 public:
  Output<Buffer<uint8_t, 1>> output{"output"};

  void configure() { add_selection_inputs(); }

  void generate() {
    Mask algorithm = mask(selection());
    output = algorithm.output;
    require_dense_rows(output);
    schedule(algorithm, get_target());
  }
};

// Pixels against one threshold of their own type, which arrives as bits.
class PixelsGenerator : public Generator<PixelsGenerator> {
 public:
  Input<int> accepted{"accepted"};
  Input<uint64_t> threshold_bits{"threshold_bits"};
  Input<Buffer<void, 1>> pixels{"pixels"};
  Output<Buffer<int64_t, 1>> output{"output"};

  void generate() {
    Func threshold("threshold");
    threshold(Var("event")) =
        reinterpret(pixels.type(), cast(UInt(pixels.type().bits()), threshold_bits));
    const Selection events = select_pairs(pixels, threshold, accepted);
    const Target& device = get_target();
    Total algorithm = total(events, device.has_gpu_feature() ? cuda_group_size(events.size, 1)
                                                             : cpu_group_size(events.size));
    output = algorithm.total;
    require_dense_rows(pixels);
    require_dense_rows(output);
    schedule(algorithm, device);
  }
};

}  // namespace
}  // namespace halation

HALIDE_REGISTER_GENERATOR(halation::BinsGenerator, bins)
HALIDE_REGISTER_GENERATOR(halation::MaskGenerator, mask)
HALIDE_REGISTER_GENERATOR(halation::PixelsGenerator, pixels)
