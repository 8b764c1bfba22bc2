#include "generators/stencil/words.h"

#include "generators/common/intrinsics.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

Expr word(uint32_t bits) {
  return Expr(bits);
}

}  // namespace

Expr repeated(const Expr& element) {
  const Type bits = UInt(element.type().bits());
  return cast<uint32_t>(reinterpret(bits, element)) * (UInt(32).max() / cast<uint32_t>(bits.max()));
}

Expr Words::permuted(const Expr& low, const Expr& high, const std::array<int, 4>& bytes) const {
  uint32_t selector = 0;
  Expr shifted = word(0);
  for (int place = 0; place < 4; ++place) {
    selector |= bytes[place] << (4 * place);
    const Expr byte = ((bytes[place] < 4 ? low : high) >> (8 * (bytes[place] % 4))) & word(0xff);
    shifted = shifted | (byte << (8 * place));
  }
  return has_ptx_ ? library_call("llvm.nvvm.prmt", {low, high, word(selector)}) : shifted;
}

Expr Words::packed(const Values& elements) const {
  Values all;
  for (const Expr& element : elements) {
    all.push_back(cast<uint32_t>(reinterpret(UInt(element.type().bits()), element)));
  }
  if (all.size() == 4) {
    all = {permuted(all[0], all[1], {0, 4, 0, 0}), permuted(all[2], all[3], {0, 4, 0, 0})};
  }
  return all.size() == 1 ? all[0] : permuted(all[0], all[1], {0, 1, 4, 5});
}

Order Words::pair_order() const {
  if (compares_halves_) return {smaller_halves, larger_halves};
  const auto by_halves = [](bool takes_larger) {
    return [=](const Expr& a, const Expr& b) {
      Expr both = word(0);
      for (const Expr& half : {word(0xffff), word(0xffff0000)}) {
        both = both | (takes_larger ? max(a & half, b & half) : min(a & half, b & half));
      }
      return both;
    };
  };
  return {by_halves(false), by_halves(true)};
}

// With 0x64 above it, a byte is the f16 of 1024 more.
Pairs Words::pairs_as_keys(const Expr& flip) const {
  const Expr flips = cast<uint32_t>(flip) * word(0x01010101);
  return {[*this, flips](const Expr& bytes, int first) {
            return permuted(bytes ^ flips, word(0x64), {first, 4, first + 2, 4});
          },
          [*this, flips](const Expr& even, const Expr& odd) {
            return permuted(even, odd, {0, 4, 2, 6}) ^ flips;
          }};
}

// Under the exponent of 2^23, a half is the f32 of 2^23 more. One FMA takes that off, scales, and
// rounds to a whole number in the low bits.
Pairs Words::pairs_as_means(const Expr& scale) const {
  const Expr offset = 0x1.8p23F - scale * 0x1p23F;
  const auto mean = [*this, scale, offset](const Expr& sums, int byte) {
    const Expr raised = permuted(sums, word(0x4b000000), {byte, byte + 1, 4, 7});
    return reinterpret<uint32_t>(library_call(has_ptx_ ? "llvm.fma.f32" : "fma",
                                              {reinterpret<float>(raised), scale, offset}));
  };
  return {[*this](const Expr& bytes, int first) {
            return permuted(bytes, word(0), {first, 4, first + 2, 4});
          },
          [*this, mean](const Expr& even, const Expr& odd) {
            return packed({mean(even, 0), mean(odd, 0), mean(even, 2), mean(odd, 2)});
          }};
}

}  // namespace halation::generators::stencil
