#include "apps/io/tiff_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <mutex>
#include <system_error>
#include <utility>

#include "apps/io/error.h"
#include "apps/io/stream.h"

namespace halation::io {
namespace {

// libtiff's handlers are global before 4.5, and a thread has one file open at a time.
struct Complaints {
  std::array<char, 200> first{};
  int system_error = 0;
  bool lost_pixels = false;
};
thread_local Complaints complaints;

void note_error(const char* /*module*/, const char* format, va_list values) {
  if (complaints.first[0] != '\0') return;
  complaints.system_error = errno;
  static_cast<void>(
      std::vsnprintf(complaints.first.data(), complaints.first.size(), format, values));
}

void note_warning(const char* module, const char* format, va_list values) {
  const std::string_view source = module != nullptr ? module : "";
  // These codecs paint over damage, with a warning.
  if (source == "JPEGLib" || source.starts_with("Fax") || source == "PackBitsDecode") {
    note_error(module, format, values);
    complaints.lost_pixels = true;
  }
}

TIFF* open(int descriptor, const char* mode) {
  static std::once_flag once;
  std::call_once(once, [] {
    TIFFSetErrorHandler(note_error);
    TIFFSetWarningHandler(note_warning);
  });
  complaints = {};
  errno = 0;
  return TIFFFdOpen(descriptor, "the file", mode);
}

}  // namespace

TiffFile::TiffFile(int descriptor, const char* mode)
    : tiff_(open(descriptor, mode), TIFFCleanup), is_written_(mode[0] == 'w') {
  check(tiff_ != nullptr);
}

void TiffFile::check(bool succeeded) const {
  if (succeeded && !complaints.lost_pixels) {
    complaints.first[0] = '\0';
    return;
  }
  if (is_written_ && complaints.system_error != 0) {
    fail(std::generic_category().message(complaints.system_error));
  }
  fail(is_written_ ? "libtiff: " : "bad or cut TIFF: ", printable(complaints.first.data()));
}

uint64_t TiffFile::size() const {
  struct stat status{};
  check_system(fstat(TIFFFileno(*this), &status) == 0);
  return status.st_size;
}

void TiffFile::read_at(uint64_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const ssize_t count =
        pread(TIFFFileno(*this), into.data(), into.size(), static_cast<off_t>(offset));
    check_system(count >= 0);
    if (count == 0) fail_as_cut();
    into = into.subspan(count);
    offset += count;
  }
}

bool TiffFile::next_directory() const {
  if (TIFFLastDirectory(*this) != 0) return false;
  complaints = {};
  check(TIFFReadDirectory(*this) == 1);
  return true;
}

void TiffFile::go_to_directory(uint64_t offset) const {
  complaints = {};
  check(TIFFSetSubDirectory(*this, offset) == 1);
}

}  // namespace halation::io
