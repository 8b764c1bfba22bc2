#include "tests/fuzz/readers.h"

#include <algorithm>
#include <cmath>

#include "apps/io/csv.h"
#include "apps/io/events.h"
#include "apps/io/files.h"
#include "apps/io/framing.h"
#include "apps/io/npy.h"
#include "apps/io/tiff.h"

namespace halation::test {
namespace {

using namespace halation::io;

class TemporaryFile {
 public:
  explicit TemporaryFile(const std::function<void(const Output&)>& write) {
    write(Output(file_.get()));
    Output(file_.get()).flush();
  }

  [[nodiscard]] std::string path() const {
    return "/proc/self/fd/" + std::to_string(fileno(file_.get()));
  }

 private:
  FileHandle file_ = temporary_file();
};

bool succeeds(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const std::runtime_error& error) {
    const std::string message = error.what();
    if (message != printable(message) || message.size() > 400) throw std::logic_error(message);
    return false;
  }
}

void require_round_trips(const Array& array) {
  if (array.rank > 2 || array.size() == 0) return;
  const Array dense = array.as(is_complex(array.type) ? HALATION_C128 : HALATION_F64);
  const Array parts = dense.parts();
  const auto same = [](double first, double second) {
    return first == second || (std::isnan(first) && std::isnan(second));
  };
  for (const auto write : {write_csv, write_npy}) {
    const TemporaryFile file([&](const Output& output) { write(dense, output); });
    ReadOptions options;
    options.domain = Domain::complex;
    const Array read = read_array(file.path(), options);
    const Array again = (read.is_integer() ? read.as(HALATION_F64) : read).parts();
    if (!std::ranges::equal(parts.elements<double>(), again.elements<double>(), same)) {
      throw std::logic_error("a table changed on being written and read");
    }
  }
}

// Whatever a file's metadata says, the file that is made of it can be read, and has the same
// samples.
void require_pictures_round_trip(const Array& array) {
  if (!array.picture) return;
  const Array dense = framed(array, Format::tiff, {});
  const Image image{frame_in(Format::tiff, *dense.picture, dense.extents()), dense.element_type(),
                    dense.bytes().data(), dense.extents(), *dense.picture};
  const TemporaryFile file([&](const Output& output) { write_tiff(image, {}, output); });
  const Array again = read_array(file.path(), {.palette_indices = true});
  if (!std::ranges::equal(again.as(again.element_type()).bytes(), dense.bytes()))
    throw std::logic_error("a picture changed on being written and read");
}

}  // namespace

bool check_readers(std::string_view bytes) {
  const TemporaryFile file([&](const Output& output) { output.print(bytes); });
  ReadOptions options;
  options.domain = Domain::complex;
  options.max_bytes = 1 << 18;
  options.reads_notes = true;
  std::optional<Array> array;
  if (succeeds([&] { array = read_array(file.path(), options); }) && array) {
    require_round_trips(*array);
    require_pictures_round_trip(*array);
  }
  const auto same_lengths = [](const EventColumns& columns) {
    for (const Array& column : columns) {
      if (column.extents() != columns[0].extents())
        throw std::logic_error("columns of unlike lengths");
    }
  };
  return succeeds(
             [&] { read_events(file.path(), {.needs_places = false}, options, same_lengths); }) ||
         array;
}

}  // namespace halation::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size > 0) halation::test::check_readers({data, size});
  return 0;
}
