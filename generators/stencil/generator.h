// What the stencil's Generators share.
#pragma once

#include "generators/common/float_bits.h"
#include "generators/common/layout.h"
#include "generators/stencil/elements.h"

namespace halation::generators::stencil {

// A kernel takes its scalars, any tables, and then the input and output. Their types depend on
// `type`, so they are added in configure(), where Halide does not let them be read. So declare()
// runs twice, and gets placeholders the first time.
template <class Derived>
class StencilGenerator : public Halide::Generator<Derived> {
 public:
  using Expr = Halide::Expr;
  using Type = Halide::Type;

  Halide::GeneratorParam<Type> type{"type", Halide::Float(32)};

  void configure() {
    static_cast<Derived*>(this)->declare();
    output_ = this->template add_output<Halide::Buffer<>>("output", output_type(), output_rank());
  }

  [[nodiscard]] virtual Type output_type() const { return type; }
  [[nodiscard]] virtual int output_rank() const { return 3; }

  void generate() {
    static_cast<Derived*>(this)->declare();
    static_cast<Derived*>(this)->define();
  }

 protected:
  Expr scalar(const std::string& name, Type of = Halide::Int(32)) {
    if (scalars_.contains(name)) return *scalars_[name];
    scalars_[name] = this->template add_input<Expr>(name, of);
    return Halide::cast(of, 0);
  }

  std::vector<Expr> scalars(const std::string& name, size_t count, Type of = Halide::Int(32)) {
    std::vector<Expr> all;
    while (all.size() < count) all.push_back(scalar(name + std::to_string(all.size()), of));
    return all;
  }

  Border border() {
    return {scalars("border", 3), reinterpret(type, scalar("fill_bits", element_bits()))};
  }

  Keys keys() {
    Keys all{scalar("flip", element_bits()), {}, {}};
    if (!type.value().is_float()) return all;
    all.magnitude = scalar("magnitude", element_bits());
    all.rotation = scalar("rotation", element_bits());
    return all;
  }

  // The keys above it are NaN. Nothing in a kernel for integers.
  Expr last_number() {
    if (!type.value().is_float()) return {};
    return reinterpret(key_type(type), scalar("last_number", element_bits()));
  }

  // A GPU's registers have 32 bits, and narrower values would be masked at every step.
  [[nodiscard]] Type key_lane() const {
    return on_gpu() && type.value().bits() < 32 ? Halide::Int(32) : key_type(type);
  }

  // Its name for that type on a GPU, and otherwise nothing.
  [[nodiscard]] std::string fma_of(Type of) const {
    if (!on_gpu() || !of.is_float()) return "";
    const bool has_ptx = this->get_target().has_feature(Halide::Target::CUDA);
    return has_ptx ? "llvm.fma.f" + std::to_string(of.bits()) : "fma";
  }

  // Adds up in `sum`, which is a float, u16 for bytes, or a signed integer.
  Elements summed(Type sum, Type result) {
    if (sum == Halide::Int(64)) return as_integers(scalar("divisor", sum));
    if (sum == Halide::Int(32)) return as_means(result, quotient(Halide::Float(32)));
    if (sum == Halide::UInt(16)) return as_narrow(result, narrow_divisor(result));
    return as_floats(sum, result, quotient(sum), converts_halves(this->get_target()));
  }

  Halide::ImageParam buffer(const std::string& name, Type of, int dimensions) {
    if (!buffers_.contains(name)) {
      buffers_[name] = this->template add_input<Halide::Buffer<>>(name, of, dimensions);
      return {};
    }
    Halide::ImageParam added = *buffers_[name];
    require_dense_rows(added);
    return added;
  }

  void add_images() { input_ = buffer("input", type, 3); }

  [[nodiscard]] const Halide::ImageParam& input() const { return input_; }
  [[nodiscard]] bool on_gpu() const { return this->get_target().has_gpu_feature(); }

  Halide::OutputImageParam set_output(const Halide::Func& result) {
    *output_ = result;
    require_dense_rows(result.output_buffer());
    return result.output_buffer();
  }

 private:
  [[nodiscard]] Type element_bits() const { return Halide::UInt(type.value().bits()); }

  Quotient quotient(Type of) {
    const Expr divisor = scalar("divisor", of);
    if (!on_gpu()) return {divisor, {}, {}, ""};
    const std::vector<Expr> parts = scalars("reciprocal", 2, of);
    return {divisor, parts[0], parts[1], fma_of(of)};
  }

  std::optional<NarrowDivisor> narrow_divisor(Type result) {
    if (result != Halide::UInt(8)) return std::nullopt;
    const Type of = Halide::UInt(16);
    return NarrowDivisor{scalar("bias", of),
                         {scalar("addend", of), scalar("multiplier", of), scalar("shift", of),
                          scalar("even_divisor", of)}};
  }

  std::map<std::string, Halide::GeneratorInput<Expr>*> scalars_;
  std::map<std::string, Halide::GeneratorInput<Halide::Buffer<>>*> buffers_;
  Halide::ImageParam input_;
  Halide::GeneratorOutput<Halide::Buffer<>>* output_ = nullptr;
};

}  // namespace halation::generators::stencil
