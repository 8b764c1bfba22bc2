// Takes a long run of equal terms from levels, each of which folds a few values of the one before.
//
//   sum(i in 0..50: a[x + i])
//
// gains fours[x] = a[x] + ... + a[x + 3], and sixteens[x] from four of those. It is then three
// sixteens and three elements. A footprint, such as a disk, is a run in each of its rows. The
// built-in box and footprint filters work the same way.
#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/reach.h"
#include "compiler/planner/rewrites/constants.h"
#include "compiler/planner/rewrites/levels.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/stages.h"
#include "compiler/planner/rewrites/taps.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::rewrites;

// Offsets along the two axes.
struct Run {
  int64_t row, first, length;
};

struct Piece {
  int level;
  int64_t row, offset;
};

struct Cover {
  int radix = 2, levels = 0;
  std::vector<Piece> pieces = {};

  [[nodiscard]] double work() const {
    return (levels * (radix + tuned::level_work)) + static_cast<double>(pieces.size());
  }
};

// The pieces of a minimum or maximum may overlap.
Cover cover_with(const std::vector<Run>& runs, int radix, int levels, bool overlaps) {
  Cover cover{radix, levels};
  for (const auto& [row, first, length] : runs) {
    int level = 0;
    int64_t size = 1;
    for (; level < levels && size * radix <= length; ++level) size *= radix;
    for (int64_t done = 0; done < length; done += size) {
      for (; !overlaps && done + size > length; --level) size /= radix;
      cover.pieces.push_back({level, row, first + std::min(done, length - size)});
    }
  }
  return cover;
}

Cover best_cover(const std::vector<Run>& runs, bool overlaps, int max_levels) {
  const int64_t longest = std::ranges::max(runs, {}, &Run::length).length;
  Cover best = cover_with(runs, 2, 0, overlaps);
  for (int radix = 2; radix <= tuned::max_radix; ++radix) {
    int64_t size = radix;
    for (int levels = 1; size <= longest && levels <= max_levels; ++levels, size *= radix) {
      Cover cover = cover_with(runs, radix, levels, overlaps);
      if (cover.work() < best.work()) best = std::move(cover);
    }
  }
  return best;
}

// A window whose live points all have one term.
struct Footprint {
  Value term = nullptr;
  std::vector<bool> live;
  std::vector<Value> constants = {};  // that other points of a minimum or maximum give
};

std::optional<Footprint> footprint_of(Graph& graph, Value window) {
  const std::vector<Value> terms = weighed_terms(graph, window);
  if (terms.empty()) {
    if (window->bound().size() > 1) return std::nullopt;
    return Footprint{window->operands[0], std::vector(graph.count(window->bound()[0]), true)};
  }
  Footprint footprint;
  for (const Value term : terms) {
    const bool is_dead = is_dead_tap(graph, window, term);
    if (!is_dead && footprint.term != nullptr && term != footprint.term) return std::nullopt;
    if (!is_dead) footprint.term = term;
    if (is_dead && window->reduction().op != Op::add &&
        std::ranges::count(footprint.constants, term) == 0) {
      footprint.constants.push_back(term);
    }
    footprint.live.push_back(!is_dead);
  }
  return footprint.term != nullptr ? std::optional(footprint) : std::nullopt;
}

class Doubler {
 public:
  Doubler(PlannedGraph& graph, const Array& parent, Value window, Footprint footprint)
      : graph_(graph), parent_(&parent), window_(window), footprint_(std::move(footprint)) {}

  Value doubled() {
    for (const int variable : window_->bound()) {
      const std::optional<Slide> slide = slide_of(graph_, footprint_.term, variable);
      if (!slide) return nullptr;
      slides_.push_back(*slide);
    }
    // Runs lie along the rows in memory.
    const auto place = [&](const Slide& slide) {
      return place_from_last(graph_, footprint_.term, slide.axis);
    };
    is_turned_ = place(slides_.front()) < place(slides_.back());
    if (is_turned_) std::ranges::reverse(slides_);
    const bool is_line = slides_.size() == 1;
    if (place(slides_.front()) > 1 || (!is_line && slides_[0].axis == slides_[1].axis) ||
        (graph_.on_cuda && is_line && std::ssize(footprint_.live) <= tuned::max_cuda_line)) {
      return nullptr;
    }
    const Cover cover = best_cover(runs(), op_ != Op::add,
                                   graph_.on_cuda && !is_line ? tuned::max_cuda_levels : 16);
    // Levels pass the image's ends, which what they read must be stored for, unless it is shallow.
    const Slide& outer = slides_.front();
    const bool stores = (graph_.on_cuda || place(outer) > 0) && is_deep(outer.axis);
    const auto taps = static_cast<double>(std::ranges::count(footprint_.live, true));
    if (cover.levels == 0 || cover.work() + (stores ? tuned::store_work : 0) >= taps)
      return nullptr;
    // A CUDA tile has no room for the levels of a line this tall.
    return from_levels(cover, graph_.on_cuda && is_line && place(outer) > 0);
  }

 private:
  [[nodiscard]] bool is_deep(int axis) const {
    Reach reach(graph_, [](int /*array*/) { return false; });
    return std::ranges::any_of(nodes_under({footprint_.term}), [&](Value node) {
      return node->op == Op::read && !reach.is_shallow(node->array(), axis);
    });
  }

  [[nodiscard]] std::vector<Run> runs() const {
    const auto offset = [&](const Slide& slide, int64_t step) {
      return slide.sign * (static_cast<int64_t>(graph_.variables[slide.variable].range.low) + step);
    };
    const int64_t columns = graph_.count(slides_.back().variable);
    const int64_t rows = std::ssize(footprint_.live) / columns;
    std::set<std::pair<int64_t, int64_t>> points;
    for (int64_t point = 0; point < rows * columns; ++point) {
      const int64_t row = is_turned_ ? point % rows : point / columns;
      const int64_t column = is_turned_ ? point / rows : point % columns;
      if (footprint_.live[point])
        points.emplace(slides_.size() > 1 ? offset(slides_[0], row) : 0,
                       offset(slides_.back(), column));
    }
    std::vector<Run> all;
    for (const auto& [row, column] : points) {
      if (all.empty() || all.back().row != row || all.back().first + all.back().length != column)
        all.push_back({row, column, 0});
      ++all.back().length;
    }
    return all;
  }

  Value from_levels(const Cover& cover, bool from_memory) {
    Levels levels(graph_, *parent_, op_, footprint_.term, slides_);
    while (levels.count() <= cover.levels) {
      if (!levels.add(cover.radix)) return nullptr;
    }
    std::vector<Value> terms = footprint_.constants;
    for (const auto& [level, row, offset] : cover.pieces) {
      std::vector<Value> offsets{graph_.integer(offset)};
      if (slides_.size() > 1) offsets.insert(offsets.begin(), graph_.integer(row));
      const bool is_stored = from_memory && level > 0 && levels.may_be_stored();
      terms.push_back(is_stored ? levels.stored_piece(level, offsets)
                                : levels.piece(level, offsets));
    }
    const Value all = combined(graph_, op_, terms);
    return all->is_integer() ? graph_.within(all, window_->range) : all;
  }

  PlannedGraph& graph_;
  const Array* parent_;
  Value window_;
  Op op_ = window_->reduction().op;
  Footprint footprint_;
  std::vector<Slide> slides_;  // down, if there are two, and then across
  bool is_turned_ = false;     // whether the window names them the other way round
};

}  // namespace

void double_runs(PlannedGraph& graph) {
  rewrite_reductions(graph, [&](const Array& parent, Value window) -> Value {
    if (!is_window(graph, window) || window->bound().size() > 2 ||
        window->reduction().op == Op::multiply || window->range == range_of(HALATION_I64)) {
      return nullptr;
    }
    const std::optional<Footprint> footprint = footprint_of(graph, window);
    const Value doubled =
        footprint ? Doubler(graph, parent, window, *footprint).doubled() : nullptr;
    if (doubled != nullptr) note(graph, parent, "its window is made of runs that windows share");
    return doubled;
  });
}

}  // namespace halation::compiler
