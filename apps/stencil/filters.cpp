#include "apps/stencil/filters.h"

#include <algorithm>
#include <array>

#include "apps/io/error.h"
#include "apps/io/number_text.h"

namespace halation::apps {
namespace {

struct Spelling {
  std::string_view usage;
  halation_filter_kind kind;
  int min_axes = 1;
};

constexpr std::array<Spelling, 12> spellings{{{"box:SIZE", HALATION_FILTER_BOX},
                                              {"binomial:SIZE", HALATION_FILTER_BINOMIAL},
                                              {"gaussian:SIGMA", HALATION_FILTER_GAUSSIAN},
                                              {"sobel-x", HALATION_FILTER_SOBEL_X, 2},
                                              {"sobel-y", HALATION_FILTER_SOBEL_Y, 2},
                                              {"sobel", HALATION_FILTER_SOBEL, 2},
                                              {"laplace", HALATION_FILTER_LAPLACE},
                                              {"sharpen", HALATION_FILTER_SHARPEN},
                                              {"laplace4", HALATION_FILTER_LAPLACE4},
                                              {"median:SIZE", HALATION_FILTER_MEDIAN},
                                              {"erode:SIZE", HALATION_FILTER_ERODE},
                                              {"dilate:SIZE", HALATION_FILTER_DILATE}}};

// With its colon, where it has one.
std::string_view name_in(std::string_view text) {
  return text.substr(0, std::min(text.find(':'), text.size()) + 1);
}

}  // namespace

Window parse_filter(std::string_view text) {
  const auto* found = std::ranges::find(spellings, name_in(text),
                                        [](const Spelling& known) { return name_in(known.usage); });
  if (found == spellings.end()) {
    fail<UsageError>("--filter: ", io::excerpt(text), " is not one of ", filter_names());
  }
  const std::string_view number = text.substr(name_in(text).size());
  double parameter = 0;
  double side = 3;
  if (found->usage.ends_with("SIZE")) {
    side = parameter = io::parse_number<int>(number).value_or(0);
    if (side < 1 || side > HALATION_MAX_WINDOW) {
      fail<UsageError>("--filter: the size in ", io::excerpt(text), " must be 1 to ",
                       HALATION_MAX_WINDOW);
    }
  } else if (found->usage.ends_with("SIGMA")) {
    parameter = io::parse_number<double>(number).value_or(-1);
    side = 8 * parameter;
    if (!(side >= 0 && side < HALATION_MAX_WINDOW)) {
      fail<UsageError>("--filter: the sigma in ", io::excerpt(text), " must be from 0 to under ",
                       HALATION_MAX_WINDOW / 8.0);
    }
  }
  const double cost = found->kind == HALATION_FILTER_MEDIAN ? 8 * side * side : 2 * side;
  return {Filter{found->kind, parameter}, cost, found->min_axes};
}

std::string filter_names() {
  std::string names;
  for (const Spelling& known : spellings)
    names.append(names.empty() ? "" : ", ").append(known.usage);
  return names;
}

}  // namespace halation::apps
