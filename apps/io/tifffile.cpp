// tifffile's description is JSON, with the shape of the array that was saved, and perhaps its axes.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "apps/io/stack.h"

namespace halation::io {
namespace {

using Json = nlohmann::json;

// Deeper values are dropped, since writing one would take a frame of the stack for each level.
constexpr int deepest = 16;

Json parsed(std::string_view text) {
  return Json::parse(
      text,
      [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) { return depth <= deepest; },
      false);
}

bool are_axes(const std::string& letters, size_t rank) {
  return letters.size() == rank && std::ranges::count(letters, 'Y') == 1 &&
         std::ranges::count(letters, 'X') == 1 &&
         std::ranges::all_of(letters, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
}

}  // namespace

std::optional<Stack> read_tifffile(std::string_view text, const PageShape& page,
                                   const ReadOptions& options) {
  if (!text.starts_with('{')) return std::nullopt;
  const Json all = parsed(text);
  if (!all.is_object() || !all.contains("shape") || !all["shape"].is_array()) return std::nullopt;
  Shape shape;
  for (const Json& extent : all["shape"]) {
    if (!extent.is_number_unsigned() || extent.get<int64_t>() < 1) return std::nullopt;
    shape.push_back(extent.get<int64_t>());
  }
  const Shape own = page.extents();
  auto end = shape.end();
  const auto ends_with_page = [&] {
    return end - shape.begin() >= std::ssize(own) &&
           std::equal(own.begin(), own.end(), end - std::ssize(own));
  };
  while (!ends_with_page() && end != shape.begin() && end[-1] == 1) --end;
  if (!ends_with_page()) return std::nullopt;

  Stack stack{Dialect::tifffile};
  stack.extents.assign(shape.begin(), end - std::ssize(own));
  std::string axes =
      all.contains("axes") && all["axes"].is_string() ? all["axes"].get<std::string>() : "";
  stack.states_axes = are_axes(axes, shape.size());
  if (!stack.states_axes)
    axes =
        std::string(stack.extents.size(), 'Q') + page.axes() + std::string(shape.end() - end, 'Q');
  stack.axes = axes.substr(0, stack.extents.size());
  stack.page_axes = axes.substr(stack.extents.size());
  for (const auto& [key, value] : all.items()) {
    const bool is_calibration = key == "spacing" || key == "unit" || key == "finterval";
    if (key != "shape" && key != "axes" && key != "truncated" &&
        (is_calibration || options.reads_notes))
      stack.metadata.calibration.own[key] = value.dump();
  }
  return stack;
}

std::string tifffile_description(const Picture& picture, const Shape& extents) {
  nlohmann::ordered_json all{{"shape", extents}};
  if (picture.states_axes) {
    std::string axes = picture.axes;
    std::ranges::replace(axes, 'S', picture.samples_name);
    all["axes"] = axes;
  }
  for (const auto& [key, value] : picture.metadata.calibration.own) {
    if (picture.dialect == Dialect::tifffile)
      all[key] = nlohmann::ordered_json::parse(value, nullptr, false);
  }
  return all.dump(-1, ' ', true);
}

}  // namespace halation::io
