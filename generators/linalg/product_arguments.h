// The arguments that every multiplying kernel of addmv and GEMM takes, in this order.
#pragma once

#include "generators/linalg/scaling.h"

namespace halation::generators::linalg {

struct ProductArguments {
  template <class Generator>
  void declare(Generator& generator, Halide::Type left_type, int left_rank, Halide::Type right_type,
               int right_rank, int rank) {
    using Halide::Buffer;
    alpha = generator.template add_input<double>("alpha");
    beta = generator.template add_input<double>("beta");
    has_addend = generator.template add_input<bool>("has_addend");
    left = generator.template add_input<Buffer<>>("left", left_type, left_rank);
    right = generator.template add_input<Buffer<>>("right", right_type, right_rank);
    addend = generator.template add_input<Buffer<>>("addend", left_type, rank);
  }

  [[nodiscard]] Scaling scaling() const {
    return {Halide::cast(left->type(), *alpha), Halide::cast(left->type(), *beta), *has_addend};
  }

  Halide::GeneratorInput<double>*alpha = nullptr, *beta = nullptr;
  Halide::GeneratorInput<bool>* has_addend = nullptr;
  Halide::GeneratorInput<Halide::Buffer<>>*left = nullptr, *right = nullptr, *addend = nullptr;
};

}  // namespace halation::generators::linalg
