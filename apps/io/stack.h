// The descriptions that give a TIFF's pages their axes: ImageJ's, OME's and tifffile's.
#pragma once

#include <string_view>

#include "apps/io/options.h"
#include "apps/io/picture.h"

namespace halation::io {

// The first page, as it is stored.
struct PageShape {
  int64_t height, width, samples;
  bool is_planar;

  [[nodiscard]] std::string axes() const { return samples == 1 ? "YX" : is_planar ? "SYX" : "YXS"; }
  [[nodiscard]] Shape extents() const;
};

// What a description says.
struct Stack {
  Dialect dialect = Dialect::none;
  // Those before a page's own.
  std::string axes = {};
  Shape extents = {};
  // Each frame's page, in C order. Where it is empty, the frames are in the pages' order.
  std::vector<int64_t> pages = {};
  // Where tifffile's description has other letters for a page's axes, or axes of 1 after them.
  std::string page_axes = {};
  bool states_axes = true;
  Metadata metadata = {};

  void add_axis(char letter, int64_t extent);
  [[nodiscard]] int64_t frames() const;
};

// Each is nothing for a description of another kind, or one that is not about these pages.
std::optional<Stack> read_imagej(std::string_view text, const PageShape& page,
                                 const ReadOptions& options);
std::optional<Stack> read_ome(std::string_view text, const PageShape& page, int64_t pages,
                              const ReadOptions& options);
std::optional<Stack> read_tifffile(std::string_view text, const PageShape& page,
                                   const ReadOptions& options);

// Whether some reader would take this text for one of those.
bool looks_like_description(std::string_view text);

// The first two are empty for axes that they cannot state.
std::string imagej_description(const Picture& picture, const Shape& extents);
std::string ome_description(const Picture& picture, const Shape& extents, halation_type type);
std::string tifffile_description(const Picture& picture, const Shape& extents);

// ImageJ keeps its colour tables and its notes in two tags of its own.
inline constexpr uint16_t imagej_sizes_tag = 50838, imagej_data_tag = 50839;
void read_imagej_fields(const Field& sizes, const Field& data, const ReadOptions& options,
                        Metadata& into);
std::vector<Field> imagej_fields(const Metadata& metadata);

// The sizes of ImageJ's pixels, as attributes of OME's.
Properties ome_sizes(const Calibration& of_imagej);

}  // namespace halation::io
