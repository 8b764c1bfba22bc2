#include "apps/pipe/scalars.h"

#include <iomanip>
#include <iostream>
#include <sstream>

#include "apps/io/csv.h"
#include "apps/pipe/outputs.h"

namespace halation::apps {
namespace {

std::string number_text(const Array& scalar) {
  std::string text;
  io::append_element(text, scalar.as(file_type(scalar.type)), 0);
  return text;
}

// A spreadsheet would take a cell such as =1+1 for a formula.
std::string path_cell(const std::string& path) {
  std::string plain =
      std::string_view("=+-@\t\r").find(path[0]) == std::string_view::npos ? path : "./" + path;
  if (plain.find_first_of(",\"\r\n") == std::string::npos) return plain;
  std::ostringstream quoted;
  quoted << std::quoted(plain, '"', '"');
  return quoted.str();
}

}  // namespace

std::string ScalarPrinter::row(const std::string& file, const std::string& step,
                               const std::function<std::string(size_t)>& cell) const {
  if (printed_.empty()) return "";
  return (has_files_ ? file + ',' : "") + (has_steps_ ? step + ',' : "") +
         listed(printed_, ",", cell) + '\n';
}

std::string ScalarPrinter::header() const {
  return row("file", "step", [&](size_t output) { return signature_->outputs[output].name; });
}

void ScalarPrinter::print(const Runner& runner, Job& job, int64_t step, bool is_first) const {
  const auto value = [&](size_t output) { return number_text(runner.fetch(output)); };
  if (!printed_.empty()) job.step_line.erase();
  if (!has_files_ && !has_steps_) {
    for (const size_t output : printed_)
      std::cout << signature_->outputs[output].name << " = " << value(output) << '\n';
    return;
  }
  const std::string text = row(path_cell(job.input()), std::to_string(step), value);
  if (has_files_) {
    job.printed += text;
  } else {
    std::cout << (is_first ? header() : "") << text << std::flush;
  }
}

}  // namespace halation::apps
