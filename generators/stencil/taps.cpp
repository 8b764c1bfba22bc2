#include "generators/stencil/taps.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

using Add = std::function<Expr(const Expr& so_far, const Expr& value, const Expr& tap)>;

Taps over_taps(const ImageParam& input, const TapTable& table, const Elements& elements,
               const Expr& start, const Add& add) {
  Taps f;
  const auto offset = [&](const Expr& index) { return read_in_range(table.offsets, {index}); };
  Expr runs_before = 0;
  Expr taps_before = 0;

  f.first(f.x, f.y, f.z) = start;
  for (size_t kind = 0; kind < table.run_lengths.size(); ++kind) {
    const int length = table.run_lengths[kind];
    const RDom run = f.runs.emplace_back(0, table.run_counts[kind], "run" + std::to_string(length));
    const Expr entry = 3 * (runs_before + run);
    Expr value = f.first(f.x, f.y, f.z);
    for (int down = 0; down < length; ++down) {
      const Expr element = read_in_range(
          input, {f.x + offset(entry) * table.pixel_stride, f.y + offset(entry + 1) + down,
                  f.z * table.plane_step + offset(entry + 2)});
      value = add(value, elements.load(element), taps_before + run * length + down);
    }
    f.first(f.x, f.y, f.z) = value;
    runs_before += table.run_counts[kind];
    taps_before += table.run_counts[kind] * length;
  }
  if (!table.row_taps.defined()) {
    f.output(f.x, f.y, f.z) = elements.store(f.first(f.x, f.y, f.z));
    return f;
  }
  f.line(f.x, f.y, f.z) = f.first(f.x, f.y, f.z);

  const RDom tap = f.row.emplace_back(0, table.row_taps, "tap");
  const Expr dx = unsafe_promise_clamped(offset(3 * runs_before + tap) * table.pixel_stride, 0,
                                         table.row_halo * table.pixel_stride);
  f.second(f.x, f.y, f.z) = start;
  f.second(f.x, f.y, f.z) =
      add(f.second(f.x, f.y, f.z), f.line(f.x + dx, f.y, f.z), taps_before + tap);
  f.output(f.x, f.y, f.z) = elements.store(f.second(f.x, f.y, f.z));
  return f;
}

}  // namespace

Taps weighted_sum(const ImageParam& input, const TapTable& table, const ImageParam& weights,
                  const Elements& elements) {
  return over_taps(input, table, elements, cast(weights.type(), 0),
                   [&](const Expr& sum, const Expr& value, const Expr& tap) {
                     return sum + read_in_range(weights, {tap}) * value;
                   });
}

Taps largest(const ImageParam& input, const TapTable& table, const Elements& elements,
             const Expr& lowest) {
  return over_taps(
      input, table, elements, lowest,
      [](const Expr& best, const Expr& value, const Expr& /*tap*/) { return max(best, value); });
}

}  // namespace halation::generators::stencil
