// The arguments that every multiplying kernel of addmv and GEMM takes, in this order.
#pragma once

#include "generators/linalg/scaling.h"

namespace halation::generators::linalg {

struct ProductArguments {
  struct Operand {
    Halide::Type type;
    int rank;
  };

  template <class Generator>
  void declare(Generator& generator, Operand first, Operand second, Operand sum) {
    using Halide::Buffer;
    alpha = generator.template add_input<double>("alpha");
    beta = generator.template add_input<double>("beta");
    has_addend = generator.template add_input<bool>("has_addend");
    left = generator.template add_input<Buffer<>>("left", first.type, first.rank);
    right = generator.template add_input<Buffer<>>("right", second.type, second.rank);
    addend = generator.template add_input<Buffer<>>("addend", sum.type, sum.rank);
  }

  [[nodiscard]] Scaling scaling() const {
    return {Halide::cast(addend->type(), *alpha), Halide::cast(addend->type(), *beta), *has_addend};
  }

  Halide::GeneratorInput<double>*alpha = nullptr, *beta = nullptr;
  Halide::GeneratorInput<bool>* has_addend = nullptr;
  Halide::GeneratorInput<Halide::Buffer<>>*left = nullptr, *right = nullptr, *addend = nullptr;
};

}  // namespace halation::generators::linalg
