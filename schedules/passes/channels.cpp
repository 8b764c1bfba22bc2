#include "schedules/passes/channels.h"

namespace halation::generators {
namespace {

using namespace Halide;
using Internal::Shuffle;

constexpr int channels = 3, word_bytes = 4;

Expr as_words(const Expr& bytes) {
  return reinterpret(UInt(32, bytes.type().lanes() / word_bytes), bytes);
}

// `source` gives, for each byte of the result, a vector of words and a byte of those.
Expr gathered(const std::function<std::pair<Expr, int>(int)>& source) {
  Expr result;
  for (int byte = 0; byte < word_bytes; ++byte) {
    const auto [words, from] = source(byte);
    const Expr moved = from > byte ? words >> (8 * (from - byte)) : words << (8 * (byte - from));
    const Expr kept = moved & Internal::make_const(words.type(), uint64_t{0xff} << (8 * byte));
    result = result.defined() ? result | kept : kept;
  }
  return result;
}

class WordShuffles : public Internal::IRMutator {
 protected:
  using IRMutator::visit;

  Expr visit(const Shuffle* shuffle) override {
    const Type type = shuffle->type;
    const Type first = shuffle->vectors[0].type();
    const bool splits = shuffle->is_slice() && shuffle->vectors.size() == 1 &&
                        shuffle->slice_stride() == channels &&
                        first.lanes() == channels * type.lanes();
    const bool joins = shuffle->is_interleave() && shuffle->vectors.size() == channels;
    if (type.bits() != 8 || first.lanes() % 16 != 0 || (!splits && !joins))
      return IRMutator::visit(shuffle);
    std::vector<Expr> words;
    words.reserve(shuffle->vectors.size());
    for (const Expr& bytes : shuffle->vectors) words.push_back(as_words(mutate(bytes)));
    if (splits) {
      return reinterpret(type, gathered([&](int pixel) {
                           const int place = (pixel * channels) + shuffle->slice_begin();
                           return std::pair(
                               Shuffle::make_slice(words[0], place / word_bytes, channels,
                                                   type.lanes() / word_bytes),
                               place % word_bytes);
                         }));
    }
    std::vector<Expr> joined(channels);
    for (int word = 0; word < channels; ++word) {
      joined[word] = gathered([&](int byte) {
        const int place = (word * word_bytes) + byte;
        return std::pair(words[place % channels], place / channels);
      });
    }
    return reinterpret(type, Shuffle::make_interleave(joined));
  }
};

}  // namespace

void shuffle_channels_as_words(Pipeline pipeline) {
  pipeline.add_custom_lowering_pass(new WordShuffles);
}

}  // namespace halation::generators
