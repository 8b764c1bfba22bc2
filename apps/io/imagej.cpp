// ImageJ's description is a key=value on each line. Its hyperstacks are TZCYXS.
#include <tiff.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <span>
#include <sstream>

#include "apps/io/number_text.h"
#include "apps/io/stack.h"

namespace halation::io {
namespace {

using Words = std::set<std::string_view>;

// With the keys that give their extents.
constexpr std::array<std::pair<char, const char*>, 3> stack_axes{
    {{'T', "frames"}, {'Z', "slices"}, {'C', "channels"}}};

// The tags' marks, as a little-endian file has them.
constexpr std::string_view fields_mark = "JIJI", table_mark = "stul", info_mark = "ofni";
constexpr size_t table_bytes = 768;

Properties lines_of(std::string_view text) {
  Properties all;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    line = line.substr(0, line.find('\r'));
    const size_t sign = line.find('=');
    if (sign != std::string::npos) all[line.substr(0, sign)] = line.substr(sign + 1);
  }
  return all;
}

void append_word(std::string& bytes, size_t word) {
  bytes.append(reinterpret_cast<const char*>(&word), 4);
}

uint32_t word_at(std::string_view bytes, size_t place) {
  uint32_t word = 0;
  std::memcpy(&word, &bytes[place], sizeof word);
  return word;
}

}  // namespace

std::optional<Stack> read_imagej(std::string_view text, const PageShape& page,
                                 const ReadOptions& options) {
  if (!text.starts_with("ImageJ=") && !text.starts_with("SCIFIO=")) return std::nullopt;
  Properties keys = lines_of(text);
  const auto take = [&](const char* key, int64_t otherwise) {
    const auto node = keys.extract(key);
    if (!node) return otherwise;
    const int64_t count = parse_number<int64_t>(trimmed(node.mapped())).value_or(0);
    if (count < 1)
      fail("its ImageJ description has ", key, '=', excerpt(node.mapped()), ", which is no count");
    return count;
  };
  const int64_t images = take("images", 0);
  Stack stack{Dialect::imagej};
  for (const auto& [letter, key] : stack_axes) stack.add_axis(letter, take(key, 1));
  // Some programs call the samples of RGB its channels.
  if (stack.axes.ends_with('C') && stack.extents.back() == page.samples &&
      images == stack.frames() / page.samples) {
    stack.axes.pop_back();
    stack.extents.pop_back();
  }
  if (stack.axes.empty() && images > 1) stack.add_axis('I', images);
  if (images > 0 && images != stack.frames()) {
    fail("its ImageJ description has ", images, " images, and axes that make ", stack.frames(),
         "; --page N reads one");
  }

  static const Words of_values{"min", "max", "cf", "c0",    "c1",
                               "c2",  "c3",  "c4", "vunit", "zeroclip"};
  static const Words of_space{"unit", "yunit",   "zunit",   "tunit",   "spacing", "finterval",
                              "fps",  "xorigin", "yorigin", "zorigin", "mode",    "loop"};
  static const Words written_anew{"ImageJ", "SCIFIO", "hyperstack", "order"};
  for (const auto& [key, value] : keys) {
    if (of_values.contains(key)) {
      stack.metadata.values.imagej[key] = value;
    } else if (of_space.contains(key) || (options.reads_notes && !written_anew.contains(key))) {
      stack.metadata.calibration.own[key] = value;
    }
  }
  return stack;
}

std::string imagej_description(const Picture& picture, const Shape& extents) {
  const size_t leading = picture.axes.find('Y');
  const std::string page = picture.axes.substr(leading);
  if (page != "YX" && page != "YXS") return "";
  int64_t images = 1;
  std::string counts;
  size_t next = picture.axes.substr(0, leading) == "I" ? 1 : 0;
  if (next == 1) images = extents[0];
  for (const auto& [letter, key] : stack_axes) {
    if (picture.axes[next] != letter) continue;
    images *= extents[next];
    counts.insert(0, key + ('=' + std::to_string(extents[next++])) + '\n');
  }
  if (next != leading) return "";
  std::string text = "ImageJ=1.11a\nimages=" + std::to_string(images) + '\n' + counts;
  if (!counts.empty()) text += "hyperstack=true\n";
  for (const Properties* keys :
       {&picture.metadata.calibration.own, &picture.metadata.values.imagej}) {
    for (const auto& [key, value] : *keys) text.append(key).append("=").append(value) += '\n';
  }
  return text;
}

// A header lists the kinds of item, and how many there are of each. `sizes` has its length, and
// then each item's.
void read_imagej_fields(const Field& sizes, const Field& data, const ReadOptions& options,
                        Metadata& into) {
  if (sizes.type != TIFF_LONG || sizes.bytes.empty()) return;
  const size_t header_bytes = word_at(sizes.bytes, 0);
  if (data.bytes.size() < std::max<size_t>(header_bytes, 4)) return;
  std::string header = data.bytes.substr(0, header_bytes / 4 * 4);
  const bool is_big_endian = !header.starts_with(fields_mark);
  for (size_t word = 0; word < header.size() && is_big_endian; word += 4)
    std::ranges::reverse(std::span(header).subspan(word, 4));
  if (!header.starts_with(fields_mark)) return;
  std::string_view rest = std::string_view(data.bytes).substr(header_bytes);
  size_t item = 1;
  for (size_t kind = 4; kind + 8 <= header.size(); kind += 8) {
    for (uint32_t left = word_at(header, kind + 4); left > 0 && item < sizes.count; --left) {
      std::string bytes(rest.substr(0, word_at(sizes.bytes, 4 * item++)));
      rest.remove_prefix(bytes.size());
      const std::string mark = header.substr(kind, 4);
      if (mark == table_mark && bytes.size() == table_bytes)
        into.colours.imagej_tables.push_back(bytes);
      if (mark != info_mark || !options.reads_notes) continue;
      for (size_t at = 0; at + 1 < bytes.size() && is_big_endian; at += 2)
        std::swap(bytes[at], bytes[at + 1]);
      into.notes.imagej_info = bytes;
    }
  }
}

std::vector<Field> imagej_fields(const Metadata& metadata) {
  std::string header(fields_mark), sizes, items;
  const auto add = [&](std::string_view mark, const std::vector<std::string>& all) {
    if (all.empty() || all[0].empty()) return;
    append_word(header += mark, all.size());
    for (const std::string& item : all) {
      append_word(sizes, item.size());
      items += item;
    }
  };
  add(info_mark, {metadata.notes.imagej_info});
  add(table_mark, metadata.colours.imagej_tables);
  if (items.empty()) return {};
  std::string all_sizes;
  append_word(all_sizes, header.size());
  all_sizes += sizes;
  return {{imagej_sizes_tag, TIFF_LONG, static_cast<uint32_t>(all_sizes.size() / 4), all_sizes},
          {imagej_data_tag, TIFF_BYTE, static_cast<uint32_t>(header.size() + items.size()),
           header + items}};
}

Properties ome_sizes(const Calibration& of_imagej) {
  static const Properties units{{"um", "\xC2\xB5m"},
                                {"micron", "\xC2\xB5m"},
                                {"microns", "\xC2\xB5m"},
                                {"\\u00B5m", "\xC2\xB5m"},
                                {"nm", "nm"},
                                {"mm", "mm"},
                                {"cm", "cm"},
                                {"m", "m"},
                                {"inch", "in"},
                                {"sec", "s"},
                                {"s", "s"},
                                {"ms", "ms"},
                                {"min", "min"}};
  Properties own = of_imagej.own;
  Properties sizes;
  const auto add = [&](const std::string& name, double step, const std::string& unit) {
    if (!(step > 0) || !units.contains(unit)) return;
    append_number(sizes[name], static_cast<float>(step));
    sizes[name + "Unit"] = units.at(unit);
  };
  const auto unit_of = [&](const char* key) { return own.contains(key) ? own[key] : own["unit"]; };
  if (const std::optional<Resolution>& resolution = of_imagej.resolution) {
    add("PhysicalSizeX", 1 / resolution->x, own["unit"]);
    add("PhysicalSizeY", 1 / resolution->y, unit_of("yunit"));
  }
  add("PhysicalSizeZ", parse_number<double>(own["spacing"]).value_or(0), unit_of("zunit"));
  add("TimeIncrement", parse_number<double>(own["finterval"]).value_or(0),
      own.contains("tunit") ? own["tunit"] : "s");
  return sizes;
}

}  // namespace halation::io
