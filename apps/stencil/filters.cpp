#include "apps/stencil/filters.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "apps/common/command_line.h"
#include "apps/io/error.h"
#include "apps/io/number_text.h"

namespace halation::apps {
namespace {

struct Spelling {
  std::string_view usage;
  halation_filter_kind kind;
  int min_axes = 1;

  [[nodiscard]] std::string_view name() const { return usage.substr(0, usage.find(':')); }
  [[nodiscard]] bool takes_footprint() const {
    return kind == HALATION_FILTER_BOX || kind >= HALATION_FILTER_MEDIAN;
  }
};

constexpr std::array<Spelling, 18> spellings{{{"box:SIZE", HALATION_FILTER_BOX},
                                              {"binomial:SIZE", HALATION_FILTER_BINOMIAL},
                                              {"gaussian:SIGMA", HALATION_FILTER_GAUSSIAN},
                                              {"sobel-x", HALATION_FILTER_SOBEL_X, 2},
                                              {"sobel-y", HALATION_FILTER_SOBEL_Y, 2},
                                              {"sobel", HALATION_FILTER_SOBEL, 2},
                                              {"laplace", HALATION_FILTER_LAPLACE},
                                              {"sharpen", HALATION_FILTER_SHARPEN},
                                              {"laplace4", HALATION_FILTER_LAPLACE4},
                                              {"median:SIZE", HALATION_FILTER_MEDIAN},
                                              {"percentile:P", HALATION_FILTER_PERCENTILE},
                                              {"rank:R", HALATION_FILTER_RANK},
                                              {"erode:SIZE", HALATION_FILTER_ERODE},
                                              {"dilate:SIZE", HALATION_FILTER_DILATE},
                                              {"open:SIZE", HALATION_FILTER_OPEN},
                                              {"close:SIZE", HALATION_FILTER_CLOSE},
                                              {"tophat:SIZE", HALATION_FILTER_WHITE_TOPHAT},
                                              {"black-tophat:SIZE", HALATION_FILTER_BLACK_TOPHAT}}};

// A flag's word, such as gaussian:1,2.
class Word {
 public:
  Word(const char* flag, const std::string& text) : flag_(flag), text_(text) {}

  [[nodiscard]] std::string name() const { return text_.substr(0, text_.find(':')); }
  [[nodiscard]] bool has_numbers() const { return text_.find(':') != std::string::npos; }

  template <class... Parts>
  [[noreturn]] void refuse(const char* what, const Parts&... parts) const {
    fail<UsageError>(flag_, ": ", what, " in ", io::excerpt(text_), parts...);
  }

  // One, or up to `most`. What is no number is NaN.
  [[nodiscard]] std::vector<double> numbers(size_t most) const {
    std::vector<double> all;
    std::istringstream items(has_numbers() ? text_.substr(name().size() + 1) + ',' : ",");
    for (std::string item; std::getline(items, item, ',');) {
      all.push_back(io::parse_number<double>(io::trimmed(item)).value_or(NAN));
    }
    if (all.size() > most) refuse("there are too many numbers", "; it takes up to ", most);
    return all;
  }

  [[nodiscard]] std::vector<double> sizes() const {
    std::vector<double> all = numbers(3);
    const auto is_size = [](double size) { return size >= 1 && std::fmod(size, 1) == 0; };
    if (!std::ranges::all_of(all, is_size)) refuse("a size", " must be a whole number from 1 up");
    return all;
  }

  // `what` is such as "a sigma".
  [[nodiscard]] std::vector<double> lengths(const char* what, size_t most) const {
    std::vector<double> all = numbers(most);
    const auto is_length = [](double length) { return length >= 0 && std::isfinite(length); };
    if (!std::ranges::all_of(all, is_length)) refuse(what, " must be a number from 0 up");
    return all;
  }

 private:
  const char* flag_;
  std::string text_;
};

void read_gaussian(Filter& filter, const Word& word, const FilterWords& words) {
  filter.each_axis = word.lengths("a sigma", 3);
  if (!words.truncate.empty()) {
    filter.truncate = io::parse_number<double>(words.truncate).value_or(-1);
    if (!(filter.truncate >= 0 && std::isfinite(filter.truncate))) {
      fail<UsageError>("--truncate: ", io::excerpt(words.truncate), " is not a number from 0 up");
    }
  }
  if (words.order.empty()) return;
  const std::vector<int> order = parse_integers("--order", words.order);
  if (filter.each_axis.size() == 1) filter.each_axis.resize(order.size(), filter.each_axis[0]);
  if (order.size() != filter.each_axis.size() || order.size() > 3 || std::ranges::min(order) < 0) {
    fail<UsageError>("--order: ", io::excerpt(words.order),
                     " is not a number from 0 up for each axis");
  }
  filter.order.assign(order.begin(), order.end());
}

void read_rank(Filter& filter, const Word& word) {
  const double number = word.numbers(1)[0];
  if (filter.kind == HALATION_FILTER_PERCENTILE) {
    if (!(number >= 0 && number <= 100)) word.refuse("the percentile", " must be from 0 to 100");
    filter.percentile = number;
    return;
  }
  if (!(std::abs(number) < 0x1p53) || std::fmod(number, 1) != 0) {
    word.refuse("the rank", " must be a whole number");
  }
  filter.rank = static_cast<int64_t>(number);
}

void read_footprint(Window& window, const std::string& text,
                    const std::function<Array()>& read_mask) {
  const Word word("--footprint", text);
  if (word.name() == "box") {
    std::get<Filter>(window.form).each_axis = word.sizes();
  } else if (word.name() == "disk") {
    window.footprint = word.lengths("the radius", 1)[0];
  } else if (text == "cross") {
    window.footprint = 1.0;
  } else {
    const Array mask = read_mask().as(HALATION_F64);
    if (std::ranges::count(mask.elements<double>(), 0) == mask.size()) {
      fail<UsageError>("--footprint is empty: it has no element but 0");
    }
    window.footprint = mask;
  }
}

}  // namespace

Window parse_filter(const FilterWords& words, const std::function<Array()>& read_mask) {
  const Word word("--filter", words.filter);
  const auto* found = std::ranges::find(spellings, word.name(), &Spelling::name);
  if (found == spellings.end() || (word.has_numbers() && found->usage == found->name())) {
    fail<UsageError>("--filter: ", io::excerpt(words.filter), " is not one of ", filter_names());
  }
  const bool has_footprint = !words.footprint.empty();
  const bool has_size = found->usage.ends_with("SIZE");
  if (has_footprint && !found->takes_footprint()) {
    fail<UsageError>("--filter ", found->name(), " takes no --footprint");
  }
  if (has_footprint && has_size && word.has_numbers()) {
    fail<UsageError>("--filter ", found->name(), " takes a size or a --footprint, not both");
  }
  if (!has_footprint && found->takes_footprint() && !(has_size && word.has_numbers())) {
    fail<UsageError>("--filter ", found->name(), " needs ",
                     has_size ? "a size after a colon, or " : "",
                     "a --footprint, such as box:5 or disk:2");
  }
  if (found->kind != HALATION_FILTER_GAUSSIAN && !(words.order + words.truncate).empty()) {
    fail<UsageError>("--order and --truncate need --filter gaussian");
  }

  Window window{Filter{found->kind, 0}, found->min_axes};
  auto& filter = std::get<Filter>(window.form);
  if (found->kind == HALATION_FILTER_GAUSSIAN) {
    read_gaussian(filter, word, words);
  } else if (has_size && !has_footprint) {
    filter.each_axis = word.sizes();
  } else if (!has_size && found->takes_footprint()) {
    read_rank(filter, word);
  }
  if (has_footprint) read_footprint(window, words.footprint, read_mask);
  window.min_axes = std::max(window.min_axes, static_cast<int>(filter.each_axis.size()));
  if (const auto* mask = std::get_if<Array>(&window.footprint)) window.min_axes = axes_of(*mask);
  return window;
}

std::string filter_names() {
  std::string names;
  for (const Spelling& known : spellings)
    names.append(names.empty() ? "" : ", ").append(known.usage);
  return names;
}

}  // namespace halation::apps
