#include "generators/transfer/algorithm.h"

#include "generators/common/rounding.h"

namespace halation::generators::transfer {

using namespace Halide;

Convert convert(const std::vector<ImageParam>& sources, const Expr& source, Type type) {
  Convert c;
  c.sources = sources;
  c.source = source;
  Expr value = cast(type, 0);
  for (int index = 0; const ImageParam& candidate : sources) {
    value = select(source == index++, store_as(type, candidate(c.x, c.y, c.z)), value);
  }
  c.output(c.x, c.y, c.z) = value;
  return c;
}

Constants constants(const std::vector<Expr>& words) {
  Constants c;
  c.output(c.i) = mux(c.i, words);
  return c;
}

}  // namespace halation::generators::transfer
