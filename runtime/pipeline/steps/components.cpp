// Numbers a mask's connected regions, in the order of their first elements.
//
// The CPU joins runs of ones by union-find. That follows pointers until it meets a root, which
// Halide has no loop for, so it is C++. A GPU repeats the passes of generators/partials/regions.h.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "kernels/partials_table.h"
#include "runtime/pipeline/step.h"
#include "runtime/platform/thread_pool.h"
#include "schedules/tuning/pipeline.h"

namespace halation::detail::pipeline {
namespace {

namespace tuned = tuning::pipeline;

struct Volume {
  Volume(const View& mask, int steps)
      : width(mask.shape[mask.rank - 1]),
        height(mask.rank > 1 ? mask.shape[mask.rank - 2] : 1),
        rows(element_count(mask) / width),
        connectivity(steps) {}

  int64_t width, height, rows;
  int connectivity;
};

class RunLabeller {
 public:
  RunLabeller(Call& call, const Volume& volume, const View& mask, const View& labels)
      : volume_(volume),
        mask_(static_cast<const uint8_t*>(mask.data)),
        labels_(static_cast<int32_t*>(labels.data)),
        runs_(static_cast<Run*>(call.scratch(volume.rows * room_ * sizeof(Run)))),
        counts_(static_cast<int32_t*>(call.scratch(volume.rows * sizeof(int32_t)))) {}

  // Each thread joins the runs of a band of rows, and then one joins the bands.
  void label(int threads) {
    const int64_t bands = std::min<int64_t>(threads, volume_.rows);
    const auto each_band =
        [&](const std::function<void(int64_t band, const Interval& rows)>& visit) {
          parallel_for(bands, threads, [&](int64_t band, int /*worker*/) {
            visit(band, share_of({0, volume_.rows}, bands, band));
          });
        };
    each_band([&](int64_t /*band*/, const Interval& rows) {
      for (int64_t row = rows.begin; row < rows.end; ++row) {
        find_runs(row);
        join_to(row, {rows.begin, row});
      }
    });
    const int64_t reach = volume_.rows > volume_.height ? volume_.height + 1 : 1;
    for (int64_t band = 1; band < bands; ++band) {
      const Interval rows = share_of({0, volume_.rows}, bands, band);
      for (int64_t row = rows.begin; row < std::min(rows.end, rows.begin + reach); ++row)
        join_to(row, {0, rows.begin});
    }
    std::vector<int32_t> before(bands + 1);
    each_band(
        [&](int64_t band, const Interval& rows) { before[band + 1] = number_roots(rows, 0); });
    std::partial_sum(before.begin(), before.end(), before.begin());
    each_band([&](int64_t band, const Interval& rows) { number_roots(rows, before[band]); });
    each_band([&](int64_t /*band*/, const Interval& rows) {
      for (int64_t row = rows.begin; row < rows.end; ++row) paint(row);
    });
  }

 private:
  // A run's parent is one of its region, at or before it.
  struct Run {
    int32_t begin, end, parent, label;
  };

  [[nodiscard]] std::span<Run> runs_of(int64_t row) const {
    return {runs_ + (row * room_), static_cast<size_t>(counts_[row])};
  }
  [[nodiscard]] int32_t id_of(const Run& run) const { return static_cast<int32_t>(&run - runs_); }

  void find_runs(int64_t row) {
    const uint8_t* const first = mask_ + (row * volume_.width);
    const auto next = [&](int value, int64_t from) {
      const void* const found = std::memchr(first + from, value, volume_.width - from);
      return static_cast<int32_t>(found != nullptr ? static_cast<const uint8_t*>(found) - first
                                                   : volume_.width);
    };
    Run* run = runs_ + (row * room_);
    for (int32_t begin = next(1, 0); begin < volume_.width; begin = next(1, run++->end))
      *run = {begin, next(0, begin), id_of(*run), 0};
    counts_[row] = static_cast<int32_t>(run - runs_ - (row * room_));
  }

  int32_t shortened_root(int32_t run) {
    while (runs_[run].parent != run) run = runs_[run].parent = runs_[runs_[run].parent].parent;
    return run;
  }

  // To the earlier rows that touch it, among these.
  void join_to(int64_t row, const Interval& among) {
    for (const auto& [deep, down] : {std::pair(0, -1), {-1, -1}, {-1, 0}, {-1, 1}}) {
      const int steps = std::abs(deep) + std::abs(down);
      const int64_t y = (row % volume_.height) + down, other = row + (deep * volume_.height) + down;
      if (steps <= volume_.connectivity && y >= 0 && y < volume_.height && other >= among.begin &&
          other < among.end) {
        join(runs_of(row), runs_of(other), steps < volume_.connectivity ? 1 : 0);
      }
    }
  }

  void join(std::span<Run> own, std::span<Run> others, int slack) {
    for (auto a = own.begin(), b = others.begin(); a != own.end() && b != others.end();) {
      if (a->begin < b->end + slack && b->begin < a->end + slack) {
        const int32_t first = shortened_root(id_of(*a)), second = shortened_root(id_of(*b));
        runs_[std::max(first, second)].parent = std::min(first, second);
      }
      ++(a->end < b->end ? a : b);
    }
  }

  // Returns the last number. A parent in the same band has its own root by then, and passes it on.
  int32_t number_roots(const Interval& rows, int32_t number) {
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      for (Run& run : runs_of(row)) {
        if (run.parent == id_of(run)) run.label = ++number;
        if (run.parent >= rows.begin * room_) run.parent = runs_[run.parent].parent;
      }
    }
    return number;
  }

  void paint(int64_t row) const {
    int32_t* const line = labels_ + (row * volume_.width);
    std::fill_n(line, volume_.width, 0);
    for (const Run& run : runs_of(row)) {
      int32_t root = run.parent;
      while (runs_[root].parent != root) root = runs_[root].parent;
      std::fill(line + run.begin, line + run.end, runs_[root].label);
    }
  }

  Volume volume_;
  int64_t room_ = ceil_div(volume_.width, 2);  // for the runs of a row
  const uint8_t* mask_;
  int32_t* labels_;
  Run* runs_;
  int32_t* counts_;  // by row
};

void label_on_cuda(Call& call, const Volume& volume, const View& mask, const View& labels) {
  using enum kernels::Regions::Operation;
  const int64_t count = element_count(mask);
  const View parents = call.scratch(HALATION_I32, {count});
  const View numbers = call.scratch(HALATION_I32, {1, count, 1});
  const View flag = call.scratch(HALATION_I32, {1});
  int64_t neighbours = 0;
  for (int place = volume.rows > volume.height ? 0 : 9; place < 13; ++place) {
    const int steps =
        std::abs((place % 3) - 1) + std::abs((place / 3 % 3) - 1) + (place < 9 ? 1 : 0);
    if (steps <= volume.connectivity) neighbours |= int64_t{1} << place;
  }
  const auto flat = [](const View& view) {
    return Buffer(view.data, view.type, {{element_count(view)}});
  };
  const auto run = [&](kernels::Regions::Operation pass, const View& output) {
    call.launcher().run(kernels::Regions::find({.operation = pass}),
                        {volume.width, volume.height, neighbours, flat(mask), flat(parents),
                         flat(numbers), flat(output)});
  };
  run(seed, parents);
  for (int32_t differs = 1; differs != 0;) {
    run(hook, parents);
    for (int turn = 0; turn < tuned::cuda::region_jumps; ++turn) run(jump, parents);
    call.zero(flag);
    run(differ, flag);
    differs = 0;
    if (!call.launcher().dry_run) call.fetch(flag, &differs);
  }
  run(roots, numbers);
  scan_on_cuda(call, numbers);
  run(number, labels);
}

}  // namespace

void run_components(Launches& launches) {
  Call& call = launches.call;
  const View& mask = mask_of(launches.bindings, launches.step);
  const Volume volume(mask, launches.step.connectivity);
  if (call.launcher().on_cuda()) return label_on_cuda(call, volume, mask, launches.result);
  RunLabeller labeller(call, volume, mask, launches.result);
  if (!call.launcher().dry_run)
    labeller.label(call.launcher().for_work(element_count(mask)).threads);
}

}  // namespace halation::detail::pipeline
