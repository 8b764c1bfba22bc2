#include "runtime/stencil/small_stage.h"

#include "runtime/core/error.h"
#include "runtime/stencil/small_launch.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

using kernels::Small;
using enum Small::Operation;

std::optional<DeepSteps> deep_form(const Candidate& single, Types types) {
  using Operation = kernels::Steps::Operation;
  const Small::Operation own = single.operation;
  if (types.input != types.output || (own != cross3 && own != dense3 && own != cross5))
    return std::nullopt;
  return deep_steps(own == cross3   ? Operation::cross3
                    : own == dense3 ? Operation::dense3
                                    : Operation::cross5,
                    types.input, single.halo, single.arguments);
}

// `cost` is about how many operations an output takes.
std::optional<Stage> small_stage(const Planner& planner, const Candidates& candidates,
                                 const Halo& halo, double cost) {
  const auto serves_any = [&](const Candidate& candidate) {
    return planner.has(candidates.kernel(candidate, Small::Layout::any));
  };
  const auto usual = std::ranges::find_if(candidates.all, serves_any);
  if (usual == candidates.all.end()) return std::nullopt;
  Stage stage{.types = candidates.types, .halo = halo, .cost = cost};
  if (planner.on_cuda) {
    stage.min_rows = tuned::cuda::small_rows;
    stage.min_columns = tuned::cuda::small_columns;
    stage.continues = [](int64_t /*mode*/, int64_t /*columns*/) { return true; };
    stage.deep = deep_form(*usual, candidates.types);
  } else {
    stage.min_rows = tuned::cpu::small_rows((2 * usual->halo) + 1);
    stage.min_columns = narrowest_vector(candidates.types.input);
    const int64_t edges = int64_t{2} * usual->halo * planner.shape[channel_axis];
    if (edges <= tuned::cpu::max_edge_columns) {
      stage.continues = [least = stage.min_columns + edges](int64_t mode, int64_t columns) {
        return mode != HALATION_BORDER_CONSTANT && columns >= least;
      };
    }
  }
  stage.run = [candidates](Launch& launch) { run_small(candidates, launch); };
  return stage;
}

Candidate dense(Small::Operation operation, int halo, const Window& window) {
  Candidate candidate{operation, halo};
  for (const auto& [offset, weight] : window.all_taps()) {
    candidate.arguments
        .weight[((offset[y_axis] + halo) * ((2 * halo) + 1)) + offset[x_axis] + halo] = weight;
  }
  return candidate;
}

Candidate separable(Small::Operation operation, int halo, const Window& window) {
  Candidate candidate{operation, halo};
  auto& weights = candidate.arguments.weight;
  for (const Tap& tap : window.body) weights[halo + tap.offset[y_axis]] = tap.weight;
  for (const Tap& tap : window.row) weights[(3 * halo) + 1 + tap.offset[x_axis]] = tap.weight;
  return candidate;
}

bool is_off_centre(const Tap& tap) {
  return tap.offset != identity_tap.offset;
}

// The kernels take no NaN under a zero weight, but in the middle of a line.
bool suits_separable(const Window& window, int halo, int type) {
  const auto has_both_arms = [&](const Taps& line) {
    return std::ranges::count_if(line, is_off_centre) == int64_t{2} * halo;
  };
  return is_identity(window.depth) && halo_of(window.body).span(x_axis) == 0 &&
         (!is_float(type) || (has_both_arms(window.body) && has_both_arms(window.row)));
}

void add_mean(Candidates& candidates, const Window& window, int halo) {
  const int side = (2 * halo) + 1;
  const Taps taps = window.all_taps();
  if (std::ssize(taps) == int64_t{side} * side && window.divisor == side * side &&
      std::ranges::all_of(taps, [](const Tap& tap) { return tap.weight == 1; })) {
    candidates.all.push_back({halo == 1 ? mean3 : mean5, halo});
  }
}

void add_narrow(Candidates& candidates, const Planner& planner, const Window& window, int halo) {
  const auto narrow = narrow_sum_for(window, candidates.types);
  if (!narrow) return;
  const bool to_bytes = narrow->result == HALATION_U8;
  std::vector<Candidate> found;
  if (suits_separable(window, halo, HALATION_U8) && (to_bytes || halo == 1)) {
    const auto near = to_bytes ? narrow_separable3 : narrow_separable3_to_i16;
    found.push_back(separable(halo == 1 ? near : narrow_separable5, halo, window));
  }
  if (halo == 1) found.push_back(dense(to_bytes ? narrow_dense3 : narrow_dense3_to_i16, 1, window));
  const std::optional<double> scale = mean_scale_for(window);
  if (planner.on_cuda && !(to_bytes && scale)) return;
  for (Candidate& candidate : found) {
    narrow->give_to(candidate.arguments);
    candidate.arguments.scale = scale.value_or(1);
    candidates.all.push_back(candidate);
  }
}

void add_floats(Candidates& candidates, const Window& window, int sum, int halo) {
  const auto [input, output] = candidates.types;
  if ((sum == HALATION_F64) != (input == HALATION_F64) || sum == HALATION_I64) return;
  const Window scaled = scaled_for_floats(window);
  std::vector<Candidate> found;
  if (input == output) {
    if (suits_separable(window, halo, input))
      found.push_back(separable(halo == 1 ? separable3 : separable5, halo, scaled));
    if (window.elements() == (halo == 1 ? 9 : 25))
      found.push_back(dense(halo == 1 ? full3 : full5, halo, scaled));
    const Taps taps = window.all_taps();
    if (is_star(taps) && (halo == 2 || std::ranges::count_if(taps, is_off_centre) == 4))
      found.push_back(dense(halo == 1 ? cross3 : cross5, halo, scaled));
    found.push_back(dense(halo == 1 ? dense3 : dense5, halo, scaled));
  } else if (halo == 1 && (output == HALATION_F32 || output == HALATION_I16)) {
    found.push_back(dense(output == HALATION_F32 ? dense3_to_f32 : dense3_to_i16, halo, scaled));
  }
  for (Candidate& candidate : found) {
    give_divisor(candidate.arguments, scaled.divisor, sum);
    candidates.all.push_back(candidate);
  }
}

Point centre_of(const Halo& square) {
  return {0, (square.after[y_axis] - square.before[y_axis]) / 2,
          (square.after[x_axis] - square.before[x_axis]) / 2};
}

std::optional<Stage> small_order(const Planner& planner, const Halo& rectangle, const Keys& keys,
                                 bool is_median) {
  const int64_t span = rectangle.span(x_axis);
  if ((span != 2 && span != 4) || rectangle.span(y_axis) != span || rectangle.span(z_axis) > 0) {
    return std::nullopt;
  }
  const int64_t halo = span / 2;
  const auto near = is_median ? median3 : largest3;
  const auto far = is_median ? median5 : largest5;
  Candidate candidate{halo == 1 ? near : far, static_cast<int>(halo)};
  keys.give_to(candidate.arguments);
  const auto side = static_cast<double>((2 * halo) + 1);
  return small_stage(planner,
                     {{keys.type, keys.type}, keys.kernel_type, {candidate}, centre_of(rectangle)},
                     rectangle, is_median ? side * side * side : 2 * side);
}

}  // namespace

bool is_star(const Taps& taps) {
  return std::ranges::all_of(taps,
                             [](const Tap& tap) { return std::ranges::count(tap.offset, 0) >= 2; });
}

std::optional<Stage> small_sum(const Planner& planner, const Window& window, Types types) {
  if (window.halo.furthest() > 2 || window.halo.span(z_axis) > 0) return std::nullopt;
  const int halo = window.halo.furthest() <= 1 ? 1 : 2;
  const int sum = working_type(window, types);
  std::optional<Stage> stage;
  kernel_types(types, sum, [&](Types ends) {
    // The CPU's two passes convert more types themselves.
    if (!planner.on_cuda && halo == 2 && ends.input != types.input) return true;
    Candidates candidates{ends};
    if (ends.input == ends.output && ends == types) add_mean(candidates, window, halo);
    if (ends == types) add_narrow(candidates, planner, window, halo);
    add_floats(candidates, window, sum, halo);
    stage = small_stage(planner, candidates, window.halo,
                        static_cast<double>(std::max<size_t>(window.tap_count(), 9)));
    return stage.has_value();
  });
  return stage;
}

std::optional<Stage> small_mean_of_numbers(const Planner& planner, const Window& plain, int type,
                                           double divisor) {
  if (plain.halo.furthest() > 2 || plain.halo.span(z_axis) > 0) return std::nullopt;
  const int halo = plain.halo.furthest() <= 1 ? 1 : 2;
  const Window scaled = scaled_for_floats(plain);
  Candidates candidates{{type, type}};
  if (suits_separable(plain, halo, type)) {
    candidates.all.push_back(
        separable(halo == 1 ? numbers_separable3 : numbers_separable5, halo, scaled));
  }
  if (halo == 1) candidates.all.push_back(dense(numbers_dense3, halo, scaled));
  for (Candidate& candidate : candidates.all) give_divisor(candidate.arguments, divisor, type);
  return small_stage(planner, candidates, plain.halo, 24);
}

std::optional<Stage> small_largest(const Planner& planner, const Halo& rectangle,
                                   const Keys& keys) {
  return small_order(planner, rectangle, keys, false);
}

std::optional<Stage> small_median(const Planner& planner, const Halo& rectangle, const Keys& keys) {
  return small_order(planner, rectangle, keys, true);
}

Stage small_gradient(const Planner& planner, const Halo& halo, int type) {
  auto stage = small_stage(planner, {{type, type}, 0, {{gradient3, 1}}, centre_of(halo)}, halo, 30);
  if (!stage) fail(HALATION_UNSUPPORTED, "this build has no code for that device");
  return *std::move(stage);
}

}  // namespace halation::detail::stencil
