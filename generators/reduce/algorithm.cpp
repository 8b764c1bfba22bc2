#include "generators/reduce/algorithm.h"

#include "contract/reduce.h"

namespace halation::generators::reduce {

using namespace Halide;

namespace {

using State = Accumulator::State;

Expr output_count(const Reduction& pass) {
  return pass.x.extent * pass.y.extent;
}

// By a multiplication, whose factor depends on no loop. Neither is negative.
Expr quotient(const Expr& value, const Expr& divisor) {
  const Expr by = cast<uint32_t>(divisor);
  const Expr shift = 32 - count_leading_zeros(by - 1);
  const Expr factor = cast<uint32_t>(((cast<uint64_t>(1) << (31 + shift)) + (by - 1)) / by);
  return cast<int32_t>(mul_shift_right(cast<uint32_t>(value) * 2, factor, 32) >> shift);
}

// The x and y of an output. Any past the last is that one.
std::pair<Expr, Expr> place_of(const Reduction& pass, const Expr& output) {
  const Expr flat = min(output, output_count(pass) - 1);
  const Expr row = quotient(flat, pass.x.extent);
  return {unsafe_promise_clamped(flat - row * pass.x.extent, 0, pass.x.extent - 1),
          unsafe_promise_clamped(row, 0, pass.y.extent - 1)};
}

using Term = std::function<State(const Expr& r)>;

// states(at) = the sum of the terms `first`, `first + stride` and so on.
void sum_strided(Strided& s, const Reduction& pass, const std::vector<Var>& at, const Term& term_at,
                 bool is_one_element, const Expr& first, const Expr& stride, int together) {
  // Past the end, the last element is read again: a branch would keep the loads apart.
  const Accumulator& sum = pass.accumulator;
  const Expr last = pass.r.extent - 1;
  s.iteration = RDom(0, together, 0, last / (stride * together) + 1, "iteration");
  const Expr r = (s.iteration.y * together + s.iteration.x) * stride + first;
  const State term = term_at(unsafe_promise_clamped(min(r, last), 0, last));
  s.states(at) = sum.identity;
  const State state = state_of(s.states(at));
  if (sum.ignores_repeats) {
    s.states(at) = sum.combine(state, term);
    return;
  }
  const State next = select(r <= last, term, sum.identity);
  s.states(at) = is_one_element ? sum.append(state, next) : sum.combine(state, next);
}

// z is the last of `at`.
void sum_output(Strided& s, const Reduction& pass, const std::vector<Var>& at, const Expr& output,
                const Expr& first, const Expr& stride, int together) {
  const std::pair place = place_of(pass, output);
  const Term term = [&](const Expr& r) {
    return state_of(pass.term(place.first, place.second, at.back(), r));
  };
  sum_strided(s, pass, at, term, pass.in_word() == 1, first, stride, together);
}

Tuple stored_if(const Expr& condition, Tuple fields) {
  for (size_t field = 0; field < fields.size(); ++field) {
    fields[field] = select(condition, fields[field], undef(fields[field].type()));
  }
  return fields;
}

}  // namespace

Expr Reduction::element_of(const Expr& word, const Expr& place) const {
  if (in_word() == 1) return word;
  const Expr bits = word >> cast(word.type(), place * element.bits());
  return reinterpret(element, cast(UInt(element.bits()), bits));
}

void define_terms(Reduction& pass, const std::vector<ImageParam>& carried) {
  const Var x("x"), y("y"), z("z"), r("r");
  const Expr offset = pass.offset(x, y, z, r);
  const auto term = [&](int place) {
    Element element{pass.element_of(pass.input(offset), place), {}, r * pass.in_word() + place};
    for (const ImageParam& fields : carried) element.carried.push_back(fields(offset));
    return pass.accumulator.term(element);
  };
  State state = term(0);
  for (int place = 1; place < pass.in_word(); ++place) {
    state = pass.accumulator.append(state, term(place));
  }
  pass.term(x, y, z, r) = state;
}

InOrder reduce_in_order(const Reduction& pass) {
  InOrder a{{pass}};
  const Accumulator& sum = pass.accumulator;
  const std::vector<Var> at{a.x, a.y, a.z};
  a.r = RDom(0, pass.r.extent, "r");
  a.total(at) = sum.identity;
  a.total(at) = sum.append(state_of(a.total(at)), state_of(pass.term(a.x, a.y, a.z, a.r)));
  a.output(at) = sum.result(state_of(a.total(at)));
  return a;
}

InParts reduce_in_parts(const Reduction& pass, int width, int rows) {
  InParts a{{pass}, rows};
  const Accumulator& sum = pass.accumulator;
  const std::vector<Var> at{a.x, a.y, a.z};
  const Var part("part");
  // The last part moves inwards.
  const auto start = [&](const Expr& index) { return min(index * width, pass.r.extent - width); };
  // The max() keeps a row's offset among its neighbours apart, so that it is worked out only once.
  const Expr row = pass.offset(a.x / rows * rows, a.y, a.z, 0) + a.x % rows * max(pass.x.stride, 0);
  a.parts(a.element, a.x, a.y, a.z, part) = pass.input(row + start(part) + a.element);

  // One update takes a whole part, so that all its elements can come of the same loads.
  a.part = RDom(0, (pass.r.extent + width - 1) / width, "iteration");
  a.total(at) = sum.identity;
  State state = state_of(a.total(at));
  for (int index = 0; index < width; ++index) {
    const Expr position = start(a.part) + index;
    const std::vector<Expr> nothing(contract::reduce::max_fields - 1, cast<int64_t>(0));
    const State term = sum.term({a.parts(index, a.x, a.y, a.z, a.part), nothing, position});
    state = sum.append(
        state, sum.ignores_repeats ? term : select(position >= a.part * width, term, sum.identity));
  }
  a.total(at) = state;
  a.output(at) = sum.result(state_of(a.total(at)));
  return a;
}

InLanes reduce_in_lanes(const Reduction& pass, int lanes) {
  InLanes a{{pass}, lanes};
  const Accumulator& sum = pass.accumulator;
  const std::vector<Var> at{a.lane, a.x, a.y, a.z};
  const auto term = [&](const Expr& r) { return state_of(pass.term(a.x, a.y, a.z, r)); };
  Func states = a.partial;
  const auto state = [&](const Expr& lane) { return state_of(states(lane, a.x, a.y, a.z)); };

  // The odd terms come first, so that every later run fills the lanes.
  const Expr head = (pass.r.extent - 1) % lanes + 1;
  a.iteration = RDom(0, (pass.r.extent - 1) / lanes, "iteration");
  const State first = term(a.lane);
  a.partial(at) = sum.ignores_repeats ? first : select(a.lane < head, first, sum.identity);
  a.partial(at) = sum.append(state(a.lane), term(head + a.iteration * lanes + a.lane));

  for (int half = lanes / 2; half > 0; half /= 2) {
    Func& halved = a.halves.emplace_back("halved" + std::to_string(half));
    halved(at) = sum.combine(state(a.lane), state(a.lane + half));
    states = halved;
  }
  a.output(a.x, a.y, a.z) = sum.result(state(0));
  return a;
}

InTiles reduce_in_tiles(const Reduction& pass, TileShape shape, int together) {
  InTiles a{{pass}, {}, shape};
  const std::vector<Var> at{a.lane, a.item, a.z};
  const Expr output = a.item * shape.lanes + a.lane;
  sum_output(a, pass, at, output, 0, 1, together);
  // Unsigned, or Halide narrows a lane's items by it, and no longer knows how many there are.
  const Expr exists = cast<uint32_t>(output) < cast<uint32_t>(output_count(pass));
  a.output(at) = stored_if(exists, pass.accumulator.result(state_of(a.states(at))));
  return a;
}

InWords reduce_in_words(const Reduction& pass, int together) {
  InWords a{{pass}, {}};
  const std::pair place = place_of(pass, a.lane);
  const Term term = [&](const Expr& r) {
    const Expr word = pass.input(pass.offset(place.first, place.second, a.z, r));
    return pass.accumulator.term({pass.element_of(word, a.item), {}, r});
  };
  sum_strided(a, pass, {a.lane, a.item, a.z}, term, true, 0, 1, together);
  a.output(a.x, a.y, a.z) =
      pass.accumulator.result(state_of(a.states(a.x / pass.in_word(), a.x % pass.in_word(), a.z)));
  return a;
}

InGroups reduce_in_groups(const Reduction& pass, TileShape shape, const Expr& group_bits,
                          int together) {
  InGroups a{{pass}, {}};
  const Accumulator& sum = pass.accumulator;
  const Var tile("tile");
  const std::vector<Var> at{a.lane, a.item, tile, a.z};
  const Expr bits = cast<uint32_t>(group_bits);
  const Expr size = 1 << bits;
  const Expr count = shape.size() >> bits;
  sum_output(a, pass, at, tile * count + ((a.item * shape.lanes + a.lane) >> bits),
             a.lane & (size - 1), size, together);
  a.joined = join_groups({a.lane, a.item, tile, a.z, shape, size, count}, state_of(a.states(at)),
                         sum.identity, sum.combine);
  a.output(a.lane, tile, a.z) = stored_if(
      a.lane < count && tile * count + a.lane < output_count(pass), sum.result(a.joined.result()));
  return a;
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
