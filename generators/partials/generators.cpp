#include "generators/common/layout.h"
#include "generators/partials/schedule.h"

namespace halation::generators::partials {
namespace {

using namespace Halide;

class JoinGenerator : public Generator<JoinGenerator> {
 public:
  Input<int> op{"op"}, slots{"slots"}, groups{"groups"};
  Input<Buffer<void, 3>> partials{"partials"};
  Output<Buffer<void, 1>> output{"output"};

  void generate() {
    allow_any_strides(partials);
    Join algorithm = join(partials, op, slots, groups);
    output = algorithm.output;
    require_dense_rows(output);
    schedule(algorithm, get_target());
  }
};

class ScanGenerator : public Generator<ScanGenerator> {
 public:
  Output<Buffer<void, 3>> output{"output"};

  void generate() {
    Scan algorithm = scan(output.type());
    output = algorithm.output;
    allow_any_strides(output);
    schedule(algorithm, get_target());
  }
};

}  // namespace
}  // namespace halation::generators::partials

HALIDE_REGISTER_GENERATOR(halation::generators::partials::JoinGenerator, join)
HALIDE_REGISTER_GENERATOR(halation::generators::partials::ScanGenerator, scan)
