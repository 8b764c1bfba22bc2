// A line takes a loop over each level, whose steps the host works out from the line's length. For
// a footprint, such as
//
//   min(j in -r..r, i in -r..r if i * i + j * j <= r * r: a[y + j, x + i])
//
// each call first lists the pieces of each level, by three small steps: the size of the piece that
// starts at each point, a running count of each size, and the points in the order of that count.
#include "compiler/planner/rewrites/open_runs.h"

#include <algorithm>
#include <bit>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/rewrites/levels.h"
#include "compiler/planner/rewrites/stages.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::rewrites;

class Pieces {
 public:
  Pieces(PlannedGraph& graph, const Array& parent, Op op, Value term, std::vector<OpenRange> ranges,
         const std::vector<Slide>& slides)
      : graph_(graph),
        parent_(parent),
        op_(op),
        neutral_(neutral_of(graph, op, term)),
        ranges_(std::move(ranges)),
        slides_(slides),
        levels_(graph, parent, op, term, slides) {}

  static Value neutral_of(Graph& graph, Op op, Value term) {
    return op == Op::add ? graph.convert(graph.integer(0), term->kind) : worst_of(graph, op, term);
  }

  bool add_levels() {
    if (graph_.on_cuda && !levels_.may_be_stored()) return false;
    if (graph_.on_cuda && slides_.size() == 1) return levels_.add(tuned::cuda_line_radix);
    while (levels_.count() <= tuned::open_levels &&
           levels_.size_of(levels_.count() - 1) * tuned::open_radix <= widest(ranges_.back())) {
      if (!levels_.add(tuned::open_radix)) return false;
    }
    return true;
  }

  Value of_line() {
    const OpenRange& range = ranges_[0];
    std::vector<Value> parts;
    Value rest = range.length;
    for (int level = levels_.count(); level-- > 0;) {
      const Value size = number(levels_.size_of(level));
      const int steps = graph_.add_derived_axis("piece", make(Op::floor_divide, rest, size));
      const Value start =
          make(Op::add, make(Op::add, range.first, make(Op::subtract, range.length, rest)),
               make(Op::multiply, graph_.index(steps), size));
      graph_.axes[steps].first = number(0);
      const Value all = graph_.reduce(op_, {graph_.axes[steps].variable}, piece(level, {start}));
      const Value has_steps = make(Op::less, number(0), graph_.extent(steps));
      parts.push_back(op_ == Op::add ? all : choose(has_steps, all, neutral_));
      rest = make(Op::modulo, make(Op::maximum, rest, number(0)), size);
    }
    return combined(graph_, op_, parts);
  }

  Value of_footprint(Value is_live) {
    const auto length = [&](int which) {
      return make(Op::maximum, ranges_[which].length, number(0));
    };
    // One point past the last keeps the lists from being empty.
    const Value count = make(Op::multiply, length(0), length(1));
    const int points = graph_.add_derived_axis("point", make(Op::add, count, number(1)));
    const Value point = graph_.index(points);
    const Value row =
        graph_.within(make(Op::floor_divide, point, length(1)), {0, widest(ranges_[0])});
    const Value column =
        graph_.within(make(Op::modulo, point, length(1)), {0, widest(ranges_[1]) - 1});
    const Value level = in_memory(
        "levels", choose(make(Op::less, point, count), level_at(is_live, row, column), number(-1)));

    const int kinds = added_axis(graph_, levels_.count());
    const Value starts = make(Op::equal, level, graph_.index(kinds));
    const Wide most = Wide{widest(ranges_[0])} * widest(ranges_[1]);
    const int ranks = add_array("counts", Scan{starts, points}, {kinds, points}, most);
    const Value rank = graph_.make(Op::read, graph_.indices({kinds, points}), ArrayId{ranks});
    const Value pitch = number(std::bit_ceil(static_cast<uint64_t>(widest(ranges_[1]))));
    const Value place = make(Op::add, make(Op::multiply, row, pitch), column);
    const Scatter in_order{
        make(Op::multiply, starts, place), make(Op::subtract, rank, number(1)), {points}};
    const int lists =
        add_array("pieces", in_order, {kinds, added_axis(graph_, static_cast<int64_t>(most), 1)},
                  place->range.high);

    std::vector<Value> parts;
    for (int own = 0; own < levels_.count(); ++own) {
      // Pieces overlap only at the end of a run.
      const Wide steps = std::clamp<Wide>(2 * most / levels_.size_of(own), 1, most);
      const int step = graph_.add_variable({none, {0, steps - 1}});
      const Value listed =
          graph_.make(Op::read, {number(own), graph_.variable(step)}, ArrayId{lists});
      const Value found = graph_.make(Op::read, {number(own), count}, ArrayId{ranks});
      const Value term =
          piece(own, {make(Op::add, ranges_[0].first, make(Op::floor_divide, listed, pitch)),
                      make(Op::add, ranges_[1].first, make(Op::modulo, listed, pitch))});
      // The lowering ends the loop there.
      const Value is_listed = make(Op::less, graph_.variable(step), found);
      parts.push_back(
          graph_.reduce(op_, {step}, choose(is_listed, term, neutral_of(graph_, op_, term))));
    }
    return combined(graph_, op_, parts);
  }

 private:
  Value make(Op op, Value a, Value b) { return graph_.make(op, {a, b}); }
  Value choose(Value test, Value a, Value b) { return graph_.make(Op::select, {test, a, b}); }
  Value number(Wide value) { return graph_.integer(value); }
  [[nodiscard]] int64_t widest(const OpenRange& range) const {
    return graph_.count(range.variable);
  }

  // It covers the variables' values from these on.
  Value piece(int level, std::vector<Value> starts) {
    for (size_t each = 0; each < starts.size(); ++each) {
      const int64_t more = each + 1 == starts.size() ? levels_.size_of(level) - 1 : 0;
      const Range all = graph_.variables[ranges_[each].variable].range;
      Value& start = starts[each] = graph_.within(starts[each], {all.low, all.high - more});
      if (slides_[each].sign < 0) start = make(Op::subtract, number(-more), start);
    }
    return graph_.on_cuda ? levels_.stored_piece(level, starts) : levels_.piece(level, starts);
  }

  // Of the piece that starts at a point, or -1. Those of a sum lie end to end, the longest first.
  Value level_at(Value is_live, Value row, Value column) {
    const auto& [down, along] = std::tie(ranges_[0], ranges_[1]);
    const auto is_live_at = [&](Value value) {
      const auto inside = [&](const OpenRange& range, Value own) {
        const Range all = graph_.variables[range.variable].range;
        return std::pair(
            graph_.variable(range.variable),
            make(Op::maximum, make(Op::minimum, own, number(all.high)), number(all.low)));
      };
      return replaced(graph_, is_live,
                      {inside(down, make(Op::add, down.first, row)), inside(along, value)});
    };
    const Value other = make(Op::subtract, along.value, along.first);
    const auto nearest_gap = [&](Value distance, Value to_end) {
      const Value gap = choose(make(Op::less, distance, number(0)), to_end, distance);
      const Value all =
          graph_.reduce(Op::minimum, {along.loop}, choose(is_live_at(along.value), to_end, gap));
      return graph_.within(all, {0, widest(along)});
    };
    // The live points before it in its run, and those from it on.
    const Value before =
        nearest_gap(make(Op::subtract, make(Op::subtract, column, other), number(1)), column);
    const Value after =
        nearest_gap(make(Op::subtract, other, column), make(Op::subtract, along.length, column));
    const Value length = make(Op::add, before, after);
    Value found = number(-1);
    for (int level = 0; level < levels_.count(); ++level) {
      const Value size = number(levels_.size_of(level));
      const Value is_aligned = make(Op::equal, make(Op::modulo, before, size), number(0));
      const Value fits = make(Op::less_equal, size, after);
      if (op_ == Op::add) {
        const Value is_covered =
            make(Op::less, before, make(Op::subtract, length, make(Op::modulo, length, size)));
        found =
            choose(is_covered,
                   choose(make(Op::minimum, is_aligned, fits), number(level), number(-1)), found);
      } else {
        const Value starts =
            make(Op::maximum, make(Op::minimum, is_aligned, fits), make(Op::equal, after, size));
        found = choose(make(Op::less_equal, size, length),
                       choose(starts, number(level), number(-1)), found);
      }
    }
    return found;
  }

  Value in_memory(const std::string& name, Value body) {
    const Value read = staged(graph_, parent_, name, body);
    graph_.kept_in_memory.insert(read->array());
    return read;
  }

  int add_array(const std::string& name, const Definition& step, const std::vector<int>& axes,
                Wide most) {
    return graph_.add_array(
        {step, parent_.stage_name() + '.' + name, parent_.span, axes, HALATION_I64, {0, most}});
  }

  PlannedGraph& graph_;
  const Array& parent_;
  Op op_;
  Value neutral_;
  std::vector<OpenRange> ranges_;
  std::vector<Slide> slides_;
  Levels levels_;
};

}  // namespace

Value from_open_runs(PlannedGraph& graph, const Array& parent, Op op, Value term,
                     const std::vector<OpenRange>& given) {
  std::vector<OpenRange> ranges = given;
  Value is_live = nullptr;
  if (ranges.size() == 2) {
    const std::set<int> own{ranges[0].variable, ranges[1].variable};
    if (term->op != Op::select || !std::ranges::includes(own, term->operands[0]->variables) ||
        term->operands[2] != Pieces::neutral_of(graph, op, term->operands[1])) {
      return nullptr;
    }
    is_live = term->operands[0];
    term = term->operands[1];
  }
  std::vector<Slide> slides;
  for (const OpenRange& range : ranges) {
    const std::optional<Slide> slide = slide_of(graph, term, range.variable);
    if (!slide || place_from_last(graph, term, slide->axis) > (graph.on_cuda ? 2 : 1))
      return nullptr;
    slides.push_back(*slide);
  }
  if (place_from_last(graph, term, slides.front().axis) <
      place_from_last(graph, term, slides.back().axis)) {
    std::ranges::reverse(slides);
    std::ranges::reverse(ranges);
  }
  const Wide points =
      Wide{graph.count(ranges.front().variable)} * graph.count(ranges.back().variable);
  if (ranges.size() > 2 || op == Op::multiply ||
      graph.count(ranges.back().variable) < tuned::min_open_line ||
      (is_live != nullptr && (slides[0].axis == slides[1].axis || points > tuned::max_weights)) ||
      magnitudes(term->range).high * points >= (Wide{1} << 56)) {
    return nullptr;
  }
  Pieces pieces(graph, parent, op, term, ranges, slides);
  if (!pieces.add_levels()) return nullptr;
  note(graph, parent, "its window is made of runs that windows share");
  return is_live != nullptr ? pieces.of_footprint(is_live) : pieces.of_line();
}

}  // namespace halation::compiler
