// Numbers a mask's connected regions, in the order of their first elements, or marks those that
// hold a seed.
//
// The CPU joins runs of ones by union-find. That follows pointers until it meets a root, which
// Halide has no loop for, so it is C++. A GPU repeats the passes of generators/partials/regions.h.
#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "contract/pipeline.h"
#include "kernels/partials_table.h"
#include "runtime/pipeline/step.h"
#include "runtime/platform/thread_pool.h"
#include "schedules/tuning/pipeline.h"

namespace halation::detail::pipeline {
namespace {

namespace tuned = tuning::pipeline;

constexpr int seed_mark = 2;

struct Volume {
  Volume(const View& mask, const Step& step)
      : width(mask.shape[mask.rank - 1]),
        height(mask.rank > 1 ? mask.shape[mask.rank - 2] : 1),
        rows(element_count(mask) / width),
        connectivity(step.connectivity),
        is_seeded(step.is_seeded != 0) {}

  int64_t width, height, rows;
  int connectivity;
  bool is_seeded;
};

class RunLabeller {
 public:
  RunLabeller(Call& call, const Volume& volume, const View& mask, const View& labels)
      : volume_(volume),
        mask_(static_cast<const uint8_t*>(mask.data)),
        labels_(labels.data),
        runs_(static_cast<Run*>(call.scratch(volume.rows * room_ * sizeof(Run)))),
        counts_(static_cast<int32_t*>(call.scratch(volume.rows * sizeof(int32_t)))),
        roots_(static_cast<int32_t*>(call.scratch(volume.rows * sizeof(int32_t)))) {}

  // Each thread joins the runs of a band of rows, and then one joins the bands.
  void label(int threads) {
    const int64_t bands = std::min<int64_t>(threads, volume_.rows);
    const auto each_band = [&](const std::function<void(const Interval& rows)>& visit) {
      parallel_for(bands, threads, [&](int64_t band, int /*worker*/) {
        visit(share_of({0, volume_.rows}, bands, band));
      });
    };
    each_band([&](const Interval& rows) {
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
    each_band([&](const Interval& rows) { number_roots(rows); });
    each_band([&](const Interval& rows) {
      for (int64_t row = rows.begin; row < rows.end; ++row)
        volume_.is_seeded ? paint<uint8_t>(row) : paint<int32_t>(row);
    });
  }

 private:
  // A run's parent is one of its region, at or before it. A root's label is first whether its
  // region has a seed.
  struct Run {
    int32_t begin, end, parent, label;
  };

  [[nodiscard]] std::span<Run> runs_of(int64_t row) const {
    return {runs_ + (row * room_), static_cast<size_t>(counts_[row])};
  }
  [[nodiscard]] int32_t id_of(const Run& run) const { return static_cast<int32_t>(&run - runs_); }

  // Of up to 64 marks: a bit for each that is set, and one for each seed.
  static std::pair<uint64_t, uint64_t> bits_of(const uint8_t* marks, int64_t count) {
    std::array<uint64_t, 8> words{};
    count >= 64 ? std::memcpy(words.data(), marks, 64) : std::memcpy(words.data(), marks, count);
    const auto lowest_bits = [](uint64_t bytes) {
      return (bytes & 0x0101010101010101) * 0x0102040810204080 >> 56;
    };
    uint64_t ones = 0, seeds = 0;
    for (size_t word = 0; word < words.size(); ++word) {
      ones |= lowest_bits(words[word]) << (8 * word);
      seeds |= lowest_bits(words[word] / seed_mark) << (8 * word);
    }
    return {ones | seeds, seeds};
  }

  // A sum carries from a seed to just past the end of its run.
  void find_runs(int64_t row) {
    Run *const first = runs_ + (row * room_), *begun = first, *ended = first;
    uint64_t last = 0;
    bool carry = false;
    for (int32_t left = 0; left <= volume_.width; left += 64) {
      const auto [set, seeds] = bits_of(mask_ + (row * volume_.width) + left, volume_.width - left);
      const uint64_t before = set << 1 | std::exchange(last, set >> 63);
      uint64_t sum = 0;
      carry = __builtin_add_overflow(set, seeds + (carry && (seeds & 1) == 0 ? 1 : 0), &sum);
      for (uint64_t bits = set & ~before; bits != 0; bits &= bits - 1, ++begun)
        *begun = {left + std::countr_zero(bits), 0, id_of(*begun), 0};
      for (uint64_t bits = before & ~set; bits != 0; bits &= bits - 1, ++ended) {
        ended->end = left + std::countr_zero(bits);
        ended->label = static_cast<int32_t>(sum >> std::countr_zero(bits) & 1);
      }
    }
    counts_[row] = roots_[row] = static_cast<int32_t>(begun - first);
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
        roots_[row] -= join(runs_of(row), runs_of(other), steps < volume_.connectivity ? 1 : 0);
      }
    }
  }

  // Most runs meet their first neighbour as roots, and take its parent with no search. Returns how
  // many did.
  int32_t join(std::span<Run> own, std::span<Run> others, int slack) {
    int32_t adopted = 0;
    for (auto a = own.begin(), b = others.begin(); a != own.end() && b != others.end();) {
      if (a->begin < b->end + slack && b->begin < a->end + slack) {
        if (a->parent == id_of(*a)) {
          a->parent = b->parent;
          ++adopted;
          if (volume_.is_seeded) runs_[shortened_root(a->parent)].label |= a->label;
        } else if (a->parent != b->parent) {
          unite(shortened_root(a->parent), shortened_root(b->parent));
        }
      }
      ++(a->end < b->end ? a : b);
    }
    return adopted;
  }

  void unite(int32_t first, int32_t second) {
    if (first == second) return;
    const auto [earlier, later] = std::minmax(first, second);
    runs_[later].parent = earlier;
    runs_[earlier].label |= runs_[later].label;
    --roots_[later / room_];
  }

  // A parent in the same band has its own root by then, and passes it on.
  void number_roots(const Interval& rows) {
    int32_t number = std::reduce(roots_, roots_ + rows.begin);
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      for (Run& run : runs_of(row)) {
        if (run.parent == id_of(run) && !volume_.is_seeded) run.label = ++number;
        if (run.parent >= rows.begin * room_) run.parent = runs_[run.parent].parent;
      }
    }
  }

  template <class Label>
  void paint(int64_t row) const {
    Label* const line = static_cast<Label*>(labels_) + (row * volume_.width);
    std::fill_n(line, volume_.width, 0);
    for (const Run& run : runs_of(row)) {
      int32_t root = run.parent;
      while (runs_[root].parent != root) root = runs_[root].parent;
      // Most runs across an edge are so short that they need no loop.
      const auto label = static_cast<Label>(runs_[root].label);
      line[run.begin] = line[run.end - 1] = label;
      if (run.end - run.begin > 2) std::fill(line + run.begin, line + run.end, label);
    }
  }

  Volume volume_;
  int64_t room_ = ceil_div(volume_.width, 2);  // for the runs of a row
  const uint8_t* mask_;
  void* labels_;
  Run* runs_;
  int32_t *counts_, *roots_;  // by row
};

void label_on_cuda(Call& call, const Volume& volume, const View& mask, const View& labels) {
  using enum kernels::Regions::Operation;
  constexpr int word_bits = contract::pipeline::region_word_bits;
  const int64_t across = ceil_div(volume.width, word_bits), count_of_words = volume.rows * across;
  const bool floods = volume.is_seeded && volume.rows == volume.height;
  const auto room = static_cast<int64_t>(
      std::bit_ceil<uint64_t>(ceil_div(std::min<int64_t>(volume.width, word_bits), 2)));
  const int64_t pieces = count_of_words * room;
  const View words = call.scratch(HALATION_I32, {count_of_words});
  const View by_word = call.scratch(
      HALATION_I32, {1, round_up(volume.rows, floods ? tuned::cuda::flood_rows : 1) * across, 1});
  const View parents = call.scratch(HALATION_I32, {pieces});
  const View by_root = call.scratch(HALATION_I32, {pieces});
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
  const Buffer marks(mask.data, HALATION_U32, {{ceil_div(element_count(mask), 4)}});
  const auto run = [&](kernels::Regions::Operation pass, const View& output, int level = 1) {
    call.launcher().run(kernels::Regions::find({.operation = pass, .type = output.type}),
                        {volume.width, volume.height, neighbours, level, marks, flat(words),
                         flat(parents), flat(pass == paint ? by_root : by_word), flat(output)});
  };
  // A dry run goes through every pass once.
  const bool is_dry = call.launcher().dry_run;
  const auto finds = [&](kernels::Regions::Operation test) {
    call.zero(flag);
    run(test, flag);
    int32_t found = 0;
    if (!is_dry) call.fetch(flag, &found);
    return found != 0;
  };
  run(pack, words);
  if (volume.is_seeded) run(pack, by_word, seed_mark);
  for (int test = 0; floods && test < (is_dry ? 1 : tuned::cuda::flood_tests); ++test) {
    for (int pass = 0; pass < tuned::cuda::flood_passes; ++pass) run(flood, by_word);
    if (finds(leak)) continue;
    run(unpack, labels);
    if (!is_dry) return;
  }
  run(seed, parents);
  do {
    for (int round = 0; round < tuned::cuda::region_rounds; ++round) {
      run(hook, parents);
      for (int turn = 0; turn < tuned::cuda::region_jumps; ++turn) run(jump, parents);
    }
  } while (finds(differ));
  if (volume.is_seeded) {
    call.zero(by_root);
    run(mark, by_root);
  } else {
    run(count, by_word);
    scan_on_cuda(call, by_word);
    run(number, by_root);
  }
  run(paint, labels);
}

}  // namespace

void run_components(Launches& launches) {
  Call& call = launches.call;
  const View& mask = mask_of(launches.bindings, launches.step);
  const Volume volume(mask, launches.step);
  if (call.launcher().on_cuda()) return label_on_cuda(call, volume, mask, launches.result);
  RunLabeller labeller(call, volume, mask, launches.result);
  if (!call.launcher().dry_run)
    labeller.label(call.launcher().for_work(element_count(mask)).threads);
}

}  // namespace halation::detail::pipeline
