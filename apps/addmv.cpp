// halation-addmv: beta * self + alpha * (mat @ vec).
#include "halation/addmv.hpp"

#include <algorithm>

#include "apps/common/command_line.h"

namespace halation::apps {
namespace {

constexpr const char* examples = R"(Examples:
  halation-addmv --mat A.npy --vec x.npy --self y.npy --alpha 2 --beta 0.5 -o out.npy
  halation-addmv --mat grey.png --vec weights.csv)";

struct Request {
  std::string mat, vec, self;
  AddmvOptions options;
};

Array read_matrix(const std::string& path) {
  Array mat = io::read_array(path);
  if (mat.rank != 2) {
    fail(path, ": its shape is ", io::shape_text(mat.extents()), ", and --mat needs two axes",
         mat.format == Format::png ? "; halation-reduce --op mean makes a grey image" : "");
  }
  return mat;
}

Array read_vector(const std::string& path) {
  const Array file = io::read_array(path);
  const std::optional<Array> vector = file.as_vector();
  if (!vector) {
    fail(path, ": its shape is ", io::shape_text(file.extents()), ", not one row or column");
  }
  return *vector;
}

// As NumPy promotes, but an image or f16 makes it f32, and integers alone make it f64.
halation_type common_type(const std::vector<Array>& operands) {
  const auto fits_f32 = [](const Array& array) {
    return array.type == HALATION_F32 || halation_type_size(array.type) <= 2;
  };
  const bool has_image = std::ranges::count(operands, Format::png, &Array::format) > 0;
  return has_image || (std::ranges::any_of(operands, &Array::is_float) &&
                       std::ranges::all_of(operands, fits_f32))
             ? HALATION_F32
             : HALATION_F64;
}

void run(const Request& request, Job& job) {
  std::vector<Array> operands{read_matrix(request.mat), read_vector(request.vec)};
  if (!request.self.empty()) operands.push_back(read_vector(request.self));
  const halation_type type =
      job.result_type(HALATION_F32) == HALATION_F64 ? HALATION_F64 : common_type(operands);
  for (Array& operand : operands) {
    // A matrix stored by columns stays so.
    if (operand.type != type) operand = operand.as(type);
  }
  const std::optional<View> self =
      operands.size() > 2 ? std::optional<View>(operands[2]) : std::nullopt;
  const Array result(type, {operands[0].shape[0]});
  job.compute([&](const Execution& execution) {
    addmv(self, operands[0], operands[1], result, request.options, execution);
  });
  job.write(result.as(job.result_type(type)));
}

void declare(CLI::App& app, Request& request) {
  app.description("Computes beta * self + alpha * (mat @ vec).")->footer(examples);
  add_text(app, "--mat", request.mat, "The matrix: .npy, CSV or a grey PNG")->required();
  add_text(app, "--vec", request.vec, "A value for each column")->required();
  add_text(app, "--self", request.self, "A value for each row, or one for all; by default, 0");
  add_number(app, "--alpha", request.options.alpha, "By default, 1");
  add_number(app, "--beta", request.options.beta, "By default, 1");
}

}  // namespace
}  // namespace halation::apps

int main(int argc, char** argv) {
  using namespace halation::apps;
  return run_app("halation-addmv", argc, argv, declare, run);
}
