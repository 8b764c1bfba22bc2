// The base of the passes that write a function out, one way for the host and another for a GPU.
#pragma once

#include <Halide.h>

namespace halation::generators {

class FunctionPass : public Halide::Internal::IRMutator {
 public:
  explicit FunctionPass(const Halide::Target& target)
      : is_cuda_(target.has_feature(Halide::Target::CUDA)) {}

 protected:
  using IRMutator::visit;

  // A call that is the same in every thread has been moved to the host.
  Halide::Internal::Stmt visit(const Halide::Internal::For* loop) override {
    const Halide::Internal::ScopedValue<bool> inside(
        on_gpu_, on_gpu_ || loop->for_type == Halide::Internal::ForType::GPUBlock);
    return IRMutator::visit(loop);
  }

  [[nodiscard]] bool on_gpu() const { return on_gpu_; }
  [[nodiscard]] bool is_cuda() const { return is_cuda_; }

 private:
  bool is_cuda_;
  bool on_gpu_ = false;
};

}  // namespace halation::generators
