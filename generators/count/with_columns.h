// The base of the generators whose arguments depend on their parameters and their target.
#pragma once

#include "generators/common/layout.h"
#include "generators/count/schedule.h"

namespace halation::generators::count {

// Adds arguments in the order of the calls in Derived::declare(). A Typed of several types is its
// choice and then a column of each type.
//
// Halide lets an input be added only in configure(), and used only in generate(). So declare() runs
// in both, and gets stand-ins the first time.
template <class Derived>
class WithColumns : public Halide::Generator<Derived> {
 public:
  void configure() { static_cast<Derived*>(this)->declare(); }

  void generate() {
    static_cast<Derived*>(this)->declare();
    static_cast<Derived*>(this)->define();
  }

 protected:
  template <class T>
  Halide::Expr add_scalar(const std::string& name) {
    if (scalars_.contains(name)) return scalars_[name]();
    scalars_[name] = [input = this->template add_input<T>(name)]() -> Halide::Expr {
      return *input;
    };
    return Halide::Param<T>();
  }

  Halide::ImageParam add_dense(const std::string& name, Halide::Type type, int axes = 1) {
    Halide::GeneratorInput<Halide::Buffer<>>*& input = buffers_[name];
    if (input == nullptr) {
      input = this->template add_input<Halide::Buffer<>>(name, type, axes);
      return {type, axes};
    }
    const Halide::ImageParam buffer = *input;
    require_dense_rows(buffer);
    return buffer;
  }

  Typed add_typed(const std::string& name, const std::vector<Halide::Type>& types, bool strided,
                  const Halide::Expr& shared_choice = {}) {
    Typed input;
    if (types.size() > 1) {
      input.choice = shared_choice.defined() ? shared_choice : add_scalar<int>(name + "_choice");
    }
    for (const Halide::Type type : types) {
      input.candidates.push_back(add_dense(name + "_as_" + std::to_string(type.bits()), type));
      if (strided) allow_any_strides(input.candidates.back());
    }
    return input;
  }

  Binning add_range(const Typed& attribute) {
    const std::array range{add_scalar<uint64_t>("lowest"), add_scalar<int>("length"),
                           add_scalar<int>("skipped"), add_scalar<int>("count")};
    return bin_by_range(attribute, range[0], range[1], range[2], range[3]);
  }

  [[nodiscard]] bool on_cuda() const { return this->get_target().has_gpu_feature(); }

 private:
  std::map<std::string, std::function<Halide::Expr()>> scalars_;
  std::map<std::string, Halide::GeneratorInput<Halide::Buffer<>>*> buffers_;
};

}  // namespace halation::generators::count
