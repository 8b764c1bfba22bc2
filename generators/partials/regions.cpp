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

// The whole of each run of `ones` that has a bit of `wet`. A sum carries those upwards.
Expr along_runs(Expr wet, Expr ones) {
  wet = wet | (((ones + wet) ^ ones) & ones);
  for (int step = 1; step < word_bits; step *= 2) {
    wet = wet | (wet >> step & ones);
    ones = ones & ones >> step;
  }
  return wet;
}

class Passes {
 public:
  Passes(const Marks& marks, Type type, Regions& r) : marks_(marks), r_(r) {
    r.output(Var("element")) = undef(type);
  }

  // A sum takes each mark's test to its top bit, and a product brings the four together.
  void pack() {
    constexpr int each = 4, low_bits = 0x01010101;
    const Expr word = over_words({});
    const Expr left = column_of(word) * word_bits, first = row_of(word) * marks_.width + left;
    Expr bits = cast<uint64_t>(0);
    for (int part = 0; part <= word_bits / each; ++part) {
      const Expr own = entry(marks_.mask, first / each + part);
      const Expr tests = ((own + as_bits(128 - marks_.level) * low_bits) >> 7) & low_bits;
      bits = bits | (cast<uint64_t>((tests * 0x10204080) >> 28) << (each * part));
    }
    const Expr missing = as_bits(max(left + word_bits - marks_.width, 0));
    r_.output(word) = reinterpret<int32_t>(as_bits(bits >> cast<uint64_t>(first % each)) &
                                           (~as_bits(0) >> missing));
  }

  // The output has room for whole tiles.
  void flood(int rows, int sweeps) {
    r_.at = RDom(0, (rows_ + rows - 1) / rows * across_, "at");
    const Expr column = column_of(r_.at), top = row_of(r_.at) * rows;
    std::vector<Expr> words, ones, wet;
    for (int row = 0; row < rows; ++row) {
      words.push_back((top + row) * across_ + column);
      ones.push_back(bits_at(marks_.words, top + row, column));
      wet.push_back(ones.back() & near_seeds(top + row, column));
    }
    wet[0] = along_runs(wet[0], ones[0]);
    const auto pour = [&](int from, int to) {
      const Expr beside = (wet[from] << 1 | wet[from] >> 1) & diagonals_;
      wet[to] = along_runs(wet[to] | ((wet[from] | beside) & ones[to]), ones[to]);
    };
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (int row = 1; row < rows; ++row) pour(row - 1, row);
      for (int row = rows - 1; row > 0; --row) pour(row, row - 1);
    }
    store(on_output(scatter(words)), gather(wet));
  }

  void leak() {
    const Expr word = over_words({});
    const Expr dry = bits_of(word) & ~as_bits(entry(marks_.sums, word));
    r_.at.where((dry & near_seeds(row_of(word), column_of(word))) != 0);
    store(0, 1 + r_.at[0]);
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

  // Neighbouring threads take neighbouring columns.
  void paint(int rows, bool by_parents) {
    r_.at = RDom(0, rows, 0, ((rows_ - 1) / rows + 1) * marks_.width, "at");
    const Expr x = cast<int32_t>(as_bits(r_.at.y) % as_bits(marks_.width));
    const Expr row = cast<int32_t>(as_bits(r_.at.y) / as_bits(marks_.width)) * rows + r_.at.x;
    r_.at.where(row < rows_);
    const Expr word = row * across_ + x / word_bits;
    const Expr bits = as_bits(entry(by_parents ? marks_.words : marks_.sums, word));
    const Expr bit = (bits >> as_bits(x % word_bits)) & 1;
    const Expr root = parent_of(select(bit != 0, piece_at(word, x % word_bits), 0));
    const Expr label = select(bit != 0, entry(marks_.sums, slot_of(select(bit != 0, root, 0))), 0);
    store(on_output(row * marks_.width + x), by_parents ? label : bit);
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
  // Of a single plane, with zeros around it.
  [[nodiscard]] Expr bits_at(const ImageParam& array, const Expr& row, const Expr& column) const {
    const Expr is_inside = as_bits(row) < as_bits(rows_) && as_bits(column) < as_bits(across_);
    return select(is_inside, as_bits(entry(array, row * across_ + column)), 0);
  }
  // The seeds, and all that touches them.
  [[nodiscard]] Expr near_seeds(const Expr& row, const Expr& column) const {
    Expr all = as_bits(0);
    for (int down = -1; down <= 1; ++down) {
      const auto seeds = [&](int shift) {
        return bits_at(marks_.sums, row + down, column + shift);
      };
      const Expr beside = seeds(0) << 1 | seeds(-1) >> (word_bits - 1) | seeds(0) >> 1 |
                          seeds(1) << (word_bits - 1);
      all = all | seeds(0) | (down == 0 ? beside : beside & diagonals_);
    }
    return all;
  }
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
  Expr rows_ = marks_.words.width() / across_;
  Expr diagonals_ = as_bits(-((marks_.neighbours >> 9) & 1));  // all ones where a plane's join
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
    case RegionPass::flood: passes.flood(sizes.flooded, sizes.sweeps); break;
    case RegionPass::leak: passes.leak(); break;
    case RegionPass::seed: passes.seed(); break;
    case RegionPass::hook:
    case RegionPass::differ: passes.over_contacts(pass == RegionPass::hook); break;
    case RegionPass::jump: passes.jump(sizes.hops); break;
    case RegionPass::count: passes.count(); break;
    case RegionPass::number: passes.number(); break;
    case RegionPass::mark: passes.mark(); break;
    case RegionPass::paint:
    case RegionPass::unpack: passes.paint(sizes.painted, pass == RegionPass::paint);
  }
  return r;
}

}  // namespace halation::generators::partials
