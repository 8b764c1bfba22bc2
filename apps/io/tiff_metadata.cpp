#include "apps/io/tiff_metadata.h"

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "apps/io/exif.h"
#include "apps/io/number_text.h"
#include "apps/io/stack.h"
#include "apps/io/tiff_fields.h"

namespace halation::io {
namespace {

// The pixel scale, tie points, matrix, keys, their numbers and text, and a satellite's
// coefficients.
constexpr std::array<uint16_t, 7> geotiff_tags{33550, 33922, 34264, 34735, 34736, 34737, 50844};
constexpr uint16_t gdal_items_tag = 42112, gdal_nodata_tag = 42113;

std::string text_of(const Field& field) {
  return field.bytes.substr(0, field.bytes.find('\0'));
}

// An item with a role says what a band's values are. Statistics would be false after a filter.
std::string lasting_gdal_items(const std::string& xml, const ReadOptions& options) {
  pugi::xml_document document;
  if (!document.load_string(xml.c_str())) return "";
  pugi::xml_node root = document.document_element();
  for (const pugi::xml_node& item : std::vector<pugi::xml_node>(root.begin(), root.end())) {
    const bool is_stale =
        std::string_view(item.attribute("name").value()).starts_with("STATISTICS_");
    if (is_stale || (item.attribute("role").empty() && !options.reads_notes))
      root.remove_child(item);
  }
  std::ostringstream text;
  if (!root.first_child().empty()) root.print(text, "", pugi::format_raw);
  return text.str();
}

void read_notes(const TiffFile& file, Picture& picture) {
  Notes& notes = picture.metadata.notes;
  const auto directory = [&](uint32_t tag, const std::function<bool(uint16_t)>& is_wanted) {
    const auto offset = file.get<uint64_t>(tag);
    return offset == 0 ? std::vector<Field>{} : read_fields(file, offset, is_wanted);
  };
  notes.exif = {read_fields(file, TIFFCurrentDirOffset(file), is_lasting_main_tag),
                directory(TIFFTAG_EXIFIFD, is_lasting_camera_tag),
                directory(TIFFTAG_GPSIFD, [](uint16_t /*tag*/) { return true; })};
  std::erase_if(notes.exif.main, [&](const Field& field) {
    return field.tag == TIFFTAG_IMAGEDESCRIPTION && picture.dialect != Dialect::none;
  });
  const auto is_xmp = [](uint16_t tag) { return tag == TIFFTAG_XMLPACKET; };
  for (const Field& field : read_fields(file, TIFFCurrentDirOffset(file), is_xmp))
    notes.xmp = lasting_xmp(field.bytes);
}

void set_notes(const TiffFile& file, const Notes& notes, bool has_description) {
  std::vector<Field> main = notes.exif.main;
  for (const Text& text : notes.text) {
    if ((text.key == "Description" || text.key == "Comment") &&
        std::ranges::count(main, TIFFTAG_IMAGEDESCRIPTION, &Field::tag) == 0) {
      main.push_back(text_field(TIFFTAG_IMAGEDESCRIPTION, text.value));
    }
  }
  for (const Field& field : main) {
    // A note must not come to be read as the axes of the pages.
    const bool is_barred = field.tag == TIFFTAG_IMAGEDESCRIPTION &&
                           (has_description || looks_like_description(field.bytes));
    if (field.type == TIFF_ASCII && !is_barred) set_field(file, field);
  }
  if (!notes.xmp.empty())
    file.set(TIFFTAG_XMLPACKET, static_cast<uint32_t>(notes.xmp.size()), notes.xmp.data());
  if (!notes.exif.camera.empty())
    file.set(TIFFTAG_EXIFIFD, append_directory(file, notes.exif.camera));
  if (!notes.exif.gps.empty()) file.set(TIFFTAG_GPSIFD, append_directory(file, notes.exif.gps));
}

}  // namespace

void read_tiff_metadata(const TiffFile& file, const ReadOptions& options, Picture& picture) {
  Metadata& metadata = picture.metadata;
  const auto x = file.get<float>(TIFFTAG_XRESOLUTION);
  const auto y = file.get<float>(TIFFTAG_YRESOLUTION);
  const auto unit = file.get<uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  if (std::isnormal(x) && std::isnormal(y) && x > 0 && y > 0 && unit >= RESUNIT_NONE &&
      unit <= RESUNIT_CENTIMETER)
    metadata.calibration.resolution = {x, y, static_cast<Resolution::Unit>(unit)};

  std::map<uint16_t, Field> imagej;
  const auto is_wanted = [](uint16_t tag) {
    return std::ranges::count(geotiff_tags, tag) > 0 || tag == gdal_items_tag ||
           tag == gdal_nodata_tag || tag == imagej_sizes_tag || tag == imagej_data_tag;
  };
  for (const Field& field : read_fields(file, TIFFCurrentDirOffset(file), is_wanted)) {
    if (field.tag == gdal_nodata_tag) {
      picture.nodata = parse_number<double>(trimmed(text_of(field)));
      if (!picture.nodata) fail("its nodata value, ", excerpt(text_of(field)), ", is not a number");
    } else if (field.tag == gdal_items_tag) {
      metadata.values.gdal = lasting_gdal_items(text_of(field), options);
    } else if (field.tag == imagej_sizes_tag || field.tag == imagej_data_tag) {
      imagej.emplace(field.tag, field);
    } else if (field.type == TIFF_ASCII || field.type == TIFF_SHORT || field.type == TIFF_DOUBLE) {
      metadata.georeferencing.push_back(field);
    }
  }
  if (imagej.size() == 2)
    read_imagej_fields(imagej.at(imagej_sizes_tag), imagej.at(imagej_data_tag), options, metadata);
  if (options.reads_notes) read_notes(file, picture);
}

void set_page_metadata(const TiffFile& file, const Picture& picture) {
  const Metadata& metadata = picture.metadata;
  if (const std::optional<Resolution>& resolution = metadata.calibration.resolution) {
    file.set(TIFFTAG_XRESOLUTION, resolution->x);
    file.set(TIFFTAG_YRESOLUTION, resolution->y);
    file.set(TIFFTAG_RESOLUTIONUNIT, static_cast<int>(resolution->unit));
  }
  const std::string& profile = metadata.colours.profile;
  if (!profile.empty())
    file.set(TIFFTAG_ICCPROFILE, static_cast<uint32_t>(profile.size()), profile.data());
  for (const Field& field : metadata.georeferencing) set_field(file, field);
  if (picture.nodata) {
    std::string number;
    append_number(number, *picture.nodata);
    set_field(file, text_field(gdal_nodata_tag, number));
  }
}

void set_file_metadata(const TiffFile& file, const Picture& picture, bool has_description) {
  const Metadata& metadata = picture.metadata;
  if (!metadata.values.gdal.empty())
    set_field(file, text_field(gdal_items_tag, metadata.values.gdal));
  set_notes(file, metadata.notes, has_description);
}

}  // namespace halation::io
