#include "apps/io/exif.h"

#include <libexif/exif-data.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <pugixml.hpp>
#include <span>
#include <sstream>

namespace halation::io {
namespace {

using Data = std::unique_ptr<ExifData, void (*)(ExifData*)>;

// By default libexif adds and drops fields to suit the standard.
Data empty_data() {
  Data data(exif_data_new(), exif_data_unref);
  if (!data) throw std::bad_alloc();
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  return data;
}

std::optional<double> number_in(const ExifData& data, ExifTag tag) {
  const ExifEntry* const entry = exif_content_get_entry(data.ifd[EXIF_IFD_0], tag);
  if (entry == nullptr || entry->data == nullptr ||
      entry->size < exif_format_get_size(entry->format))
    return std::nullopt;
  if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(entry->data, EXIF_BYTE_ORDER_INTEL);
  if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(entry->data, EXIF_BYTE_ORDER_INTEL);
  if (entry->format != EXIF_FORMAT_RATIONAL) return std::nullopt;
  const auto [above, below] = exif_get_rational(entry->data, EXIF_BYTE_ORDER_INTEL);
  return below == 0 ? 0.0 : static_cast<double>(above) / below;
}

std::vector<Field> fields_of(const ExifContent& directory, bool (*is_kept)(uint16_t)) {
  std::vector<Field> fields;
  for (const ExifEntry* entry : std::span(directory.entries, directory.count)) {
    const auto tag = static_cast<uint16_t>(entry->tag);
    if (!is_kept(tag) || entry->data == nullptr) continue;
    fields.push_back({tag,
                      static_cast<uint16_t>(entry->format),
                      static_cast<uint32_t>(entry->components),
                      {entry->data, entry->data + entry->size}});
  }
  return fields;
}

void add_fields(ExifContent* directory, const std::vector<Field>& fields) {
  for (const Field& field : fields) {
    const std::unique_ptr<ExifEntry, void (*)(ExifEntry*)> entry(exif_entry_new(),
                                                                 exif_entry_unref);
    if (!entry) throw std::bad_alloc();
    entry->data = static_cast<unsigned char*>(std::malloc(field.bytes.size() + 1));
    if (entry->data == nullptr) throw std::bad_alloc();
    entry->tag = static_cast<ExifTag>(field.tag);
    entry->format = static_cast<ExifFormat>(field.type);
    entry->components = field.count;
    entry->size = static_cast<unsigned>(field.bytes.size());
    std::ranges::copy(field.bytes, entry->data);
    exif_content_add_entry(directory, entry.get());
  }
}

}  // namespace

bool is_lasting_main_tag(uint16_t tag) {
  constexpr std::array text{EXIF_TAG_IMAGE_DESCRIPTION, EXIF_TAG_MAKE,         EXIF_TAG_MODEL,
                            EXIF_TAG_SOFTWARE,          EXIF_TAG_DATE_TIME,    EXIF_TAG_ARTIST,
                            EXIF_TAG_COPYRIGHT,         EXIF_TAG_DOCUMENT_NAME};
  return std::ranges::count(text, tag) > 0;
}

// A maker's note may hold a preview, and has offsets that would no longer hold.
bool is_lasting_camera_tag(uint16_t tag) {
  return tag != EXIF_TAG_MAKER_NOTE && tag != EXIF_TAG_PIXEL_X_DIMENSION &&
         tag != EXIF_TAG_PIXEL_Y_DIMENSION && tag != EXIF_TAG_INTEROPERABILITY_IFD_POINTER;
}

ExifBlock read_exif(std::string_view bytes) {
  if (bytes.starts_with(exif_mark)) bytes.remove_prefix(exif_mark.size());
  const std::string marked = std::string(exif_mark).append(bytes);
  const Data data = empty_data();
  exif_data_load_data(data.get(), reinterpret_cast<const unsigned char*>(marked.data()),
                      static_cast<unsigned>(marked.size()));
  exif_data_set_byte_order(data.get(), EXIF_BYTE_ORDER_INTEL);

  ExifBlock block;
  const double orientation = number_in(*data, EXIF_TAG_ORIENTATION).value_or(1);
  if (orientation >= 1 && orientation <= 8) block.orientation = static_cast<int>(orientation);
  const double x = number_in(*data, EXIF_TAG_X_RESOLUTION).value_or(0);
  const double y = number_in(*data, EXIF_TAG_Y_RESOLUTION).value_or(0);
  const double unit = number_in(*data, EXIF_TAG_RESOLUTION_UNIT).value_or(2);
  if (x > 0 && y > 0 && unit >= 1 && unit <= 3)
    block.resolution = {x, y, static_cast<Resolution::Unit>(static_cast<int>(unit))};
  block.fields = {fields_of(*data->ifd[EXIF_IFD_0], is_lasting_main_tag),
                  fields_of(*data->ifd[EXIF_IFD_EXIF], is_lasting_camera_tag),
                  fields_of(*data->ifd[EXIF_IFD_GPS], [](uint16_t /*tag*/) { return true; })};
  return block;
}

std::string exif_bytes(const Exif& exif) {
  if (exif.main.empty() && exif.camera.empty() && exif.gps.empty()) return "";
  const Data data = empty_data();
  exif_data_set_byte_order(data.get(), EXIF_BYTE_ORDER_INTEL);
  add_fields(data->ifd[EXIF_IFD_0], exif.main);
  add_fields(data->ifd[EXIF_IFD_EXIF], exif.camera);
  add_fields(data->ifd[EXIF_IFD_GPS], exif.gps);
  unsigned char* bytes = nullptr;
  unsigned size = 0;
  exif_data_save_data(data.get(), &bytes, &size);
  const std::unique_ptr<unsigned char, void (*)(void*)> owner(bytes, std::free);
  return {bytes, bytes + size};
}

std::string lasting_xmp(std::string_view xml) {
  pugi::xml_document document;
  xml = xml.substr(0, xml.find('\0'));
  if (!document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_pi))
    return "";
  // Google's cameras keep whole pictures under names that end with Data.
  const char* const stale =
      "(//* | //@*)[local-name() = 'Thumbnails' or local-name() = 'Orientation' or local-name() = "
      "'Data']";
  pugi::xpath_node_set found = document.select_nodes(stale);
  found.sort();
  // Backwards, so that a node goes before the one that holds it.
  for (size_t index = found.size(); index-- > 0;) {
    pugi::xml_node parent = found[index].parent();
    parent.remove_attribute(found[index].attribute());
    parent.remove_child(found[index].node());
  }
  std::ostringstream text;
  document.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return text.str();
}

}  // namespace halation::io
