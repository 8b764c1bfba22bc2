#include "generators/stencil/two_pass.h"

#include "generators/common/float_bits.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

struct Operation {
  Expr start;
  std::function<Expr(const Expr& element)> load;
  std::function<Expr(const Expr& so_far, const Expr& value, const Expr& tap)> add;
};

// Defines all but the output.
TwoPass two_pass(const ImageParam& input, const TapTable& table, const Operation& operation) {
  TwoPass f;
  f.input = input;
  f.row_halo = table.row_halo * table.pixel_stride;
  const auto offset = [&](const Expr& index) { return read_in_range(table.offsets, {index}); };
  Expr runs_before = 0;
  Expr taps_before = 0;

  f.first(f.x, f.y, f.z) = operation.start;
  for (size_t kind = 0; kind < table.run_lengths.size(); ++kind) {
    const int length = table.run_lengths[kind];
    const RDom run = f.runs.emplace_back(0, table.run_counts[kind], "run" + std::to_string(length));
    const Expr entry = 3 * (runs_before + run);
    Expr value = f.first(f.x, f.y, f.z);
    for (int down = 0; down < length; ++down) {
      const Expr element =
          read_in_range(input, {f.x + offset(entry) * table.pixel_stride,
                                f.y + offset(entry + 1) + down, f.z + offset(entry + 2)});
      value = operation.add(value, operation.load(element), taps_before + run * length + down);
    }
    f.first(f.x, f.y, f.z) = value;
    runs_before += table.run_counts[kind];
    taps_before += table.run_counts[kind] * length;
  }
  f.line(f.x, f.y, f.z) = f.first(f.x, f.y, f.z);

  const RDom tap = f.row.emplace_back(0, table.row_taps, "tap");
  const Expr dx =
      unsafe_promise_clamped(offset(3 * runs_before + tap) * table.pixel_stride, 0, f.row_halo);
  f.second(f.x, f.y, f.z) = operation.start;
  f.second(f.x, f.y, f.z) =
      operation.add(f.second(f.x, f.y, f.z), f.line(f.x + dx, f.y, f.z), taps_before + tap);
  return f;
}

}  // namespace

TwoPass weighted_sum(const ImageParam& input, const TapTable& table, const ImageParam& weights,
                     const Divisor& divisor, Type result, bool converts_halves) {
  const Type type = weights.type();
  const auto load = [&](const Expr& element) { return widened_to(type, element, converts_halves); };
  TwoPass f = two_pass(
      input, table, {cast(type, 0), load, [&](const Expr& sum, const Expr& value, const Expr& tap) {
                       return sum + read_in_range(weights, {tap}) * value;
                     }});
  const Expr sum = f.second(f.x, f.y, f.z);
  if (std::holds_alternative<std::monostate>(divisor)) {
    f.output(f.x, f.y, f.z) = cast(result, sum);
    return f;
  }
  if (const auto* narrow = std::get_if<NarrowDivisor>(&divisor)) {
    const Expr positive = saturating_sub(sum + narrow->bias, narrow->bias);
    f.output(f.x, f.y, f.z) = divide_and_store(result, positive, narrow->reciprocal);
    return f;
  }
  // Division is slow and the divisor is usually 1, so it is a loop that runs once or not at all.
  const Expr& number = std::get<Expr>(divisor);
  const RDom once = f.row.emplace_back(0, select(number == 1, 0, 1), "divide");
  f.second(f.x, f.y, f.z) = divide_and_store(type, sum, select(once == 0, number, 1));
  // The runtime sums integers in f32 only where nothing can overflow.
  const bool is_number = type == Float(32) && !result.is_float();
  f.output(f.x, f.y, f.z) = is_number ? store_number_as(result, sum) : store_as(result, sum);
  return f;
}

TwoPass extreme(const ImageParam& input, const TapTable& table, const Expr& smallest, Type key) {
  // Complementing the keys reverses their order.
  const Expr flip = cast(key, select(smallest, -1, 0));
  const Type bits = Int(input.type().bits());
  const auto load = [&](const Expr& element) -> Expr {
    Expr flipped = cast(key, order_key(element)) ^ flip;
    // The largest key is a NaN's, complemented or not.
    if (!element.type().is_float()) return flipped;
    return select(has_nan_bits(element), cast(key, bits.max()), flipped);
  };
  TwoPass f = two_pass(input, table,
                       {key.min(), load, [](const Expr& best, const Expr& value, const Expr&) {
                          return max(best, value);
                        }});
  f.output(f.x, f.y, f.z) =
      from_order_key(input.type(), cast(bits, f.second(f.x, f.y, f.z) ^ flip));
  return f;
}

}  // namespace halation::generators::stencil
