#include "generators/common/layout.h"
#include "generators/partials/schedule.h"
#include "schedules/tuning/pipeline.h"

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

class ScanDownGenerator : public Generator<ScanDownGenerator> {
 public:
  Output<Buffer<void, 2>> output{"output"};

  void generate() {
    ScanDown algorithm = scan_down(output.type());
    output = algorithm.output;
    require_dense_rows(output);
    schedule_cpu(algorithm, get_target());
  }
};

class ScanAlongGenerator : public Generator<ScanAlongGenerator> {
 public:
  Input<Buffer<void, 2>> terms{"terms"};
  Output<Buffer<void, 2>> output{"output"};

  void generate() {
    require_dense_rows(terms);
    ScanAlong algorithm = scan_along(terms, get_target().natural_vector_size<int32_t>());
    output = algorithm.output;
    require_dense_rows(output);
    schedule_cpu(algorithm);
  }
};

class SegmentTotalsGenerator : public Generator<SegmentTotalsGenerator> {
 public:
  Input<Buffer<void, 3>> terms{"terms"};
  Output<Buffer<void, 1>> output{"output"};

  void generate() {
    require_dense_rows(terms);
    SegmentTotals algorithm = segment_totals(terms, tuning::pipeline::cuda::scan_segment);
    output = algorithm.output;
    require_dense_rows(output);
    schedule_cuda(algorithm);
  }
};

class ScanSegmentsGenerator : public Generator<ScanSegmentsGenerator> {
 public:
  Input<Buffer<void, 3>> terms{"terms"}, totals{"totals"};
  Output<Buffer<void, 3>> output{"output"};

  void generate() {
    require_dense_rows(terms);
    require_dense_rows(totals);
    ScanSegments algorithm = scan_segments(terms, totals, tuning::pipeline::cuda::scan_segment);
    output = algorithm.output;
    require_dense_rows(output);
    schedule_cuda(algorithm);
  }
};

class ScanLinesGenerator : public Generator<ScanLinesGenerator> {
 public:
  Input<Buffer<void, 3>> terms{"terms"};
  Output<Buffer<void, 3>> output{"output"};

  void generate() {
    namespace tuned = tuning::pipeline::cuda;
    require_dense_rows(terms);
    ScanLines algorithm = scan_lines(terms, tuned::scan_segment, tuned::block_threads);
    output = algorithm.segments.output;
    require_dense_rows(output);
    schedule_cuda(algorithm);
  }
};

class RegionsGenerator : public Generator<RegionsGenerator> {
 public:
  GeneratorParam<RegionPass> pass{"pass",
                                  RegionPass::seed,
                                  {{"pack", RegionPass::pack},
                                   {"flood", RegionPass::flood},
                                   {"leak", RegionPass::leak},
                                   {"seed", RegionPass::seed},
                                   {"hook", RegionPass::hook},
                                   {"jump", RegionPass::jump},
                                   {"differ", RegionPass::differ},
                                   {"count", RegionPass::count},
                                   {"number", RegionPass::number},
                                   {"mark", RegionPass::mark},
                                   {"paint", RegionPass::paint},
                                   {"unpack", RegionPass::unpack}}};
  Input<int> width{"width"}, height{"height"}, neighbours{"neighbours"}, level{"level"};
  Input<Buffer<uint32_t, 1>> mask{"mask"};
  Input<Buffer<int32_t, 1>> words{"words"}, parents{"parents"}, sums{"sums"};
  Output<Buffer<void, 1>> output{"output"};

  void generate() {
    namespace tuned = tuning::pipeline::cuda;
    require_dense_rows(mask);
    require_dense_rows(words);
    require_dense_rows(parents);
    require_dense_rows(sums);
    Regions algorithm = regions(
        {mask, words, parents, sums, width, height, neighbours, level}, pass, output.type(),
        {tuned::region_hops, tuned::region_painted, tuned::flood_rows, tuned::flood_sweeps});
    output = algorithm.output;
    require_dense_rows(output);
    schedule_cuda(algorithm);
  }
};

}  // namespace
}  // namespace halation::generators::partials

HALIDE_REGISTER_GENERATOR(halation::generators::partials::JoinGenerator, join)
HALIDE_REGISTER_GENERATOR(halation::generators::partials::ScanDownGenerator, scan_down)
HALIDE_REGISTER_GENERATOR(halation::generators::partials::ScanAlongGenerator, scan_along)
HALIDE_REGISTER_GENERATOR(halation::generators::partials::SegmentTotalsGenerator, segment_totals)
HALIDE_REGISTER_GENERATOR(halation::generators::partials::ScanSegmentsGenerator, scan_segments)
HALIDE_REGISTER_GENERATOR(halation::generators::partials::ScanLinesGenerator, scan_lines)
HALIDE_REGISTER_GENERATOR(halation::generators::partials::RegionsGenerator, regions)
