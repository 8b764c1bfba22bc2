#include "generators/stencil/patches.h"

#include "contract/sorting_network.h"
#include "contract/stencil.h"

namespace halation::generators::stencil {

using namespace Halide;
using contract::stencil::mask_bits;
using contract::stencil::mask_outputs;
using contract::stencil::sort_group;
using contract::stencil::sort_group_bits;

namespace {

using Key = std::vector<Expr>;

Expr natural(const Expr& value) {
  return cast<uint32_t>(value);
}

// The first element's column, row and plane.
std::vector<Expr> origin_of(const PatchGrid& grid, const Expr& patch) {
  Expr rest = natural(grid.first + patch);
  const auto digit = [&](const Expr& base) {
    const Expr whole = rest;
    rest = whole / natural(base);
    return cast<int32_t>(whole - rest * natural(base));
  };
  const Expr channel = digit(grid.pixel_stride);
  const Expr x = digit(grid.counts[0]) * grid.steps[0] * grid.pixel_stride + channel;
  const Expr y = digit(grid.counts[1]) * grid.steps[1];
  return {x, y, cast<int32_t>(rest) * grid.steps[2]};
}

Key either(bool takes_larger, const Key& a, const Key& b) {
  if (a.size() == 1) return {takes_larger ? max(a[0], b[0]) : min(a[0], b[0])};
  const Expr swaps = b[0] < a[0];
  const Key& first = takes_larger ? a : b;
  const Key& second = takes_larger ? b : a;
  return {select(swaps, first[0], second[0]), select(swaps, first[1], second[1])};
}

Key smaller(const Key& a, const Key& b) {
  return either(false, a, b);
}

Key larger(const Key& a, const Key& b) {
  return either(true, a, b);
}

SortStep sort_step(Type word) {
  SortStep s;
  s.output(s.patch, Var("index"), Var("part")) = undef(word);
  s.group = RDom(0, extent_of(s.output, 1) / sort_group, "group");
  return s;
}

// A group that runs downwards takes its members in reverse.
Expr member(const SortStep& s, int number, const Expr& lowest_bit, const Expr& phase) {
  const Expr group = natural(s.group);
  const Expr low = natural(lowest_bit);
  const Expr base =
      ((group >> low) << (low + sort_group_bits)) | (group & ((natural(1) << low) - 1));
  const Expr reversal = ((base >> natural(phase)) & 1) * (sort_group - 1);
  return below(cast<int32_t>(base | ((reversal ^ number) << low)), extent_of(s.output, 1));
}

void store_group(SortStep& s, const std::vector<Key>& keys, const Expr& lowest_bit,
                 const Expr& phase) {
  std::vector<Expr> indices, parts, values;
  for (int number = 0; number < sort_group; ++number) {
    for (int part = 0; part < std::ssize(keys[number]); ++part) {
      indices.push_back(member(s, number, lowest_bit, phase));
      parts.emplace_back(part);
      values.push_back(keys[number][part]);
    }
  }
  s.output(s.patch, scatter(indices), scatter(parts)) = gather(values);
}

Expr count_bits(const Expr& word) {
  return cast<int32_t>(popcount(word));
}

// Three words of one weight are as many bits as their sum and their carry, which saves a count.
Expr count_bits(std::vector<Expr> words) {
  Expr count = 0;
  for (int weight = 1; !words.empty(); weight *= 2) {
    std::vector<Expr> carries;
    for (; words.size() >= 3; words.resize(words.size() - 2)) {
      const auto last = words.end() - 3;
      carries.push_back((last[0] & last[1]) | (last[2] & (last[0] | last[1])));
      last[0] = last[0] ^ last[1] ^ last[2];
    }
    for (const Expr& word : words) count += count_bits(word) * weight;
    words = carries;
  }
  return count;
}

// The place of the set bit that has so many below it.
Expr nth_bit(std::vector<Expr> words, Expr before) {
  Expr place = 0;
  for (int half = static_cast<int>(words.size()) / 2; half > 0; half /= 2) {
    const Expr lower = count_bits(std::vector(words.begin(), words.begin() + half));
    const Expr is_above = before >= lower;
    before -= select(is_above, lower, 0);
    for (int at = 0; at < half; ++at) words[at] = select(is_above, words[half + at], words[at]);
    place += select(is_above, half * mask_bits, 0);
  }
  Expr word = words[0];
  for (int width = mask_bits / 2; width > 0; width /= 2) {
    const Expr lower = count_bits(word & ((1 << width) - 1));
    const Expr is_above = before >= lower;
    before -= select(is_above, lower, 0);
    word = select(is_above, word >> width, word);
    place += select(is_above, width, 0);
  }
  return place;
}

}  // namespace

Type sorted_word(Type element) {
  return Int(element.bits() <= 16 ? 32 : 64);
}

int sorted_parts(Type element) {
  return element.bits() == 64 ? 2 : 1;
}

SortStep load_patches(const ImageParam& input, const PatchGrid& grid, const Elements& keys,
                      const Expr& last_number) {
  const Type word = sorted_word(input.type());
  const Type bits = UInt(word.bits());
  SortStep s = sort_step(word);
  s.origin(s.patch) = Tuple(origin_of(grid, s.patch));

  std::vector<Key> group;
  for (int number = 0; number < sort_group; ++number) {
    const Expr place = natural(s.group * sort_group + number);
    Expr rest = place;
    std::vector<Expr> at;
    for (int axis = 0; axis < 3; ++axis) {
      const Expr offset = cast<int32_t>(rest & ((natural(1) << natural(grid.bits[axis])) - 1));
      rest = rest >> natural(grid.bits[axis]);
      // What lies past the input is in no output's window.
      at.push_back(min(s.origin(s.patch)[axis] + offset * (axis == 0 ? grid.pixel_stride : 1),
                       input.dim(axis).extent() - 1));
    }
    const Expr key = keys.load(read_in_range(input, at));
    Expr low = cast(bits, place);
    if (last_number.defined()) {
      low = low | select(key > last_number, cast(bits, extent_of(s.output, 1)), 0);
    }
    if (sorted_parts(input.type()) == 2) {
      group.push_back({key, reinterpret(word, low)});
    } else {
      const Expr high = reinterpret(bits, cast(word, key)) << (word.bits() / 2);
      group.push_back({reinterpret(word, high | low)});
    }
  }
  store_group(s, sorted_by_network(group, smaller, larger), 0, sort_group_bits);
  return s;
}

SortStep merge_patches(Type word, int parts, const Expr& lowest_bit, const Expr& phase) {
  SortStep s = sort_step(word);
  std::vector<Key> group(sort_group);
  for (int number = 0; number < sort_group; ++number) {
    for (int part = 0; part < parts; ++part) {
      group[number].emplace_back(s.output(s.patch, member(s, number, lowest_bit, phase), part));
    }
  }
  for (int gap = sort_group / 2; gap > 0; gap /= 2) {
    for (int low = 0; low < sort_group; ++low) {
      if ((low & gap) != 0) continue;
      const Key first = smaller(group[low], group[low + gap]);
      group[low + gap] = larger(group[low], group[low + gap]);
      group[low] = first;
    }
  }
  store_group(s, group, lowest_bit, phase);
  return s;
}

BitPlanes bit_planes(const ImageParam& places) {
  BitPlanes p;
  Expr word = natural(0);
  for (int index = 0; index < mask_bits; ++index) {
    const Expr place = natural(places(p.patch, p.word * mask_bits + index));
    word = word | select((place & (natural(1) << natural(p.bit))) != 0, Expr(1U << index), 0);
  }
  p.output(p.patch, p.word, p.bit) = word;
  return p;
}

// A comparison goes from the lowest bit to the highest, for a word of places at once.
RangeMasks range_masks(const ImageParam& planes, const Expr& bits, const ImageParam& ranges,
                       const Expr& first, const Expr& groups) {
  RangeMasks m;
  m.bit = RDom(0, bits, "bit");
  FuncRef compared = m.compared(m.at, m.word, m.range, m.patch);
  compared = Tuple(natural(0), ~natural(0));
  const Expr is_clear = ~read_in_range(planes, {m.patch, m.word, m.bit});
  const Expr range = cast<int32_t>(natural(m.range) / natural(groups));
  const Expr output = first + (m.range - range * groups) * mask_outputs + m.at;
  std::vector<Expr> next;
  for (const int end : {0, 1}) {
    const Expr limit = natural(output + read_in_range(ranges, {2 * range + end}));
    const Expr is_set = natural(0) - ((limit >> natural(m.bit)) & 1);
    next.push_back((is_clear & is_set) | (compared[end] & (is_clear | is_set)));
  }
  compared = Tuple(next);
  // Up to the last, and not before the first.
  m.output(m.at, m.word, m.range, m.patch) = compared[1] & ~compared[0];
  return m;
}

PatchRank choose_in_patches(const Chosen& chosen, const PatchGrid& grid, Type element,
                            const Elements& keys, const RankRule& rule, int unrolled) {
  PatchRank r;
  const std::vector<Expr> at{r.x, r.y, r.z};
  const Expr words = chosen.masks[0].dim(1).extent();
  const Expr boxes = chosen.boxes.width() / 3;
  const auto in_ranges = [&](const Expr& word, const std::function<Expr(int axis)>& range) {
    Expr all = ~natural(0);
    for (int axis = 0; axis < 3; ++axis) {
      const Expr group =
          range(axis) * groups_in(chosen.extents[axis], mask_outputs) + at[axis] / mask_outputs;
      all =
          all & read_in_range(chosen.masks[axis], {at[axis] % mask_outputs, word, group, r.patch});
    }
    return all;
  };
  const auto in_box = [&](const Expr& word, const Expr& box) {
    return in_ranges(word, [&](int axis) { return read_in_range(chosen.boxes, {3 * box + axis}); });
  };

  Expr rank = rule.offset;
  Expr is_nan = cast<bool>(0);
  if (element.is_float()) {
    const auto nan_word = [&](const Expr& word) {
      return read_in_range(chosen.nan_plane, {r.patch, word});
    };
    r.nan_words = RDom(0, boxes, 0, words, "nan_word");
    r.nan_words.where(nan_word(words - 1) != 0);
    r.nan_words.where(nan_word(r.nan_words.y) != 0);
    r.nans(r.x, r.y, r.z, r.patch) = 0;
    r.nans(r.x, r.y, r.z, r.patch) +=
        count_bits(in_box(r.nan_words.y, r.nan_words.x) & nan_word(r.nan_words.y));
    const Expr numbers = rule.count - r.nans(r.x, r.y, r.z, r.patch);
    rank = rule.among(numbers);
    is_nan = numbers < rule.fewest;
  }

  r.box = RDom(1, boxes - 1, "box");
  FuncRef held = r.held(r.x, r.word, r.y, r.z, r.patch);
  held = in_ranges(r.word, [](int /*axis*/) { return 0; });
  held = held | in_box(r.word, r.box);

  // How many are yet to pass. Then the last words that began with none too many: that number, the
  // first one's index, and their bits.
  FuncRef walk = r.walk(r.x, r.y, r.z, r.patch);
  std::vector<Expr> state{rank, 0, 0};
  state.resize(3 + unrolled, natural(0));
  walk = Tuple(state);
  r.words = RDom(0, words / unrolled, "words");
  const Expr reaches = walk[0] >= 0;
  std::vector<Expr> next, kept;
  for (int step = 0; step < unrolled; ++step) {
    next.emplace_back(r.held(r.x, r.words * unrolled + step, r.y, r.z, r.patch));
    kept.emplace_back(walk[3 + step]);
    state[3 + step] = select(reaches, next[step], kept[step]);
  }
  state[0] = walk[0] - count_bits(next);
  state[1] = select(reaches, walk[0], walk[1]);
  state[2] = select(reaches, r.words * unrolled, walk[2]);
  walk = Tuple(state);
  r.index(r.x, r.y, r.z, r.patch) =
      select(is_nan, words * mask_bits - 1, walk[2] * mask_bits + nth_bit(kept, walk[1]));

  r.output(r.x, r.y, r.z) = undef(element);
  RDom& out = r.over_output = RDom(0, chosen.extents[0], 0, chosen.extents[1], 0, chosen.extents[2],
                                   0, chosen.masks[0].dim(3).extent(), "output");
  std::vector<Expr> target = origin_of(grid, out[3]);
  for (int axis = 0; axis < 3; ++axis) {
    target[axis] += (chosen.first[axis] + out[axis]) * (axis == 0 ? grid.pixel_stride : 1);
    out.where(is_below(target[axis], extent_of(r.output, axis)));
    target[axis] = below(target[axis], extent_of(r.output, axis));
  }
  const Expr found =
      read_in_range(chosen.sorted, {out[3], r.index(out[0], out[1], out[2], out[3])});
  const Expr key = sorted_parts(element) == 2 ? found : found >> (found.type().bits() / 2);
  r.output(target) = keys.store(cast(key_type(element), key));
  return r;
}

}  // namespace halation::generators::stencil
