#include "generators/stencil/strip.h"

#include <utility>

namespace halation::generators::stencil {

using namespace Halide;

namespace {

RDom loop(const Expr& count, const Expr& when) {
  RDom domain(0, count);
  domain.where(when);
  return domain;
}

}  // namespace

Expr folded(const Combine& combine, const Read& read, const Expr& base, int first, int count) {
  if (count == 1) return read(base + first);
  return combine(folded(combine, read, base, first, count / 2),
                 folded(combine, read, base, first + (count / 2), count - (count / 2)));
}

Strip::Strip(const std::string& name, std::vector<Var> at, int size, const Expr& start)
    : values(name), at_(std::move(at)), size_(size) {
  values(arguments(index)) = start;
  values.bound(index, 0, size);
}

std::vector<Expr> Strip::arguments(const Expr& output) const {
  std::vector<Expr> all(at_.begin(), at_.end());
  all.push_back(output);
  return all;
}

void Strip::update_all(const std::function<Expr(int output)>& next) {
  std::vector<Expr> outputs, results;
  for (int output = 0; output < size_; ++output) {
    outputs.emplace_back(output);
    results.push_back(next(output));
  }
  values(arguments(scatter(outputs))) = gather(results);
}

void Strip::add_taps(const LineTaps& taps, const Read& read, const Expr& when) {
  Expr runs_before = taps.first_offset;
  Expr taps_before = taps.first_weight;
  for (size_t kind = 0; kind < taps.run_lengths.size(); ++kind) {
    const int length = taps.run_lengths[kind];
    const RDom run = loop(taps.run_counts[kind], when);
    const Expr start = read_in_range(taps.offsets, {runs_before + run});
    update_all([&](int output) {
      Expr sum = value(output);
      for (int tap = 0; tap < length; ++tap) {
        sum += read_in_range(taps.weights, {taps_before + run * length + tap}) *
               read(start + (output + tap));
      }
      return sum;
    });
    runs_before += taps.run_counts[kind];
    taps_before += taps.run_counts[kind] * length;
  }
}

void Strip::add_run(const Fold& fold, const Expr& length, const Read& read, int chunk_size,
                    const Expr& chunks, const Read& chunk, const Expr& when) {
  const int edge = size_ - 1;
  const Expr is_long = length >= edge;
  const RDom whole = loop(chunks, when);
  values(arguments(0)) = fold.combine(value(0), chunk(whole));
  const Expr chunked = edge + chunks * chunk_size;
  const RDom rest = loop(max(length - chunked, 0), when);
  values(arguments(0)) = fold.combine(value(0), read(chunked + rest));

  const RDom once = loop(select(is_long, 1, 0), when);
  std::vector<Expr> before(size_, value(0));
  for (int output = edge - 1; output >= 0; --output) {
    before[output] = fold.combine(before[output + 1], read(once + output));
  }
  Expr after;
  update_all([&](int output) {
    if (output == 0) return before[0];
    const Expr last = read(length + (output - 1));
    after = after.defined() ? fold.combine(after, last) : last;
    return fold.combine(before[output], after);
  });

  // Shorter windows have no value in common. These steps add up to any length below 15.
  Expr done = 0;
  for (const int step : {7, 4, 2, 1}) {
    if (step >= edge) continue;
    const Expr count = select(!is_long && length - done >= step, 1, 0);
    const RDom part = loop(count, when);
    update_all([&](int output) {
      return fold.combine(value(output),
                          folded(fold.combine, read, done + part * step, output, step));
    });
    done += count * step;
  }
}

}  // namespace halation::generators::stencil
