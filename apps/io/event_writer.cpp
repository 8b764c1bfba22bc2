#include "apps/io/event_writer.h"

#include "apps/io/csv.h"
#include "apps/io/error.h"
#include "apps/io/npy.h"

namespace halation::io {
namespace {

void write_rows(const EventColumns& columns, const Output& output) {
  std::string row;
  for (int64_t event = 0; event < columns[0].shape[0]; ++event) {
    row.clear();
    for (const Array& column : columns) {
      append_element(row, column, event);
      row += ',';
    }
    row.back() = '\n';
    output.print(row);
  }
}

}  // namespace

EventWriter::EventWriter(const std::string& path, Format format)
    : name_(output_name(path)),
      format_(format),
      file_(about(name_, [&] { return TemporaryFile(path); })) {}

void EventWriter::write_header() {
  const std::span names = std::span(event_column_names).last(last_.size());
  if (format_ == Format::npy) {
    write_npy_header(names, last_, count_, file_.output());
    return;
  }
  std::string header;
  for (const std::string_view name : names) (header += name) += ',';
  header.back() = '\n';
  file_.output().print(header);
}

void EventWriter::add(const EventColumns& columns) {
  const bool is_first = last_.empty();
  last_ = columns;
  count_ += columns[0].size();
  about(name_, [&] {
    if (is_first) write_header();
    if (format_ == Format::csv) {
      write_rows(columns, file_.output());
    } else {
      write_npy_records(columns, file_.output());
    }
  });
}

void EventWriter::close() {
  about(name_, [&] {
    file_.output().rewind();
    write_header();
    file_.close();
  });
}

void EventWriter::publish() {
  about(name_, [&] { file_.publish(); });
}

}  // namespace halation::io
