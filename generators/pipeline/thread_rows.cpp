#include "generators/pipeline/thread_rows.h"

#include <ranges>

#include "generators/pipeline/intrinsics.h"

namespace halation::generators::pipeline {

using namespace Halide;
using compiler::Op;
using compiler::Value;

namespace {

constexpr int word_bytes = 4;

// An index that is at most `reach` outside an axis of at least `least`, with no division.
Expr folded(Expr index, const Expr& extent, halation_border mode, int reach, int least) {
  const int gap = mode == HALATION_BORDER_SYMMETRIC ? 1 : 0;
  for (; mode != HALATION_BORDER_EDGE && reach > 0; reach -= std::max(least - 1, 1)) {
    if (mode == HALATION_BORDER_WRAP) {
      index = select(index < 0, index + extent, index >= extent, index - extent, index);
    } else {
      index = max(index, -gap - index);
      index = min(index, 2 * extent - 2 + gap - index);
    }
  }
  return clamp(index, 0, extent - 1);
}

bool fit_bytes(const std::map<int, int>& weights, halation_type type) {
  return std::ranges::all_of(std::views::values(weights), [&](int weight) {
    return compiler::range_of(type).contains({weight, weight});
  });
}

}  // namespace

ThreadRows::ThreadRows(const Kernel& kernel, Tile& tile, std::function<Expr(Value)> index_of)
    : kernel_(kernel), tile_(tile), index_of_(std::move(index_of)) {}

// A read that has no border is inside, and so may take any.
halation_border ThreadRows::border_of(int array, int axis) const {
  for (const Value node : nodes_under(kernel_.fused().formulas())) {
    if (node->op != Op::read || node->array() != array) continue;
    for (const Value index : node->operands) {
      if (index->op == Op::border && index->axis() == axis) return index->mode();
    }
  }
  return HALATION_BORDER_EDGE;
}

Func ThreadRows::define_rows(Value read, bool follows_rows) {
  const int array = read->array(), stride = kernel_.pixel_stride(array);
  const compiler::Halo reach = kernel_.fused().reach(graph_, domain_);
  const compiler::TileSize size = kernel_.thread_tile();
  const auto bordered = [&](int axis, const Expr& index) {
    const bool is_x = axis == domain_.x;
    const auto most = static_cast<int>(magnitudes(is_x ? reach.x : reach.y).high);
    return folded(index, kernel_.extents.at(axis), border_of(array, axis), most,
                  is_x ? size.columns : size.rows);
  };
  const auto load = [&](const Expr& column) {
    std::vector<Expr> place;
    for (const int axis : graph_.arrays[array].axes) {
      const bool is_channel = stride > 1 && place.size() + 1 == read->operands.size();
      const Expr row = frame_.top + frame_.y;
      place.push_back(axis == domain_.x ? column
                      : axis == domain_.y && follows_rows
                          ? (kernel_.step.is_padded ? bordered(axis, row) : row)
                      : is_channel ? Expr(0)
                                   : index_of_(read->operands[place.size()]));
    }
    std::ranges::reverse(place);
    return kernel_.reads.at(array)(place);
  };
  const Expr column = frame_.left * stride + frame_.x;
  Func rows("rows" + std::to_string(tile_.rows.size()));
  if (!kernel_.step.is_padded) {
    rows(frame_.at(frame_.x, frame_.y)) = load(column);
    return rows;
  }
  // Halide takes its bounds on the reads for facts.
  const Expr plain =
      load(unsafe_promise_clamped(column, 0, kernel_.extents.at(domain_.x) * stride - 1));
  const Expr source =
      bordered(domain_.x, frame_.left + frame_.x / stride) * stride + frame_.x % stride;
  const bool is_aligned = kernel_.variant == Variant::aligned_interior;
  const Expr apart = is_aligned ? load(source) : kept_apart(load(source));
  const int multiple = is_aligned ? contract::pipeline::aligned_elements : 1;
  const auto after = static_cast<int>((reach.x.high + multiple - 1) / multiple * multiple);
  const Expr is_inside = frame_.left >= static_cast<int>(-reach.x.low) &&
                         frame_.left + size.columns + after <= kernel_.extents.at(domain_.x);
  rows(frame_.at(frame_.x, frame_.y)) = select(frame_.x >= 0 && frame_.x < size.columns * stride,
                                               plain, when_inside(is_inside, plain, apart));
  return rows;
}

// Of a read that goes along any row, such as a resize's.
std::optional<compiler::Halo> ThreadRows::halo_in_row(Value read) const {
  const Value along = read->operands[graph_.dense_position(read->array())];
  const auto is_along_x = [&](Value index) { return moves_along(graph_, index, domain_.x); };
  const std::optional<compiler::Range> offsets = near_offsets(graph_, along, domain_.x, domain_);
  if (!offsets || std::ranges::count_if(read->operands, is_along_x) > 1) return std::nullopt;
  return compiler::Halo{*offsets, {}};
}

std::optional<ThreadRows::Place> ThreadRows::place_of(Value read) {
  if (read->op != Op::read || !kernel_.on_cuda() || !kernel_.is_interior() ||
      (kernel_.variant != Variant::aligned_interior && !kernel_.step.is_padded) ||
      !kernel_.step.streamed.contains(read->array())) {
    return std::nullopt;
  }
  const std::vector<int>& axes = graph_.arrays[read->array()].axes;
  std::optional<compiler::Halo> halo = near_halo(graph_, read, domain_);
  const bool follows_rows = halo.has_value();
  if (!halo && !kernel_.step.is_padded) halo = halo_in_row(read);
  const int stride = kernel_.pixel_stride(read->array());
  const auto is_place = [&](Value index) {
    return follows_rows ? moves(graph_, index, domain_) : moves_along(graph_, index, domain_.x);
  };
  const auto has_other_border = [&](Value index) {
    return index->op == Op::border && is_place(index) &&
           (!kernel_.step.is_padded || index->mode() != border_of(read->array(), index->axis()));
  };
  if (!halo || halo->x.size() > 1 || halo->y.size() > 1 ||
      axes[graph_.dense_position(read->array())] != domain_.x ||
      (stride > 1 && !read->operands.back()->is_constant()) ||
      std::ranges::any_of(read->operands, has_other_border)) {
    return std::nullopt;
  }
  std::vector<Value> key = read->operands;
  std::erase_if(key, is_place);
  if (stride > 1) key.pop_back();
  const auto [found, is_new] = tile_.rows_of.try_emplace({read->array(), key}, tile_.rows.size());
  if (is_new) tile_.rows.push_back(define_rows(read, follows_rows));
  const int channel = stride > 1 ? static_cast<int>(read->operands.back()->range.low) : 0;
  return Place{found->second, stride, (static_cast<int>(halo->x.low) * stride) + channel,
               static_cast<int>(halo->y.low)};
}

Expr ThreadRows::element(Value read) {
  const std::optional<Place> at = place_of(read);
  if (!at) return {};
  return tile_.rows[at->rows](frame_.at(frame_.x * at->stride + at->column, frame_.y + at->row));
}

// `weights` are by column. Which words those lie in is known once x is unrolled.
Expr ThreadRows::with_row(Expr sum, const Place& first, const std::map<int, int>& weights) const {
  const int low = weights.begin()->first, high = weights.rbegin()->first;
  const Expr start = frame_.x * first.stride + low;
  for (int word = 0; word * word_bytes <= high - low + word_bytes - 1; ++word) {
    std::vector<Expr> by_phase, bytes;
    const Expr own = min(start / word_bytes + word, (start + (high - low)) / word_bytes);
    for (int phase = 0; phase < word_bytes; ++phase) {
      uint32_t packed = 0;
      for (const auto& [column, weight] : weights) {
        const int byte = column - low + phase - (word * word_bytes);
        if (byte >= 0 && byte < word_bytes) packed |= (weight & 0xffU) << (8 * byte);
      }
      by_phase.emplace_back(static_cast<int32_t>(packed));
      bytes.push_back(
          tile_.rows[first.rows](frame_.at(own * word_bytes + phase, frame_.y + first.row)));
    }
    sum = add_byte_products(sum, bytes, mux(start % word_bytes, by_phase),
                            !fit_bytes(weights, HALATION_U8));
  }
  return sum;
}

Expr ThreadRows::take_byte_products(compiler::Linear& sum) {
  constexpr compiler::Range bytes{-128, 255};
  if (kernel_.variant != Variant::aligned_interior) return {};
  struct Row {
    Place first;
    std::map<int, int> weights = {};
    std::vector<compiler::Linear::Term> terms = {};
  };
  std::map<std::pair<size_t, int>, Row> rows;
  for (const compiler::Linear::Term& term : sum.terms) {
    const bool is_byte = term.part->op == Op::read &&
                         contract::type_size(graph_.arrays[term.part->array()].type) == 1;
    const std::optional<Place> at =
        is_byte && bytes.contains({term.factor, term.factor}) ? place_of(term.part) : std::nullopt;
    if (!at) continue;
    Row& row = rows.try_emplace({at->rows, at->row}, Row{*at}).first->second;
    row.weights[at->column] += static_cast<int>(term.factor);
    row.terms.push_back(term);
  }
  Expr all;
  for (const auto& [first, weights, terms] : std::views::values(rows)) {
    const auto taps = std::ssize(weights);
    if (taps < 2 || weights.rbegin()->first - weights.begin()->first > word_bytes * (taps - 1) ||
        (!fit_bytes(weights, HALATION_U8) && !fit_bytes(weights, HALATION_I8))) {
      continue;
    }
    all = with_row(all.defined() ? all : Expr(0), first, weights);
    for (const auto& [part, factor] : terms) sum.add(part, -factor);
  }
  return all;
}

}  // namespace halation::generators::pipeline
