// OME's description is XML. Each Image in it is a series, and its TiffData say which page is which
// plane. Planes may lie in other files, which are read by themselves.
#include <algorithm>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "apps/io/array.h"
#include "apps/io/number_text.h"
#include "apps/io/stack.h"

namespace halation::io {
namespace {

constexpr const char* schema = "http://www.openmicroscopy.org/Schemas/OME/2016-06";

// Whatever prefix their namespace has.
std::vector<pugi::xml_node> children(const pugi::xml_node& parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node& child : parent.children()) {
    const std::string_view own = child.name();
    if (own.substr(own.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

int64_t number_in(const pugi::xml_node& node, const std::string& name, int64_t otherwise,
                  int64_t least) {
  const pugi::xml_attribute attribute = node.attribute(name.c_str());
  const int64_t number =
      attribute.empty() ? otherwise : parse_number<int64_t>(attribute.value()).value_or(-1);
  if (number < least)
    fail("its OME description has ", name, '=', excerpt(attribute.value()),
         "; --page N reads one page");
  return number;
}

// XML has no place for control characters, even escaped.
std::string as_text(std::string text) {
  std::erase_if(text,
                [](unsigned char byte) { return byte < ' ' && byte != '\n' && byte != '\t'; });
  return text;
}

Properties attributes_of(const pugi::xml_node& node, const std::vector<std::string_view>& starts) {
  Properties kept;
  for (const pugi::xml_attribute& attribute : node.attributes()) {
    const std::string_view name = attribute.name();
    for (const std::string_view start : starts) {
      if (name == start || name == std::string(start) + "Unit")
        kept[attribute.name()] = as_text(attribute.value());
    }
  }
  return kept;
}

struct Series {
  pugi::xml_node image, pixels;
  std::string axes;  // the slowest first
  Shape extents;
  std::map<int64_t, int64_t> pages;  // by plane, for those that this file has
};

// At most `room` planes are listed, so that no description takes more time than its pages.
Series series_of(const pugi::xml_node& image, const pugi::xml_node& pixels, const PageShape& page,
                 int64_t pages, int64_t& room) {
  const std::string order = pixels.attribute("DimensionOrder").value();
  if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYZCT")))
    fail("its OME description has the order ", excerpt(order), "; --page N reads one page");
  Series series{image, pixels, {order.rbegin(), order.rend() - 2}, {}, {}};
  for (const char letter : series.axes) {
    const int64_t size = number_in(pixels, std::string("Size") + letter, 1, 1);
    series.extents.push_back(letter == 'C' ? std::max<int64_t>(size / page.samples, 1) : size);
  }
  const auto planes = static_cast<int64_t>(byte_count(1, series.extents));
  const std::string_view own_name = image.parent().attribute("UUID").value();
  const std::vector<pugi::xml_node> runs = children(pixels, "TiffData");
  for (const pugi::xml_node& run : runs.empty() ? std::vector<pugi::xml_node>(1) : runs) {
    const std::vector<pugi::xml_node> file = children(run, "UUID");
    if (!file.empty() && !own_name.empty() && trimmed(file[0].child_value()) != own_name) continue;
    int64_t first = 0;
    for (size_t axis = 0; axis < series.axes.size(); ++axis) {
      const int64_t index = number_in(run, std::string("First") + series.axes[axis], 0, 0);
      if (index >= series.extents[axis])
        fail("its OME description has a plane outside its axes; --page N reads one page");
      first = (first * series.extents[axis]) + index;
    }
    const int64_t start = number_in(run, "IFD", 0, 0);
    const int64_t usual = run.attribute("IFD").empty() ? planes : 1;
    const int64_t count = std::min(
        planes - first, number_in(run, "PlaneCount", number_in(run, "NumPlanes", usual, 0), 0));
    if (count > pages - start || count > room) {
      fail("its OME description has more planes than its ", pages,
           " pages, so it may have been cut short; ", "--page N reads one");
    }
    room -= count;
    for (int64_t plane = 0; plane < count; ++plane) series.pages[first + plane] = start + plane;
  }
  return series;
}

// The planes that this file has must make a box of their own.
Stack stack_of(const Series& series, const ReadOptions& options) {
  std::vector<std::set<int64_t>> indices(series.axes.size());
  Stack stack{Dialect::ome};
  for (const auto& [plane, page] : series.pages) {
    stack.pages.push_back(page);
    int64_t rest = plane;
    for (size_t axis = indices.size(); axis-- > 0; rest /= series.extents[axis])
      indices[axis].insert(rest % series.extents[axis]);
  }
  for (size_t axis = 0; axis < indices.size(); ++axis)
    stack.add_axis(series.axes[axis], std::ssize(indices[axis]));
  if (stack.frames() != std::ssize(stack.pages))
    fail("its pages are a ragged part of an OME image; --page N reads one");
  stack.metadata.calibration.ome = attributes_of(
      series.pixels, {"PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ", "TimeIncrement"});
  const std::vector<pugi::xml_node> channels = children(series.pixels, "Channel");
  for (const int64_t channel : indices[series.axes.find('C')]) {
    if (channel >= std::ssize(channels)) break;
    stack.metadata.colours.ome_channels.push_back(
        attributes_of(channels[channel],
                      {"Name", "Color", "Fluor", "EmissionWavelength", "ExcitationWavelength"}));
  }
  for (const pugi::xml_node& note : children(series.image, "Description")) {
    if (options.reads_notes)
      stack.metadata.notes.text.push_back({"Description", note.child_value()});
  }
  return stack;
}

void set(pugi::xml_node node, const Properties& attributes) {
  for (const auto& [name, value] : attributes) node.append_attribute(name.c_str()) = value.c_str();
}

}  // namespace

std::optional<Stack> read_ome(std::string_view text, const PageShape& page, int64_t pages,
                              const ReadOptions& options) {
  if (text.find("openmicroscopy.org") == std::string_view::npos || !looks_like_description(text) ||
      text.starts_with('{'))
    return std::nullopt;
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size()); !parsed)
    fail("its OME description is not XML (", parsed.description(), "); --page N reads one page");
  std::vector<Series> all;
  int64_t room = 2 * pages;
  for (const pugi::xml_node& root : children(document, "OME")) {
    for (const pugi::xml_node& image : children(root, "Image")) {
      for (const pugi::xml_node& pixels : children(image, "Pixels")) {
        Series series = series_of(image, pixels, page, pages, room);
        if (!series.pages.empty()) all.push_back(std::move(series));
      }
    }
  }
  if (all.empty()) return std::nullopt;
  if (options.series ? *options.series >= std::ssize(all) : all.size() > 1)
    fail("it holds ", all.size(), " OME series; --series N reads one, from 0 to ", all.size() - 1);
  if (all.size() == 1 && std::ssize(all[0].pages) < pages)
    fail("its OME description has ", all[0].pages.size(), " planes, and it has ", pages,
         " pages; --page N reads one");
  return stack_of(all[options.series.value_or(0)], options);
}

std::string ome_description(const Picture& picture, const Shape& extents, halation_type type) {
  static const std::map<halation_type, const char*> types{
      {HALATION_U8, "uint8"},  {HALATION_I8, "int8"},    {HALATION_U16, "uint16"},
      {HALATION_I16, "int16"}, {HALATION_U32, "uint32"}, {HALATION_I32, "int32"},
      {HALATION_F32, "float"}, {HALATION_F64, "double"}};
  std::string axes = picture.axes;
  // One axis with no name is taken for depth, as Bio-Formats does.
  if (const size_t unnamed = axes.find_first_of("IQ");
      unnamed != std::string::npos && picture.axis('Z') < 0)
    axes[unnamed] = 'Z';
  const std::string leading = axes.substr(0, axes.find_first_of("SY"));
  const std::string page = axes.substr(leading.size());
  std::string order = "XY" + std::string(leading.rbegin(), leading.rend());
  for (const char letter : {'C', 'Z', 'T'})
    order.append(order.find(letter) == std::string::npos ? 1 : 0, letter);
  if (!types.contains(type) || order.size() != 5 ||
      (page != "YX" && page != "YXS" && page != "SYX"))
    return "";
  const auto extent = [&](char letter) {
    return axes.find(letter) == std::string::npos ? 1 : extents[axes.find(letter)];
  };

  pugi::xml_document document;
  set(document.append_child(pugi::node_declaration), {{"version", "1.0"}});
  document.first_child().append_attribute("encoding") = "UTF-8";
  pugi::xml_node root = document.append_child("OME");
  set(root, {{"xmlns", schema}, {"Creator", "Halation"}});
  pugi::xml_node image = root.append_child("Image");
  set(image, {{"ID", "Image:0"}});
  const Metadata& metadata = picture.metadata;
  const auto note = std::ranges::find(metadata.notes.text, "Description", &Text::key);
  if (note != metadata.notes.text.end() && !note->is_latin1)
    image.append_child("Description").text() = as_text(note->value).c_str();
  pugi::xml_node pixels = image.append_child("Pixels");
  set(pixels, {{"ID", "Pixels:0"}, {"DimensionOrder", order}, {"Type", types.at(type)}});
  for (const char letter : order)
    set(pixels, {{std::string("Size") + letter,
                  std::to_string(extent(letter) * (letter == 'C' ? extent('S') : 1))}});
  if (page == "YXS") set(pixels, {{"Interleaved", "true"}});
  set(pixels, picture.dialect == Dialect::imagej ? ome_sizes(metadata.calibration)
                                                 : metadata.calibration.ome);
  for (int64_t index = 0; index < extent('C'); ++index) {
    const pugi::xml_node channel = pixels.append_child("Channel");
    set(channel, {{"ID", "Channel:0:" + std::to_string(index)},
                  {"SamplesPerPixel", std::to_string(extent('S'))}});
    if (index < std::ssize(metadata.colours.ome_channels))
      set(channel, metadata.colours.ome_channels[index]);
  }
  set(pixels.append_child("TiffData"),
      {{"IFD", "0"}, {"PlaneCount", std::to_string(extent('C') * extent('Z') * extent('T'))}});
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  return text.str();
}

}  // namespace halation::io
