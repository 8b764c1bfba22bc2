#include "generators/reduce/algorithm.h"

#include "contract/reduce.h"

namespace halation::generators::reduce {

using namespace Halide;

void define_terms(Reduction& pass, Type type, const std::vector<ImageParam>& carried) {
  const Var x("x"), y("y"), z("z"), r("r");
  const Expr offset = pass.offset(x, y, z, r);
  Element element{store_as(type, pass.input(offset)), {}, r};
  // An input that has to be widened is no state.
  for (const ImageParam& fields : carried) {
    element.carried.push_back(type == pass.input.type() ? fields(offset) : cast<int64_t>(0));
  }
  pass.term(x, y, z, r) = pass.accumulator.term(element);
}

Grey grey(const ImageParam& words) {
  using contract::reduce::grey_channels;
  using contract::reduce::word_bytes;
  // In 16 bits of fraction, this is near enough for any sum of three bytes, and a third has no
  // ties.
  constexpr int third = 21846, half = 1 << 15;
  Grey g{.input = words};
  Expr packed = cast<uint32_t>(0);
  for (int pixel = 0; pixel < word_bytes; ++pixel) {
    Expr sum = cast<uint32_t>(0);
    for (int byte = pixel * grey_channels; byte < (pixel + 1) * grey_channels; ++byte) {
      sum += (words(g.word * grey_channels + byte / word_bytes) >> (8 * (byte % word_bytes))) & 255;
    }
    packed = packed | ((sum * third + half) >> 16 << (8 * pixel));
  }
  g.output(g.word) = packed;
  return g;
}

}  // namespace halation::generators::reduce
