// What halation-addmv and halation-gemm share: reading operands, and choosing their types.
#pragma once

#include <complex>
#include <optional>
#include <string>

#include "apps/common/job.h"

namespace halation::apps {

struct Factors {
  std::complex<double> alpha = 1, beta = 1;
};

struct Operand {
  std::string path;
  Array array;
};

// An image must be grey, and loses any alpha channel. Its nodata is NaN.
Operand operand_from(const std::string& path, const Array& file);

// The operands of alpha * (left @ right) + beta * addend, in types that the kernels take.
struct Promoted {
  Array left, right;
  std::optional<Array> addend;
  halation_type computed;  // the kernel's output
  halation_type result;    // what is written
};

Promoted promote(const Operand& left, const Operand& right, const std::optional<Operand>& addend,
                 const Factors& factors, const Job& job);

}  // namespace halation::apps
