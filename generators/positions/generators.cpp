#include "generators/common/layout.h"
#include "generators/positions/schedule.h"
#include "schedules/tuning/runtime.h"

namespace halation::generators::positions {
namespace {

using namespace Halide;

class SerialGenerator : public Generator<SerialGenerator> {
 public:
  Input<int> first{"first"};
  Input<Buffer<uint64_t, 1>> mask{"mask"};
  Output<Buffer<int32_t, 1>> starts{"starts"}, output{"output"};

  void generate() {
    require_dense_rows(mask);
    SerialPositions algorithm = positions_serially(mask, first);
    starts = algorithm.starts;
    output = algorithm.positions;
    require_dense_rows(starts);
    require_dense_rows(output);
    schedule_cpu(algorithm);
  }
};

class GroupedGenerator : public Generator<GroupedGenerator> {
 public:
  Input<int> room{"room"};
  Input<Buffer<uint64_t, 1>> mask{"mask"};
  Output<Buffer<int32_t, 1>> counts{"counts"};
  Output<Buffer<int64_t, 1>> span_out{"span_out"};
  Output<Buffer<int32_t, 1>> output{"output"};

  void generate() {
    require_dense_rows(mask);
    GroupedPositions algorithm =
        positions_in_groups(mask, room, tuning::runtime::cuda::position_parts);
    counts = algorithm.group_counts;
    span_out = algorithm.span;
    output = algorithm.positions;
    require_dense_rows(counts);
    require_dense_rows(span_out);
    require_dense_rows(output);
    schedule_cuda(algorithm);
  }
};

}  // namespace
}  // namespace halation::generators::positions

HALIDE_REGISTER_GENERATOR(halation::generators::positions::SerialGenerator, serial_positions)
HALIDE_REGISTER_GENERATOR(halation::generators::positions::GroupedGenerator, grouped_positions)
