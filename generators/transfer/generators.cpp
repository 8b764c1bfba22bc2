#include "generators/common/layout.h"
#include "generators/transfer/schedule.h"
#include "schedules/tuning/runtime.h"

namespace halation::generators::transfer {
namespace {

using namespace Halide;

class ConvertGenerator : public Generator<ConvertGenerator> {
 public:
  Input<int> source{"source_index"};
  Output<Buffer<void, 3>> output{"output"};

  void configure() {
    // In the order of halation_type.
    for (const Type type : {UInt(8), Int(8), UInt(16), Int(16), UInt(32), Int(32), UInt(64),
                            Int(64), Float(32), Float(64), Float(16), BFloat(16)}) {
      sources_.push_back(
          add_input<Buffer<>>("source_as_" + std::to_string(sources_.size()), type, 3));
    }
  }

  void generate() {
    std::vector<ImageParam> buffers;
    for (const auto* input : sources_) allow_any_strides(buffers.emplace_back(*input));
    Convert algorithm = convert(buffers, source, output.type());
    output = algorithm.output;
    allow_any_strides(output);
    schedule(algorithm, get_target());
  }

 private:
  std::vector<Input<Buffer<>>*> sources_;
};

class ConstantsGenerator : public Generator<ConstantsGenerator> {
 public:
  Input<uint64_t[tuning::runtime::cuda::constant_words]> words{"words"};
  Output<Buffer<uint64_t, 1>> output{"output"};

  void generate() {
    Constants algorithm = constants({words.begin(), words.end()});
    output = algorithm.output;
    require_dense_rows(output);
    schedule_cuda(algorithm);
  }
};

}  // namespace
}  // namespace halation::generators::transfer

HALIDE_REGISTER_GENERATOR(halation::generators::transfer::ConvertGenerator, convert)
HALIDE_REGISTER_GENERATOR(halation::generators::transfer::ConstantsGenerator, constants)
