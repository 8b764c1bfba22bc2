// Writes batches of events to a temporary file of a file, as CSV or a structured .npy.
#pragma once

#include "apps/io/events.h"
#include "apps/io/temporary_file.h"

namespace halation::io {

class EventWriter {
 public:
  EventWriter(const std::string& path, Format format);

  void add(const EventColumns& columns);
  // After one batch at least, whose types the file takes.
  void close();
  void publish();

 private:
  void write_header();

  std::string name_;
  Format format_;
  TemporaryFile file_;
  EventColumns last_;
  int64_t count_ = 0;
};

}  // namespace halation::io
