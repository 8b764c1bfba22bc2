#include <algorithm>

#include "apps/io/stack.h"
#include "apps/io/tiff.h"
#include "apps/io/tiff_fields.h"
#include "apps/io/tiff_metadata.h"
#include "apps/io/tiff_page.h"

namespace halation::io {
namespace {

// The offsets of their directories.
std::vector<uint64_t> find_pages(const TiffFile& file) {
  std::vector<uint64_t> pages;
  do {
    require_whole_directory(file);
    if ((file.get<uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      pages.push_back(TIFFCurrentDirOffset(file));
    }
  } while (file.next_directory());
  if (pages.empty()) fail("it holds only a thumbnail, as a camera's raw file does");
  return pages;
}

std::string summary(const TiffPage& page) {
  return halation_type_name(page.type()) + shape_text(page.extents());
}

class TiffReader {
 public:
  // Mapping the file would count it as memory, and crash if it shrank.
  TiffReader(Input& input, ReadOptions options)
      : file_(input.seekable_descriptor(options.max_bytes), "rm"), options_(std::move(options)) {
    file_.go_to_directory(pages_[0]);
    // The first, where tifffile adds a second.
    const std::vector<Field> found =
        read_fields(file_, pages_[0], [](uint16_t tag) { return tag == TIFFTAG_IMAGEDESCRIPTION; });
    if (!found.empty()) description_ = found[0].bytes.substr(0, found[0].bytes.find('\0'));
    is_imagej_ = description_.starts_with("ImageJ=");
    // To ImageJ a palette only shows the values, and so does a white 0.
    options_.palette_indices |= is_imagej_;
  }

  Array read() {
    const Stack stack = options_.page ? one_page(*options_.page) : whole_stack();
    if (options_.series && (stack.dialect != Dialect::ome) && *options_.series > 0)
      fail("--series: only an OME-TIFF has series");
    const auto page_at = [&](int64_t frame) {
      return stack.pages.empty() ? frame : stack.pages[frame];
    };
    const TiffPage first = turn_to(std::min(page_at(0), std::ssize(pages_) - 1));
    const bool has_own_axes = first.is_as_stored() && stack.dialect != Dialect::none;
    const PageShape shape = has_own_axes ? first.stored_shape() : first.upright_shape();
    Array image = make_stack(first, stack, shape, has_own_axes);
    const std::optional<double> nodata = image.picture->nodata;
    for (int64_t frame = 0; frame < stack.frames(); ++frame) {
      const View target = frame_of(image, frame, shape);
      if (page_at(frame) >= std::ssize(pages_)) {
        first.read_following(page_at(frame), target);
        continue;
      }
      const TiffPage page = frame == 0 ? first : turn_to(page_at(frame));
      if (summary(page) != summary(first) || (shape.is_planar && !page.stored_shape().is_planar)) {
        fail("page ", page_at(0), " is ", summary(first), ", and page ", page_at(frame), " is ",
             summary(page), "; --page N reads one");
      }
      page.decode(target, nodata.value_or(0));
    }
    return image;
  }

 private:
  TiffPage turn_to(int64_t page) {
    file_.go_to_directory(pages_[page]);
    return {file_, options_, is_imagej_};
  }

  // Past 4 GB ImageJ writes one directory, and every frame after the first's pixels.
  int64_t frames_present(const TiffPage& first) {
    return pages_.size() == 1 ? std::max<int64_t>(first.frames_following(), 1) : std::ssize(pages_);
  }

  std::optional<Stack> described(const TiffPage& first) {
    const PageShape page = first.stored_shape();
    std::optional<Stack> stack = read_imagej(description_, page, options_);
    if (!stack) stack = read_tifffile(description_, page, options_);
    if (!stack) return read_ome(description_, page, std::ssize(pages_), options_);
    if (stack->frames() > frames_present(first)) {
      fail("its description has ", stack->frames(), " frames, and it holds ", frames_present(first),
           ", so it may have been cut short; --page N reads one");
    }
    // Such as pages that were added one by one, each with a description of its own.
    if (stack->frames() < std::ssize(pages_)) return std::nullopt;
    return stack;
  }

  Stack whole_stack() {
    if (std::optional<Stack> stack = described(turn_to(0))) return *stack;
    Stack plain{.states_axes = false};
    plain.add_axis('I', std::ssize(pages_));
    return plain;
  }

  // This is the way round a description that is wrong, so one that cannot be read is passed over.
  Stack one_page(int64_t page) {
    Stack stack;
    try {
      stack = described(turn_to(0)).value_or(Stack{});
    } catch (const std::runtime_error&) {
      stack = {};
    }
    const int64_t count = std::max(stack.frames(), std::ssize(pages_));
    if (page >= count) fail("--page ", page, ": its pages are 0 to ", count - 1);
    if (stack.axes.find('C') != std::string::npos) stack.metadata.colours = {};
    const bool keeps_dialect = stack.dialect == Dialect::imagej || stack.dialect == Dialect::ome;
    return {.dialect = keeps_dialect ? stack.dialect : Dialect::none,
            .pages = {page},
            .states_axes = false,
            .metadata = keeps_dialect ? stack.metadata : Metadata{}};
  }

  Array make_stack(const TiffPage& first, const Stack& stack, const PageShape& shape,
                   bool has_own_axes) {
    Picture picture{
        .dialect = stack.dialect, .states_axes = stack.states_axes, .metadata = stack.metadata};
    read_tiff_metadata(file_, options_, picture);
    first.describe(picture);
    if (options_.page && pages_.size() > 1) picture.metadata.colours.imagej_tables.clear();
    std::string page_axes =
        has_own_axes && !stack.page_axes.empty() ? stack.page_axes : shape.axes();
    picture.axes = stack.axes + page_axes;
    if (picture.axis('Y') < 0 || picture.axis('X') < 0 ||
        std::ranges::count(picture.axes, 'Y') > 1 || std::ranges::count(picture.axes, 'X') > 1) {
      picture.axes = std::string(stack.axes.size(), 'Q') + (page_axes = shape.axes());
    }
    // S is the letter of what is stored as samples, and of nothing else.
    const size_t samples =
        shape.samples > 1 ? stack.axes.size() + shape.axes().find('S') : std::string::npos;
    const bool is_renamed =
        samples != std::string::npos &&
        std::string_view("YXZ").find(picture.axes[samples]) == std::string_view::npos;
    if (is_renamed) picture.samples_name = picture.axes[samples];
    std::ranges::replace(picture.axes, 'S', 'Q');
    if (is_renamed) {
      picture.axes[samples] = 'S';
    } else {
      picture.colours = 1;
      picture.alpha = Alpha::none;
      picture.is_rgb = false;
    }
    Shape extents = stack.extents;
    for (const int64_t extent : shape.extents()) extents.push_back(extent);
    extents.resize(picture.axes.size(), 1);
    return make_image(first.type(), extents, std::move(picture), Format::tiff, options_);
  }

  TiffFile file_;
  ReadOptions options_;
  std::vector<uint64_t> pages_ = find_pages(file_);
  std::string description_;
  bool is_imagej_ = false;
};

}  // namespace

Array read_tiff(Input& input, const ReadOptions& options) {
  return TiffReader(input, options).read();
}

}  // namespace halation::io
