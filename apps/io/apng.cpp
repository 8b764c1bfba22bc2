#include "apps/io/apng.h"

#include <algorithm>
#include <cmath>

#include "apps/io/image.h"
#include "apps/io/png_chunks.h"

namespace halation::io {
namespace {

constexpr size_t control_bytes = 26;
enum Disposal : char { keep, clear, restore };

struct Shot {
  std::string_view control;  // empty for a still picture
  std::vector<std::string_view> data = {};
};

struct Parts {
  std::string header;
  std::string colours, others;  // chunks
  std::vector<Shot> frames;
  uint32_t plays = 0;
};

Parts parts_of(std::string_view file) {
  Parts parts;
  uint32_t promised = 0;
  for (const auto& [name, data] : chunks_of(file)) {
    const bool is_short = data.size() < (name == "fcTL"   ? control_bytes
                                         : name == "acTL" ? 8
                                         : name == "fdAT" ? 4
                                                          : 0);
    if (is_short) fail("bad PNG: its ", name, " chunk is too short");
    if (name == "IHDR") {
      parts.header = data;
    } else if (name == "acTL") {
      promised = word_at(data, 0);
      parts.plays = word_at(data, 4);
    } else if (name == "fcTL") {
      parts.frames.push_back({data});
    } else if (name == "IDAT" || name == "fdAT") {
      if (parts.frames.empty()) parts.frames.emplace_back();
      parts.frames.back().data.push_back(data.substr(name == "fdAT" ? 4 : 0));
    } else if (name != "IEND") {
      (name == "PLTE" || name == "tRNS" ? parts.colours : parts.others) += chunk(name, data);
    }
  }
  const auto present =
      std::ranges::count_if(parts.frames, [](const Shot& frame) { return !frame.control.empty(); });
  if (present != promised || parts.frames.empty())
    fail("bad PNG: it promises ", promised, " frames, and holds ", present);
  return parts;
}

std::string file_of(const Parts& parts, size_t index) {
  const Shot& frame = parts.frames[index];
  std::string header = parts.header;
  if (index > 0) header.replace(0, 8, frame.control.substr(4, 8));
  std::string file = std::string(png_signature) + chunk("IHDR", header) +
                     (index == 0 ? parts.others : "") + parts.colours;
  for (const std::string_view data : frame.data) file += chunk("IDAT", data);
  return file + chunk("IEND", "");
}

// Both are [rows, columns, channels].
template <class T>
void lay_over(const View& top, const View& below, const Picture& picture) {
  const std::string& alphas = picture.metadata.values.palette_alphas;
  const int64_t last = top.shape[2] - 1;
  for (int64_t y = 0; y < top.shape[0]; ++y) {
    for (int64_t x = 0; x < top.shape[1]; ++x) {
      const T* const from = static_cast<T*>(top.data) + (y * top.strides[0]) + (x * top.strides[1]);
      T* const to = static_cast<T*>(below.data) + (y * below.strides[0]) + (x * below.strides[1]);
      if (picture.alpha == Alpha::none) {
        if (from[0] >= alphas.size() || alphas[from[0]] != 0) std::copy_n(from, last + 1, to);
      } else if (from[last] != 0) {
        const double through = to[last] * (1 - (from[last] / picture.opaque));
        const double cover = from[last] + through;
        for (int64_t colour = 0; colour < last; ++colour)
          to[colour] = static_cast<T>(std::lround(
              ((static_cast<double>(from[colour]) * from[last]) + (to[colour] * through)) / cover));
        to[last] = static_cast<T>(std::lround(cover));
      }
    }
  }
}

}  // namespace

Array read_apng(std::string_view file, const ReadOptions& options,
                const std::function<Array(std::string_view)>& decode) {
  const Parts parts = parts_of(file);
  const int64_t count = std::ssize(parts.frames);
  if (options.page >= count)
    fail("--page ", options.page.value_or(0), ": its frames are 0 to ", count - 1);
  const Array first = decode(file_of(parts, 0));
  Picture picture = *first.picture;
  Shape extents = first.extents();
  if (!options.page && count > 1) {
    picture.axes.insert(0, "I");
    extents.insert(extents.begin(), count);
    picture.animation = {{}, parts.plays, parts.frames[0].control.empty()};
    for (const Shot& frame : parts.frames)
      picture.animation.delays.emplace_back(frame.control.empty() ? ""
                                                                  : frame.control.substr(20, 4));
  }
  Array image = make_image(first.element_type(), extents, picture, Format::png, options);
  const PageShape shape{first.shape[0], first.shape[1], picture.channels(), false};

  Array canvas(first.element_type(), first.extents());
  std::ranges::fill(canvas.bytes(), std::byte{0});
  for (int64_t index = 0; index <= options.page.value_or(count - 1); ++index) {
    const std::string_view control = parts.frames[index].control;
    const View target = frame_of(image, options.page ? 0 : index, shape);
    if (control.empty()) {
      place_pixels(frame_of(first, 0, shape), target);
      continue;
    }
    const int64_t width = word_at(control, 4), height = word_at(control, 8);
    const int64_t left = word_at(control, 12), top = word_at(control, 16);
    if (left + width > shape.width || top + height > shape.height ||
        (index == 0 && (width != shape.width || height != shape.height))) {
      fail("bad PNG: frame ", index, " does not fit its canvas");
    }
    const Array own = index == 0 ? first : decode(file_of(parts, index));
    const View pixels = frame_of(own, 0, {height, width, shape.samples, false});
    const auto region = [&](const View& all) {
      return all.slice(0, top, height).slice(1, left, width);
    };
    place_pixels(frame_of(canvas, 0, shape), target);
    if (control[25] == 0) {
      place_pixels(pixels, region(target));
    } else {
      (own.type == HALATION_U8 ? lay_over<uint8_t> : lay_over<uint16_t>)(pixels, region(target),
                                                                         *first.picture);
    }
    if (control[24] == restore) continue;
    if (control[24] == clear) std::ranges::fill(own.bytes(), std::byte{0});
    place_pixels(control[24] == clear ? pixels : region(target),
                 region(frame_of(canvas, 0, shape)));
  }
  return image;
}

}  // namespace halation::io
