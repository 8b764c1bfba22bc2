#include "apps/io/plot.h"

#include <algorithm>
#include <sstream>

#include "apps/io/csv.h"

namespace halation::io {
namespace {

constexpr int64_t max_bars = 400;
constexpr double width = 960, height = 480, top = 60, bottom = 420, right = 930;
constexpr double digit_width = 7.7;

// The length of a character that XML allows at the start of this UTF-8, or 0.
size_t character_length(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return lead >= ' ' ? 1 : 0;
  const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || length > text.size()) return 0;
  uint32_t code = lead & (0x7F >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    code = (code << 6) | (byte & 0x3F);
  }
  const bool is_allowed =
      length == 4   ? code >= 0x10000 && code <= 0x10FFFF
      : length == 3 ? (code >= 0x800 && code < 0xD800) || (code >= 0xE000 && code < 0xFFFE)
                    : true;
  return is_allowed ? length : 0;
}

// A file's name may hold any bytes.
std::string escaped(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const size_t length = character_length(text);
    if (text[0] == '<' || text[0] == '>' || text[0] == '&') {
      safe += "&#" + std::to_string(text[0]) + ';';
    } else {
      safe += length > 0 ? text.substr(0, length) : "?";
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return safe;
}

// 1, 2 or 5 times a power of ten, of which six or fewer reach `largest`.
int64_t tick_step(int64_t largest) {
  for (int64_t power = 1;; power *= 10) {
    for (const int64_t step : {power, 2 * power, 5 * power}) {
      if ((largest - 1) / step < 6) return step;
    }
  }
}

class Chart {
 public:
  explicit Chart(const Array& table)
      : table_(table),
        rows_(table.shape[0]),
        rows_a_bar_(std::max<int64_t>(1, (rows_ + max_bars - 1) / max_bars)),
        bars_((rows_ + rows_a_bar_ - 1) / rows_a_bar_),
        step_(tick_step(largest(0, rows_))),
        highest_(step_ * std::max<int64_t>(1, (largest(0, rows_) + step_ - 1) / step_)),
        left_(50 + (digit_width * static_cast<double>(std::to_string(highest_).size()))) {}

  std::string draw(std::string_view title) {
    svg_ << R"(<svg xmlns="http://www.w3.org/2000/svg" width=")" << width << R"(" height=")"
         << height << R"(" viewBox="0 0 )" << width << ' ' << height
         << R"(" font-family="sans-serif" font-size="12" text-anchor="middle">)" << '\n'
         << R"(<rect width="100%" height="100%" fill="white"/>)" << '\n';
    label(width / 2, 32, escaped(title), R"( font-size="16")");
    label(0, 0, "count", R"svg( transform="translate(20 240) rotate(-90)")svg");
    label((left_ + right) / 2, height - 14,
          rows_a_bar_ == 1 ? "attribute"
                           : "attribute (a bar shows the largest count of " +
                                 std::to_string(rows_a_bar_) + " neighbours)");
    draw_grid();
    draw_bars();
    if (rows_ == 0) label((left_ + right) / 2, (top + bottom) / 2, "Nothing was selected");
    svg_ << "</svg>\n";
    return svg_.str();
  }

 private:
  [[nodiscard]] int64_t largest(int64_t first, int64_t end) const {
    int64_t count = 0;
    for (int64_t row = first; row < end; ++row) {
      count = std::max(count, table_.elements<int64_t>()[(2 * row) + 1]);
    }
    return count;
  }

  [[nodiscard]] std::string attribute(int64_t row) const {
    std::string text;
    append_element(text, table_, 2 * row);
    return text;
  }

  [[nodiscard]] double level(int64_t count) const {
    return bottom - ((bottom - top) * static_cast<double>(count) / static_cast<double>(highest_));
  }

  void label(double x, double y, const std::string& text, const char* style = "") {
    svg_ << R"(<text x=")" << x << R"(" y=")" << y << '"' << style << '>' << text << "</text>\n";
  }

  void draw_grid() {
    for (int64_t count = 0; count <= highest_; count += step_) {
      svg_ << R"(<path d="M)" << left_ << ' ' << level(count) << 'H' << right << R"(" stroke=")"
           << (count == 0 ? "#444" : "#ddd") << "\"/>\n";
      label(left_ - 8, level(count) + 4, std::to_string(count), R"( text-anchor="end")");
    }
  }

  void draw_bars() {
    if (rows_ == 0) return;
    const double pitch = (right - left_) / static_cast<double>(bars_);
    const double bar_width = std::min(pitch < 5 ? pitch : 0.8 * pitch, 120.0);
    const size_t digits = std::max(attribute(0).size(), attribute(rows_ - 1).size());
    const double label_width = digit_width * static_cast<double>(digits + 2);
    double free_from = 0;
    for (int64_t bar = 0; bar < bars_; ++bar) {
      const int64_t first = bar * rows_a_bar_;
      const int64_t last = std::min(first + rows_a_bar_, rows_) - 1;
      const int64_t count = largest(first, last + 1);
      const double middle = left_ + (pitch * (static_cast<double>(bar) + 0.5));
      // No count is 0, so no bar may vanish.
      const double y = std::min(level(count), bottom - 1);
      svg_ << R"(<rect x=")" << middle - (bar_width / 2) << R"(" y=")" << y << R"(" width=")"
           << bar_width << R"(" height=")" << bottom - y << R"(" fill="#2f6fb0"><title>)"
           << attribute(first) << (last > first ? " to " + attribute(last) : "") << ": " << count
           << "</title></rect>\n";
      if (middle - (label_width / 2) < free_from || middle + (label_width / 2) > width) continue;
      label(middle, bottom + 18, attribute(first));
      free_from = middle + (label_width / 2);
    }
  }

  Array table_;
  int64_t rows_, rows_a_bar_, bars_, step_, highest_;
  double left_;
  std::ostringstream svg_;
};

}  // namespace

std::string plot_counts(const Array& table, std::string_view title) {
  return Chart(table).draw(title);
}

}  // namespace halation::io
