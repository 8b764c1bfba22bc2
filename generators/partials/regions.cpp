#include "generators/partials/regions.h"

#include "contract/pipeline.h"

namespace halation::generators::partials {

using namespace Halide;

namespace {

constexpr int word_bits = contract::pipeline::region_word_bits, most_pieces = word_bits / 2;

Expr as_bits(const Expr& value) {
  return cast<uint32_t>(value);
}

Expr ones_in(const Expr& bits) {
  return cast<int32_t>(popcount(bits));
}

Expr starts_of(const Expr& bits) {
  return bits & ~(bits << 1);
}

// The place of the one that has so many below it.
Expr place_of(const Expr& bits, const Expr& rank) {
  Expr place = as_bits(0);
  for (uint32_t step = word_bits / 2; step > 0; step /= 2) {
    const Expr next = place + as_bits(Expr(step));
    place = select(ones_in(bits & ((as_bits(1) << next) - 1)) <= rank, next, place);
  }
  return place;
}

class Passes {
 public:
  Passes(const Marks& marks, Type type, Regions& r) : marks_(marks), r_(r) {
    r.output(Var("element")) = undef(type);
  }

  void pack() {
    const Expr word = over_words({});
    const Expr left = column_of(word) * word_bits, first = row_of(word) * marks_.width;
    Expr bits = as_bits(0);
    for (int bit = 0; bit < word_bits; ++bit) {
      const Expr own = entry(marks_.mask, first + min(left + bit, marks_.width - 1));
      bits = bits | (as_bits(own >= marks_.level) << bit);
    }
    const Expr missing = as_bits(max(left + word_bits - marks_.width, 0));
    r_.output(word) = reinterpret<int32_t>(bits & (~as_bits(0) >> missing));
  }

  void seed() {
    const Expr piece = over_pieces();
    store(on_output(slot_of(piece)), piece);
  }

  // at[1] counts the four earlier rows that may touch this one, and then its own. Along a diagonal,
  // two that are joined by way of a third need no hook.
  void over_contacts(bool hooks) {
    const Expr word = over_words({{0, most_pieces}, {0, 5}, {-1, 3}});
    r_.loops = true;
    r_.collides = hooks;
    const RDom& at = r_.at;
    const Expr down = at[1] % 3 - 1, deep = at[1] / 3 - 1, shift = at[2];
    const Expr y = cast<int32_t>(as_bits(row_of(word)) % as_bits(marks_.height)) + down;
    const Expr above = word + (down + deep * marks_.height) * across_;
    const Expr column = column_of(word) + shift;
    const Expr own = bits_of(word), straight = bits_of(above);
    const Expr beside = select(column >= 0 && column < across_, bits_of(above + shift), 0);
    const auto moved = [&](const Expr& bits, const Expr& next) {
      return select(shift < 0, bits << 1 | next >> (word_bits - 1),
                    bits >> 1 | next << (word_bits - 1));
    };
    const Expr diagonal = moved(straight, beside) & ~moved(own, as_bits(0));
    const Expr touches = select(shift == 0, starts_of(own & straight), at[1] == 4, own & diagonal,
                                own & diagonal & ~straight);
    const Expr place = cast<int32_t>(place_of(touches, at[0])), other = place + shift;
    const Expr first = parent_of(piece_at(word, place));
    const Expr second = parent_of(piece_at(above + other / word_bits, other % word_bits));
    const Expr exists = ((marks_.neighbours >> (at[1] * 3 + shift + 1)) & 1) != 0 && above >= 0 &&
                        y >= 0 && y < marks_.height && (at[1] < 4 || shift < 0);
    r_.at.where(at[0] < select(exists, ones_in(touches), 0));
    r_.at.where(first != second);
    const Expr later = on_output(slot_of(max(first, second)));
    hooks ? store(later, min(r_.output(later), min(first, second))) : store(0, 1 + at[0]);
  }

  void jump(int hops) {
    const Expr piece = over_pieces();
    Expr ancestor = parent_of(piece);
    r_.at.where(parent_of(ancestor) != ancestor);
    for (int hop = 0; hop < hops; ++hop) ancestor = parent_of(ancestor);
    store(on_output(slot_of(piece)), ancestor);
  }

  void count() {
    const Expr word = over_words({});
    r_.output(word) = ones_in(roots_of(word));
  }

  void number() {
    const Expr piece = over_pieces(), word = on(marks_.words, r_.at[1]);
    r_.at.where(parent_of(piece) == piece);
    store(on_output(slot_of(piece)),
          entry(marks_.sums, word) - ones_in(roots_of(word) >> as_bits(r_.at[0] + 1)));
  }

  // A sum carries from the start of a piece to its end.
  void mark() {
    const Expr piece = over_pieces(), word = on(marks_.words, r_.at[1]);
    const Expr own = bits_of(word), start = place_of(starts_of(own), r_.at[0]);
    const Expr run = own & ~(own + (as_bits(1) << start));
    r_.at.where((run & as_bits(entry(marks_.sums, word))) != 0);
    store(on_output(slot_of(parent_of(piece))), 1);
  }

  // Neighbouring threads take neighbouring elements.
  void paint(int each) {
    const Expr elements = marks_.mask.width(), threads = (elements - 1) / each + 1;
    r_.at = RDom(0, each, 0, threads, "at");
    const Expr element = on(marks_.mask, min(as_bits(r_.at.x) * as_bits(threads) + as_bits(r_.at.y),
                                             as_bits(elements - 1)));
    const Expr x = cast<int32_t>(as_bits(element) % as_bits(marks_.width));
    const Expr word =
        cast<int32_t>(as_bits(element) / as_bits(marks_.width)) * across_ + x / word_bits;
    const Expr is_set = ((bits_of(word) >> as_bits(x % word_bits)) & 1) != 0;
    const Expr root = parent_of(select(is_set, piece_at(word, x % word_bits), 0));
    store(element, select(is_set, entry(marks_.sums, slot_of(select(is_set, root, 0))), 0));
  }

 private:
  static Expr on(const ImageParam& array, const Expr& index) {
    return unsafe_promise_clamped(clamp(cast<int32_t>(index), 0, array.width() - 1), 0,
                                  array.width() - 1);
  }
  static Expr entry(const ImageParam& array, const Expr& index) { return array(on(array, index)); }
  [[nodiscard]] Expr on_output(const Expr& index) const {
    return unsafe_promise_clamped(index, 0, r_.output.output_buffer().width() - 1);
  }
  void store(const Expr& index, const Expr& value) {
    r_.output(index) = cast(r_.output.type(), value);
  }

  [[nodiscard]] Expr row_of(const Expr& word) const {
    return cast<int32_t>(as_bits(word) / as_bits(across_));
  }
  [[nodiscard]] Expr column_of(const Expr& word) const {
    return cast<int32_t>(as_bits(word) % as_bits(across_));
  }
  [[nodiscard]] Expr bits_of(const Expr& word) const { return as_bits(entry(marks_.words, word)); }
  // Neighbouring threads' pieces lie side by side, and the rare late ones out of the cache's way.
  [[nodiscard]] Expr slot_of(const Expr& piece) const {
    const Expr own = as_bits(piece);
    return cast<int32_t>((own & as_bits(room_ - 1)) * as_bits(marks_.words.width()) +
                         (own >> room_bits_));
  }
  [[nodiscard]] Expr parent_of(const Expr& piece) const {
    return entry(marks_.parents, slot_of(piece));
  }
  [[nodiscard]] Expr piece_at(const Expr& word, const Expr& place) const {
    return word * room_ + ones_in(starts_of(bits_of(word)) << as_bits(word_bits - 1 - place)) - 1;
  }

  // A bit for each of a word's pieces.
  [[nodiscard]] Expr roots_of(const Expr& word) const {
    const Expr pieces = ones_in(starts_of(bits_of(word)));
    Expr roots = as_bits(0);
    for (int rank = 0; rank < most_pieces; ++rank) {
      const Expr piece = word * room_ + rank;
      const Expr parent = parent_of(select(rank < pieces, piece, 0));
      roots = roots | (as_bits(rank < pieces && parent == piece) << rank);
    }
    return roots;
  }

  // Halide takes the bounds of a condition's reads from whole blocks.
  Expr over_words(Region inner) {
    inner.emplace_back(0, marks_.words.width());
    r_.at = RDom(inner, "at");
    return on(marks_.words, r_.at[r_.at.dimensions() - 1]);
  }

  Expr over_pieces() {
    const Expr word = over_words({{0, most_pieces}});
    r_.loops = true;
    r_.at.where(r_.at[0] < ones_in(starts_of(bits_of(word))));
    return word * room_ + r_.at[0];
  }

  const Marks& marks_;
  Regions& r_;
  Expr across_ = (marks_.width + word_bits - 1) / word_bits;  // words to a row
  // For the pieces of a word, which is a power of two.
  Expr room_bits_ =
      as_bits(word_bits) - count_leading_zeros(as_bits(min(marks_.width, word_bits) - 1) / 2);
  Expr room_ = cast<int32_t>(as_bits(1) << room_bits_);
};

}  // namespace

Regions regions(const Marks& marks, RegionPass pass, Type type, const RegionSizes& sizes) {
  Regions r;
  Passes passes(marks, type, r);
  switch (pass) {
    case RegionPass::pack: passes.pack(); break;
    case RegionPass::seed: passes.seed(); break;
    case RegionPass::hook:
    case RegionPass::differ: passes.over_contacts(pass == RegionPass::hook); break;
    case RegionPass::jump: passes.jump(sizes.hops); break;
    case RegionPass::count: passes.count(); break;
    case RegionPass::number: passes.number(); break;
    case RegionPass::mark: passes.mark(); break;
    case RegionPass::paint: passes.paint(sizes.painted);
  }
  return r;
}

}  // namespace halation::generators::partials
