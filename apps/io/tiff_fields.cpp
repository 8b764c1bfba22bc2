#include "apps/io/tiff_fields.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "apps/io/error.h"
#include "apps/io/stream.h"

namespace halation::io {
namespace {

// In bytes: of the number of entries, and of an entry's count and of its value.
struct Widths {
  size_t entries, word;

  explicit Widths(const TiffFile& file)
      : entries(TIFFIsBigTIFF(file) != 0 ? 8 : 2), word(TIFFIsBigTIFF(file) != 0 ? 8 : 4) {}
  [[nodiscard]] size_t entry() const { return 4 + (2 * word); }
};

std::string bytes_at(const TiffFile& file, uint64_t offset, uint64_t count) {
  if (offset > file.size() || count > file.size() - offset) fail_as_cut();
  std::string bytes(count, '\0');
  file.read_at(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

uint64_t number_of(const TiffFile& file, std::string bytes) {
  if (TIFFIsBigEndian(file) != 0) std::ranges::reverse(bytes);
  uint64_t number = 0;
  std::memcpy(&number, bytes.data(), bytes.size());
  return number;
}

std::string little_endian(uint64_t number, size_t bytes) {
  return {reinterpret_cast<const char*>(&number), bytes};
}

// With the offset of the next directory.
std::string entries_at(const TiffFile& file, uint64_t offset) {
  const Widths widths(file);
  const uint64_t count = number_of(file, bytes_at(file, offset, widths.entries));
  if (count > UINT16_MAX) fail("bad TIFF: a directory has ", count, " entries");
  return bytes_at(file, offset + widths.entries, (count * widths.entry()) + widths.word);
}

}  // namespace

void require_whole_directory(const TiffFile& file) {
  entries_at(file, TIFFCurrentDirOffset(file));
}

std::vector<Field> read_fields(const TiffFile& file, uint64_t offset,
                               const std::function<bool(uint16_t)>& is_wanted) {
  const Widths widths(file);
  const std::string entries = entries_at(file, offset);
  std::vector<Field> fields;
  uint64_t total = 0;
  for (size_t at = 0; at + widths.entry() <= entries.size(); at += widths.entry()) {
    const auto tag = static_cast<uint16_t>(number_of(file, entries.substr(at, 2)));
    const auto type = static_cast<uint16_t>(number_of(file, entries.substr(at + 2, 2)));
    const uint64_t count = number_of(file, entries.substr(at + 4, widths.word));
    if (!is_wanted(tag) || type < TIFF_BYTE || type > TIFF_DOUBLE || count == 0) continue;
    const auto size = static_cast<size_t>(TIFFDataWidth(static_cast<TIFFDataType>(type)));
    total += std::min(count, max_field_bytes + 1) * size;
    if (total > max_field_bytes)
      fail("its tags pass ", max_field_bytes >> 20, " MiB, which is the limit");
    const std::string value = entries.substr(at + 4 + widths.word, widths.word);
    std::string bytes = count * size <= widths.word
                            ? value.substr(0, count * size)
                            : bytes_at(file, number_of(file, value), count * size);
    const size_t part = type == TIFF_RATIONAL || type == TIFF_SRATIONAL ? 4 : size;
    for (size_t first = 0; first < bytes.size() && TIFFIsBigEndian(file) != 0; first += part)
      std::ranges::reverse(std::span(bytes).subspan(first, part));
    fields.push_back({tag, type, static_cast<uint32_t>(count), bytes});
  }
  return fields;
}

void set_field(const TiffFile& file, const Field& field) {
  const auto type = static_cast<TIFFDataType>(field.type);
  if (TIFFFindField(file, field.tag, TIFF_ANY) == nullptr) {
    static std::array<char, 4> name{"tag"};
    const auto has_count = static_cast<unsigned char>(type != TIFF_ASCII);
    const TIFFFieldInfo info{field.tag, TIFF_VARIABLE2, TIFF_VARIABLE2, type, FIELD_CUSTOM,
                             1,         has_count,      name.data()};
    file.check(TIFFMergeFieldInfo(file, &info, 1) == 0);
  }
  const TIFFField* const known = TIFFFindField(file, field.tag, type);
  // A field of another type than its tag's is damaged.
  if (known == nullptr) return;
  if (TIFFFieldPassCount(known) != 0) {
    file.set(field.tag, field.count, field.bytes.data());
  } else {
    file.set(field.tag, field.bytes.c_str());
  }
}

uint64_t append_directory(const TiffFile& file, std::vector<Field> fields) {
  std::ranges::sort(fields, {}, &Field::tag);
  const Widths widths(file);
  const uint64_t start = file.size() + (file.size() % 2);
  const uint64_t end = start + widths.entries + (fields.size() * widths.entry()) + widths.word;
  std::string entries = little_endian(fields.size(), widths.entries);
  std::string values;
  for (const Field& field : fields) {
    std::string value = field.bytes;
    if (value.size() > widths.word) {
      value = little_endian(end + values.size(), widths.word);
      values.append(field.bytes).append(field.bytes.size() % 2, '\0');
    }
    value.resize(widths.word);
    entries += little_endian(field.tag, 2) + little_endian(field.type, 2) +
               little_endian(field.count, widths.word) + value;
  }
  const std::string all = entries + little_endian(0, widths.word) + values;
  check_system(pwrite(TIFFFileno(file), all.data(), all.size(), static_cast<off_t>(start)) ==
               std::ssize(all));
  return start;
}

Field text_field(uint16_t tag, const std::string& text) {
  return {tag, TIFF_ASCII, static_cast<uint32_t>(text.size() + 1), text + '\0'};
}

}  // namespace halation::io
