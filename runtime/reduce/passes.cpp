#include "runtime/reduce/passes.h"

#include <algorithm>
#include <utility>

#include "runtime/reduce/partition.h"
#include "runtime/reduce/pass.h"
#include "schedules/tuning/reduce.h"

namespace halation::detail::reduce {
namespace {

namespace tuned = tuning::reduce;

// What is still to be reduced: the input, or the states that a pass has left.
struct Remainder {
  Strategy strategy;
  Fields source, target;
  std::vector<Axis> kept, reduced;
  int64_t first_index = 0;

  void advance(const Axis& axis, int64_t count) {
    for (View& field : source) field.data = element_at(field, count * axis.strides[in_source]);
    target[0].data = element_at(target[0], count * axis.strides[in_values]);
    target[1].data = element_at(target[1], count * axis.strides[in_indices]);
    first_index += count * axis.strides[in_index];
  }
};

// Elements of the reduced axis that make consecutive partial states, `run` for each.
struct Chunk {
  int64_t first, partials, run;
};

// A few less than the most, where that leaves fewer elements over: a launch of their own takes
// those, and cannot share them out. Long runs are whole cache lines.
int64_t even_run(int64_t length, int64_t partials) {
  constexpr int64_t line = tuned::run_multiple, tries = tuned::lengths_tried;
  if (partials == 1) return length;
  const int64_t unit = length / partials >= line * tries ? line : 1;
  const int64_t most = length / partials / unit * unit;
  int64_t best = most;
  for (int64_t run = most; run > most - std::min(tries * unit, most / 4); run -= unit) {
    if (length % run < length % best) best = run;
  }
  return best;
}

std::vector<Chunk> chunks_of(int64_t length, int64_t partials, int64_t addressable) {
  const int64_t run = std::min(even_run(length, partials), addressable);
  std::vector<Chunk> chunks;
  for (int64_t first = 0; first < length;) {
    const int64_t whole = std::min(length - first, addressable) / run;
    chunks.push_back(whole > 0 ? Chunk{first, whole, run} : Chunk{first, 1, length - first});
    first += chunks.back().partials * chunks.back().run;
  }
  return chunks;
}

class Passes {
 public:
  Passes(Call& call, const Problem& problem) : call_(&call), problem_(&problem) {}

  void run(Remainder rest) const {
    // The longest axis first, because that leaves the fewest states.
    rest.reduced = merged(std::move(rest.reduced));
    if (rest.reduced.empty()) rest.reduced.emplace_back();
    std::swap(*std::ranges::max_element(rest.reduced, {}, &Axis::extent), rest.reduced.back());
    const Axis reduced_axis = rest.reduced.back();
    std::vector<Axis> axes = rest.kept;
    axes.insert(axes.end(), rest.reduced.begin(), rest.reduced.end() - 1);

    Pass pass{rest.strategy, false, rest.source,      rest.target,
              reduced_axis,  axes,  rest.first_index, false};
    int64_t addressable = block_limit / std::max<int64_t>(reduced_axis.strides[in_source], 1);
    pass.converts = rest.source[0].type != rest.strategy.accumulator.input ||
                    addressable < std::min(reduced_axis.extent, tuned::min_addressable);
    if (pass.converts) addressable = reduced_axis.extent;
    pass.is_inner = should_run_inner(call_->launcher(), pass);
    const auto chunks =
        chunks_of(reduced_axis.extent, partial_count(call_->launcher(), pass), addressable);

    if (rest.reduced.size() == 1 && chunks[0].run == reduced_axis.extent) {
      pass.strategy = as_last(call_->launcher(), *problem_, pass.strategy, pass.is_inner);
      if (problem_->wants_indices && pass.strategy.accumulator.field_count() == 1) {
        // The kernel's one field is the index.
        pass.target = {rest.target[1]};
        for (Axis& axis : pass.others) axis.strides[in_values] = axis.strides[in_indices];
      }
      pass.others = merged(std::move(pass.others));
      run_pass(*call_, pass);
    } else if (!run_in_halves(rest, pass.output_count() * partials_of(chunks))) {
      call_->with_reusable_scratch([&] { run(reduce_into_states(rest, pass, chunks)); });
    }
  }

 private:
  static int64_t partials_of(const std::vector<Chunk>& chunks) {
    int64_t count = 0;
    for (const Chunk& chunk : chunks) count += chunk.partials;
    return count;
  }

  // Keeps the workspace small by halving the outputs, where they need that and can be.
  [[nodiscard]] bool run_in_halves(Remainder rest, int64_t states) const {
    if (states <= max_partials(call_->launcher())) return false;
    rest.kept = merged(std::move(rest.kept));
    if (rest.kept.empty()) return false;
    const Axis whole = rest.kept.back();
    // Halves of a few channels would each read all the memory.
    if (whole.strides[in_source] < rest.reduced.back().strides[in_source] &&
        whole.extent < tuned::min_halved_width) {
      return false;
    }
    rest.kept.back().extent = whole.extent / 2;
    run(rest);
    rest.advance(whole, whole.extent / 2);
    rest.kept.back().extent = whole.extent - (whole.extent / 2);
    run(rest);
    return true;
  }

  // Along a row, a partial state takes elements that follow one another. Across, it takes every so
  // many, so that neighbouring states read neighbouring memory.
  [[nodiscard]] Remainder reduce_into_states(Remainder rest, const Pass& whole,
                                             const std::vector<Chunk>& chunks) const {
    const Axis& reduced_axis = whole.reduced_axis;
    Axis& partial = rest.reduced.back();
    partial.extent = partials_of(chunks);
    for (int64_t& stride : partial.strides) stride *= whole.is_inner ? chunks[0].run : 1;

    // The states lie densely, in the order of their elements.
    std::vector<Axis*> axes;
    axes.reserve(rest.kept.size() + rest.reduced.size());
    for (Axis& axis : rest.kept) axes.push_back(&axis);
    for (Axis& axis : rest.reduced) axes.push_back(&axis);
    std::ranges::stable_sort(axes, {}, [](const Axis* axis) { return axis->strides[in_source]; });
    Pass pass = whole;
    pass.strategy.is_unsigned = false;
    pass.others.clear();
    int64_t count = 1;
    for (Axis* axis : axes) {
      const Axis seen{axis->extent, {std::exchange(axis->strides[in_source], count), count, count}};
      pass.others.insert(axis == &partial ? pass.others.begin() : pass.others.end(), seen);
      count *= axis->extent;
    }
    rest.source = {};
    for (int field = 0; field < pass.strategy.accumulator.field_count(); ++field) {
      rest.source[field] = call_->scratch(pass.strategy.accumulator.fields[field], {count});
    }

    for (int64_t done = 0; const Chunk& chunk : chunks) {
      Pass part = pass;
      part.others[0].extent = chunk.partials;
      part.others = merged(std::move(part.others));
      part.reduced_axis.extent = chunk.run;
      for (int64_t& stride : part.reduced_axis.strides)
        stride *= whole.is_inner ? 1 : chunk.partials;
      for (size_t field = 0; field < part.source.size(); ++field) {
        part.source[field].data =
            element_at(whole.source[field], chunk.first * reduced_axis.strides[in_source]);
        part.target[field] = rest.source[field];
        part.target[field].data = element_at(rest.source[field], done * partial.strides[in_source]);
      }
      // The next pass adds each state's own place along the partial axis.
      part.first_index +=
          (chunk.first * reduced_axis.strides[in_index]) - (done * partial.strides[in_index]);
      if (chunk.run < chunks[0].run) part.is_inner = should_run_inner(call_->launcher(), part);
      run_pass(*call_, part);
      done += chunk.partials;
    }
    rest.first_index = 0;
    rest.strategy = next_strategy(*problem_, rest.strategy);
    return rest;
  }

  Call* call_;
  const Problem* problem_;
};

}  // namespace

void run_passes(Call& call, const Problem& problem, const View& input, const View& values,
                const View& indices, const AxisSet& reduced) {
  Remainder rest{first_strategy(call.launcher(), problem), {input}, {values, indices}, {}, {}};
  int64_t index_stride = problem.wants_indices ? 1 : 0;
  for (int index = input.rank - 1; index >= 0; --index) {
    Axis axis{input.shape[index], {input.strides[index]}};
    if (axis.extent == 1) continue;
    if (reduced[index]) {
      axis.strides[in_index] = std::exchange(index_stride, index_stride * axis.extent);
    } else {
      axis.strides[in_values] = values.strides[index];
      axis.strides[in_indices] = indices.strides[index];
    }
    // Memory is read forwards.
    if (axis.strides[in_source] < 0) {
      rest.advance(axis, axis.extent - 1);
      for (int64_t& stride : axis.strides) stride = -stride;
    }
    (reduced[index] ? rest.reduced : rest.kept).push_back(axis);
  }
  Passes(call, problem).run(std::move(rest));
}

}  // namespace halation::detail::reduce
