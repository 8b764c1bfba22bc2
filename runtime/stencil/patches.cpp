#include "runtime/stencil/patches.h"

#include <bit>
#include <limits>
#include <map>

#include "contract/kernels.h"
#include "contract/stencil.h"
#include "kernels/stencil_table.h"
#include "runtime/core/error.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

using namespace contract::stencil;
using namespace kernels;

// The kernels' order.
constexpr std::array inner_first{x_axis, y_axis, z_axis};
// Of a patch's index. The keys of a vector of patches stay within 32-bit offsets.
constexpr int64_t min_bits = std::bit_width(unsigned{mask_bits * tuned::mask_words}) - 1;
constexpr int64_t max_bits = 26;
// Beside a key of up to 16 bits.
constexpr int64_t short_place_bits = 16;

int word_type(int element) {
  return halation_type_size(element) <= 2 ? HALATION_I32 : HALATION_I64;
}

int64_t parts_of(int element) {
  return halation_type_size(element) == sizeof(int64_t) ? 2 : 1;
}

int64_t key_bytes(int element) {
  return static_cast<int64_t>(halation_type_size(word_type(element))) * parts_of(element);
}

int64_t sum(const Point& values) {
  return values[z_axis] + values[y_axis] + values[x_axis];
}

// The patches that are sorted together.
int64_t lanes_for(bool on_cuda, int element, int64_t bits) {
  if (!on_cuda) {
    return contract::cpu_vector_bytes /
           static_cast<int64_t>(halation_type_size(word_type(element)));
  }
  return std::clamp<int64_t>(tuned::cuda::patch_bytes / key_bytes(element) >> bits, 1,
                             contract::max_grid_side / 2);
}

// `visit` gets the lowest bit and the phase of each step that merges.
template <class Visit>
void for_each_merge(int64_t bits, const Visit& visit) {
  for (int64_t phase = sort_group_bits + 1; phase <= bits; ++phase) {
    // The last step may compare some pairs again, which changes nothing.
    for (int64_t above = phase; above > 0; above -= sort_group_bits) {
      visit(std::max<int64_t>(above - sort_group_bits, 0), phase);
    }
  }
}

struct PatchPlan {
  Keys keys;
  RankRule rule;
  Point bits, outputs;
  Point chunk;  // of a patch's outputs, whose masks are made at once
  std::array<Table, 3> ranges;
  Table boxes;

  [[nodiscard]] int64_t size() const { return int64_t{1} << sum(bits); }
  [[nodiscard]] int64_t words() const { return size() / mask_bits; }
  [[nodiscard]] int64_t mask_bytes(int axis) const {
    return round_up(chunk[axis], mask_outputs) * words() * (ranges[axis].count / 2) * 4;
  }
  [[nodiscard]] int64_t mask_bytes() const {
    return mask_bytes(z_axis) + mask_bytes(y_axis) + mask_bytes(x_axis);
  }
};

class PatchRun {
 public:
  PatchRun(const PatchPlan& plan, Launch& launch) : plan_(&plan), launch_(&launch) {
    counts_[channel_axis] = launch.channels();
    for (const int axis : space_axes) {
      counts_[axis] = ceil_div(launch.output.shape[axis], plan.outputs[axis]);
    }
    lanes_ = lanes_for(launch.launcher.on_cuda(), plan.keys.type, sum(plan.bits));
    if (launch.launcher.on_cuda()) {
      lanes_ = std::min(lanes_, round_up(product(counts_), contract::warp));
      together_ = std::clamp<int64_t>(tuned::cuda::mask_bytes / plan.mask_bytes(), 1, lanes_);
    }
    sorted_ = launch.scratch.take(lanes_ * plan.size() * key_bytes(plan.keys.type));
    planes_ = launch.scratch.take(lanes_ * plan.words() * (sum(plan.bits) + 1) * sizeof(uint32_t));
    for (const int axis : space_axes) {
      if (plan.mask_bytes(axis) >= int64_t{std::numeric_limits<int32_t>::max()}) {
        fail(HALATION_OUT_OF_MEMORY, "the footprint is too large: its masks need ",
             plan.mask_bytes() >> 30, " GiB of scratch");
      }
      masks_[axis] = launch.scratch.take(together_ * plan.mask_bytes(axis));
    }
  }

  void run() const {
    if (launch_->launcher.dry_run) return;
    for (int64_t first = 0; first < product(counts_); first += lanes_) {
      sort(first);
      const int64_t patches = std::min(lanes_, product(counts_) - first);
      for (int64_t lane = 0; lane < patches; lane += together_) {
        choose(first, lane, std::min(together_, patches - lane));
      }
    }
  }

 private:
  template <class Arguments>
  void give_grid(Arguments& arguments, int64_t first) const {
    plan_->keys.give_to(arguments);
    for (size_t index = 0; index < inner_first.size(); ++index) {
      arguments.bits[index] = plan_->bits[inner_first[index]];
      arguments.steps[index] = plan_->outputs[inner_first[index]];
    }
    arguments.counts = {counts_[x_axis], counts_[y_axis]};
    arguments.first_patch = first;
    arguments.pixel_stride = launch_->channels();
  }

  [[nodiscard]] void* word_at(int64_t offset) const {
    return element_at(dense_view(sorted_, word_, {}), offset);
  }

  [[nodiscard]] void* plane_at(int64_t bit, int64_t lane) const {
    return element_at(dense_view(planes_, HALATION_U32, {}),
                      (bit * plan_->words() * lanes_) + lane);
  }

  void sort(int64_t first) const {
    const Launcher& launcher = launch_->launcher;
    const int64_t size = plan_->size();
    const int64_t parts = parts_of(plan_->keys.type);
    const Buffer sorted(sorted_, word_, {{lanes_}, {size, parts * lanes_}, {parts, lanes_}});
    LoadPatches load{};
    give_grid(load, first);
    load.input = rows_of(launch_->input, plan_->keys.kernel_type);
    load.output = sorted;
    launcher.run(LoadPatches::find({.type = plan_->keys.kernel_type}), load);

    using enum MergePatches::Operation;
    const auto merge = MergePatches::find({parts == 2 ? merge_pairs : merge_patches, word_});
    for_each_merge(sum(plan_->bits), [&](int64_t lowest_bit, int64_t phase) {
      launcher.run(merge, {.lowest_bit = lowest_bit, .phase = phase, .output = sorted});
    });
    launcher.run(
        BitPlanes::find({.type = word_}),
        {.input = {word_at((parts - 1) * lanes_), word_, {{lanes_}, {size, parts * lanes_}}},
         .output = planes(0, sum(plan_->bits) + 1, 0, lanes_)});
  }

  [[nodiscard]] Buffer planes(int64_t bit, int64_t bits, int64_t lane, int64_t patches) const {
    return {plane_at(bit, lane),
            HALATION_U32,
            {{patches}, {plan_->words(), lanes_}, {bits, plan_->words() * lanes_}}};
  }

  // Of these patches, for so many outputs along the axis from `first` on.
  [[nodiscard]] Buffer make_masks(int axis, int64_t lane, int64_t patches, int64_t first,
                                  int64_t count) const {
    const int64_t groups = ceil_div(count, mask_outputs);
    const int64_t of_group = mask_outputs * plan_->words();
    const int64_t all = groups * (plan_->ranges[axis].count / 2);
    const Buffer masks(masks_[axis], HALATION_U32,
                       {{mask_outputs},
                        {plan_->words(), mask_outputs},
                        {all, of_group},
                        {patches, all * of_group}});
    int64_t bit = 0;
    for (int inner = x_axis; inner > axis; --inner) bit += plan_->bits[inner];
    launch_->launcher.run(
        RangeMasks::find({.type = HALATION_U32}),
        {.bits = plan_->bits[axis],
         .first = first,
         .groups = groups,
         .ranges = launch_->table(plan_->ranges[axis]),
         .input = planes(bit, std::max<int64_t>(plan_->bits[axis], 1), lane, patches),
         .output = masks});
    return masks;
  }

  // A patch at the end of the tile has fewer, which is known where it goes alone.
  [[nodiscard]] Point outputs_of(int64_t patch, int64_t patches) const {
    Point outputs{};
    patch /= counts_[channel_axis];
    for (const int axis : inner_first) {
      const int64_t start = patches == 1 ? patch % counts_[axis] * plan_->outputs[axis] : 0;
      outputs[axis] = std::min(plan_->outputs[axis], launch_->output.shape[axis] - start);
      patch /= counts_[axis];
    }
    return outputs;
  }

  void choose(int64_t first, int64_t lane, int64_t patches) const {
    Choose given{};
    give_grid(given, first + lane);
    plan_->rule.give_to(given);
    given.boxes = launch_->table(plan_->boxes);
    given.sorted = {
        word_at(lane), word_, {{patches}, {plan_->size(), parts_of(plan_->keys.type) * lanes_}}};
    given.nan_plane = planes(sum(plan_->bits), 1, lane, patches);
    given.nan_plane.rank = 2;
    given.output = rows_of(launch_->output, plan_->keys.kernel_type);

    const Point outputs = outputs_of(first + lane, patches);
    const auto along = [&](size_t index, const auto& body) {
      const int axis = inner_first[index];
      for (int64_t at = 0; at < outputs[axis]; at += plan_->chunk[axis]) {
        given.first[index] = at;
        given.extents[index] = std::min(plan_->chunk[axis], outputs[axis] - at);
        given.masks[index] = make_masks(axis, lane, patches, at, given.extents[index]);
        body();
      }
    };
    const auto kernel = Choose::find({.type = plan_->keys.kernel_type});
    along(2, [&] { along(1, [&] { along(0, [&] { launch_->launcher.run(kernel, given); }); }); });
  }

  const PatchPlan* plan_;
  Launch* launch_;
  int word_ = word_type(plan_->keys.type);
  Point counts_{};
  int64_t lanes_ = 0, together_ = 1;  // patches that are sorted at once, and that are chosen from
  void *sorted_ = nullptr, *planes_ = nullptr;
  std::array<void*, 3> masks_{};
};

}  // namespace

// The fraction is the least that gives SciPy's rank for every count.
RankRule::RankRule(const Window& window, int64_t elements, int type)
    : count(elements), offset(window.rank.among(elements)), fewest(elements) {
  if (!window.skips_nan || !is_float(type)) return;
  fewest = 1;
  offset = window.rank.offset;
  for (int64_t numbers = 1; numbers <= count; ++numbers) {
    const auto share = static_cast<uint64_t>(window.rank.share_of(numbers));
    const uint64_t whole = (share << (rank_fraction_bits / 2)) / numbers;
    const uint64_t rest = (share << (rank_fraction_bits / 2)) % numbers;
    fraction =
        std::max(fraction, (whole << (rank_fraction_bits / 2)) +
                               (((rest << (rank_fraction_bits / 2)) + numbers - 1) / numbers));
  }
}

Patches::Patches(const Planner& planner, const Window& window, const std::vector<Box>& boxes,
                 int type)
    : halo_(window.halo), cost_(INFINITY), type_(type) {
  std::array<std::map<std::pair<int64_t, int64_t>, int64_t>, 3> numbers;
  for (const Box& box : boxes) {
    for (const int axis : inner_first) {
      const std::pair range(box.begin[axis] + halo_.before[axis],
                            box.end[axis] - 1 + halo_.before[axis]);
      const auto [entry, is_new] = numbers[axis].try_emplace(range, std::ssize(numbers[axis]));
      if (is_new) ranges_[axis].insert(ranges_[axis].end(), {range.first, range.second});
      boxes_.push_back(entry->second);
    }
  }
  constexpr int64_t choices = 8;
  for (int64_t choice = 0; choice < choices * choices * choices; ++choice) {
    Point bits{choice / choices / choices, choice / choices % choices, choice % choices};
    for (const int axis : space_axes) {
      bits[axis] += static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(halo_.span(axis))));
    }
    if (sum(bits) < min_bits || sum(bits) > max_bits) continue;
    const bool has_room = sum(bits) + (is_float(type) ? 1 : 0) <= short_place_bits;
    consider(planner, bits, has_room || halation_type_size(type) > 2 ? type : HALATION_F32);
  }
  if (std::isinf(cost_)) {
    fail(HALATION_OUT_OF_MEMORY, "the window is too large: a rank would sort over 2^", max_bits,
         " elements at once in scratch");
  }
}

void Patches::consider(const Planner& planner, const Point& bits, int type) {
  const tuned::Costs& costs = planner.costs();
  const double size = std::ldexp(1, static_cast<int>(sum(bits)));
  const double words = size / mask_bits;
  Point outputs{1, 1, 1, 1};
  int64_t patches = planner.shape[channel_axis];
  double masks = 0;
  for (const int axis : space_axes) {
    outputs[axis] = std::min((int64_t{1} << bits[axis]) - halo_.span(axis), planner.shape[axis]);
    patches *= ceil_div(planner.shape[axis], outputs[axis]);
    const int64_t ranges = std::ssize(ranges_[axis]) / 2;
    masks += static_cast<double>(round_up(outputs[axis], mask_outputs) * ranges * (bits[axis] + 1));
  }
  double passes = 1;
  for_each_merge(sum(bits), [&](int64_t /*lowest_bit*/, int64_t /*phase*/) { ++passes; });
  const double sorting =
      size * ((passes * static_cast<double>(key_bytes(type)) * costs.sort_pass) + costs.patch_key);
  const int64_t lanes = planner.on_cuda ? outputs[x_axis] : round_up(outputs[x_axis], mask_outputs);
  const int64_t boxes = std::ssize(boxes_) / 3;
  const double choosing =
      static_cast<double>(lanes * outputs[y_axis] * outputs[z_axis]) *
      ((words * (costs.word + (costs.box_word * static_cast<double>(boxes)))) + costs.chosen);
  const int64_t sorted = round_up(patches, planner.on_cuda ? 1 : lanes_for(false, type, sum(bits)));
  const double cost =
      ((static_cast<double>(sorted) * sorting) +
       (static_cast<double>(patches) * ((masks * words * costs.mask_bit) + choosing))) /
      static_cast<double>(product(planner.shape));
  if (cost >= cost_) return;
  cost_ = cost;
  bits_ = bits;
  outputs_ = outputs;
  type_ = type;
}

Stage Patches::stage(Planner& planner, const Window& window, const RankRule& rule) const {
  PatchPlan plan{Keys(type_, window), rule, bits_, outputs_, outputs_, {}, planner.add(boxes_)};
  for (const int axis : space_axes) plan.ranges[axis] = planner.add(ranges_[axis]);
  const int64_t most = planner.on_cuda ? tuned::cuda::mask_bytes : tuned::cpu::mask_bytes;
  while (plan.mask_bytes() > most && std::ranges::max(plan.chunk) > mask_outputs) {
    int64_t& longest = *std::ranges::max_element(plan.chunk);
    longest = round_up(longest / 2, mask_outputs);
  }
  return {.types = {type_, type_},
          .halo = halo_,
          .cost = cost_,
          .run = [plan](Launch& launch) { PatchRun(plan, launch).run(); },
          .holds_tile = true,
          .patch = outputs_,
          .patches = tuned::vectors_of_patches * lanes_for(false, type_, sum(bits_))};
}

}  // namespace halation::detail::stencil
