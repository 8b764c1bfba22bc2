#include <vector>

#include "apps/io/tiff.h"
#include "apps/io/tiff_page.h"

namespace halation::io {
namespace {

// The offsets of their directories.
std::vector<uint64_t> find_pages(const TiffFile& file) {
  std::vector<uint64_t> pages;
  do {
    if ((file.get<uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      pages.push_back(TIFFCurrentDirOffset(file));
    }
  } while (file.next_directory());
  if (pages.empty()) fail("it holds only a thumbnail, as a camera's raw file does");
  return pages;
}

std::string description(const TiffPage& page) {
  return halation_type_name(page.type()) + shape_text(page.extents());
}

}  // namespace

Array read_tiff(Input& input, const ReadOptions& options) {
  // Mapping the file would count it as memory, and crash if it shrank.
  const TiffFile file(input.seekable_descriptor(options.max_bytes), "rm");
  std::vector<uint64_t> pages = find_pages(file);
  if (options.page) {
    if (*options.page >= std::ssize(pages)) {
      fail("--page ", *options.page, ": its pages are 0 to ", pages.size() - 1);
    }
    pages.front() = pages[*options.page];
    pages.resize(1);
  }
  const auto turn_to = [&](int64_t page) {
    file.go_to_directory(pages[page]);
    return TiffPage(file);
  };

  const TiffPage first = turn_to(0);
  const Shape extents = first.extents();
  Array image = make_image(first.type(), std::ssize(pages), extents[0], extents[1], first.picture(),
                           Format::tiff, options);
  for (int64_t index = 0; index < std::ssize(pages); ++index) {
    const TiffPage page = index == 0 ? first : turn_to(index);
    if (description(page) != description(first)) {
      fail("page 0 is ", description(first), ", and page ", index, " is ", description(page),
           "; --page N reads one");
    }
    page.decode(page_of(image, index), options);
  }
  return image;
}

}  // namespace halation::io
