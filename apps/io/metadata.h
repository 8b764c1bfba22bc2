// What an image file says of its pixels, grouped by what keeps each part true.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace halation::io {

using Properties = std::map<std::string, std::string>;

// Pixels to a unit. With none it is a ratio, or ImageJ's description has the unit.
struct Resolution {
  enum class Unit { none = 1, inch, centimetre };  // as TIFF numbers them

  double x, y;
  Unit unit;
};

// An entry of a TIFF directory, which is also what EXIF is made of.
struct Field {
  uint16_t tag, type;
  uint32_t count;
  std::string bytes;  // little-endian
};

// Without what filtering makes false: the orientation, the size, and any thumbnail.
struct Exif {
  std::vector<Field> main, camera, gps;
};

struct Text {
  std::string key, value;
  bool is_latin1 = false;
};

// True of any result with the same rows and columns.
struct Calibration {
  std::optional<Resolution> resolution;
  Properties own;  // in the terms of the file's description: ImageJ's keys, or tifffile's JSON
  Properties ome;  // attributes of OME's Pixels
};

// True while the channels are the same ones.
struct Colours {
  std::string profile;    // ICC
  Properties png_chunks;  // that stand in for a profile
  std::vector<Properties> ome_channels;
  std::vector<std::string> imagej_tables;
};

// True only while the values keep their meaning, as under a blur or a median.
struct Values {
  std::string palette, palette_alphas;  // where the samples are its indices: RGB and alpha bytes
  Properties imagej;
  std::string gdal;  // XML, with each band's scale, offset and unit
};

// Only --metadata all reads these.
struct Notes {
  Exif exif;
  std::string xmp;
  std::vector<Text> text;
  std::string imagej_info;  // UTF-16, little-endian
};

struct Animation {
  std::vector<std::string> delays;  // APNG's four bytes, for each frame
  uint32_t plays = 0;
  bool hides_first = false;  // which is then the still picture for other readers
};

struct Metadata {
  Calibration calibration;
  std::vector<Field> georeferencing;  // true while each pixel stays where it is
  Colours colours;
  Values values;
  Notes notes;
};

// How a file was packed, so that a result is no larger or worse than it need be.
struct Encoding {
  struct Jpeg {
    std::vector<std::array<unsigned, 64>> tables;  // of quantisation, for each component
    int across = 1, down = 1;                      // brightness samples to one of colour
  };

  bool is_compressed_tiff = false, is_bilevel = false;
  std::optional<Jpeg> jpeg;
};

}  // namespace halation::io
