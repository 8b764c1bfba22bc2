// Halide rounds an f64 constant to f32 when it writes OpenCL C. Loaded before libHalide, this takes
// the place of that function, and writes the constant's bits.
#include <Halide.h>

#include <bit>
#include <string>

__attribute__((visibility("default"))) void Halide::Internal::CodeGen_C::visit(const FloatImm* op) {
  const int bits = op->type.bits();
  if (bits == 64) {
    id = "as_double(" + std::to_string(std::bit_cast<uint64_t>(op->value)) + "UL)";
  } else if (bits == 32) {
    const auto value = static_cast<float>(op->value);
    id = "as_float(" + std::to_string(std::bit_cast<uint32_t>(value)) + "U)";
  } else {
    const uint16_t word =
        op->type.is_bfloat() ? bfloat16_t(op->value).to_bits() : float16_t(op->value).to_bits();
    id = "(ushort)" + std::to_string(word);
  }
}
