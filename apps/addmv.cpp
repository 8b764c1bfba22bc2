// halation-addmv: beta * self + alpha * (mat @ vec).
#include "halation/addmv.hpp"

#include "apps/common/command_line.h"
#include "apps/product_operands.h"

namespace halation::apps {
namespace {

constexpr const char* examples = R"(Examples:
  halation-addmv --mat A.npy --vec x.npy --self y.npy --alpha 2 --beta 0.5 -o out.npy
  halation-addmv --mat grey.png --vec weights.csv)";

struct Request {
  std::string mat, vec, self;
  Factors factors;
};

Operand read_matrix(const std::string& path) {
  Operand mat = read_operand(path);
  if (mat.array.rank != 2) {
    fail(path, ": its shape is ", io::shape_text(mat.array.extents()),
         ", and --mat needs two axes");
  }
  return mat;
}

Operand read_vector(const std::string& path) {
  const Array file = read_operand(path).array;
  const std::optional<Array> vector = file.as_vector();
  if (!vector) {
    fail(path, ": its shape is ", io::shape_text(file.extents()), ", not one row or column");
  }
  return {path, *vector};
}

void run(const Request& request, Job& job) {
  const Operand mat = read_matrix(request.mat);
  const Operand vec = read_vector(request.vec);
  const auto self = request.self.empty() ? std::nullopt : std::optional(read_vector(request.self));
  const Promoted product = promote(mat, vec, self, request.factors, job);
  const Array result(product.computed, {product.left.shape[0]});
  job.compute([&](const Execution& execution) {
    addmv(product.addend, product.left, product.right, result,
          {request.factors.alpha, request.factors.beta}, execution);
  });
  job.write(result.as(product.result));
}

void declare(CLI::App& app, Request& request) {
  app.description("Computes beta * self + alpha * (mat @ vec).")->footer(examples);
  add_text(app, "--mat", request.mat, "The matrix: .npy, CSV or a grey PNG")->required();
  add_text(app, "--vec", request.vec, "A value for each column")->required();
  add_text(app, "--self", request.self, "A value for each row, or one for all; by default, 0");
  add_number(app, "--alpha", request.factors.alpha, "By default, 1. It may be complex, as 1+2j");
  add_number(app, "--beta", request.factors.beta, "By default, 1");
}

}  // namespace
}  // namespace halation::apps

int main(int argc, char** argv) {
  using namespace halation::apps;
  return run_app("halation-addmv", argc, argv, declare, run, halation::io::Domain::complex);
}
