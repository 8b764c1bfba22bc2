// halation-addmv: beta * self + alpha * (mat @ vec).
#include "halation/addmv.hpp"

#include "apps/common/command_line.h"
#include "apps/common/product_operands.h"

namespace halation::apps {
namespace {

constexpr const char* examples = R"(Examples:
  halation-addmv --mat A.npy --vec x.npy --self y.npy --alpha 2 --beta 0.5 -o out.npy
  halation-addmv --mat grey.png --vec weights.csv)";

struct Request {
  std::vector<std::string> mats;
  std::string vec, self;
  Factors factors;
};

Operand read_matrix(Job& job) {
  Operand mat = operand_from(job.input(), job.read());
  if (mat.array.rank != 2) {
    fail(mat.path, ": its shape is ", io::shape_text(mat.array.extents()),
         ", and --mat needs two axes");
  }
  return mat;
}

Operand read_vector(const std::string& path, Batch& batch) {
  const Array file = operand_from(path, batch.read(path)).array;
  const std::optional<Array> vector = file.as_vector();
  if (!vector) {
    fail(path, ": its shape is ", io::shape_text(file.extents()), ", not one row or column");
  }
  return {path, *vector};
}

Array product_with(const Request& request, const Operand& vec, const std::optional<Operand>& self,
                   Job& job) {
  const Promoted product = promote(read_matrix(job), vec, self, request.factors, job);
  const Array result(product.computed, {product.left.shape[0]});
  job.compute([&](const Execution& execution) {
    addmv(product.addend, product.left, product.right, result,
          {request.factors.alpha, request.factors.beta}, execution);
  });
  return result.as(product.result);
}

void run(const Request& request, Batch& batch) {
  const Operand vec = read_vector(request.vec, batch);
  const auto self =
      request.self.empty() ? std::nullopt : std::optional(read_vector(request.self, batch));
  batch.convert(request.mats, [&](Job& job) {
    const Array result = product_with(request, vec, self, job);
    job.write(result, result.element_type());
  });
}

void declare(CLI::App& app, Request& request) {
  describe(app, "Computes beta * self + alpha * (mat @ vec).", examples);
  add_inputs(app, "--mat", request.mats,
             "The matrix: .npy, CSV or a grey image. With --out-dir, many")
      .required();
  add_text(app, "--vec", request.vec, "A value for each column").required();
  add_text(app, "--self", request.self, "A value for each row, or one for all; by default, 0");
  add_number(app, "--alpha", request.factors.alpha, "By default, 1. It may be complex, as 1+2j");
  add_number(app, "--beta", request.factors.beta, "By default, 1");
}

}  // namespace
}  // namespace halation::apps

int main(int argc, char** argv) {
  using namespace halation::apps;
  return run_app("halation-addmv", argc, argv, declare, run, Results::products);
}
