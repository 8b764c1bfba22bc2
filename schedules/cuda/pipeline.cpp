// A pipeline on CUDA. In the interior, each thread has a tile of its own, with its tile buffers in
// registers. Elsewhere a block shares one, with its tile buffers in shared memory.
// compiler/planner/tiling.cpp has the tiles' sizes.
#include "generators/pipeline/schedule.h"

#include "contract/types.h"
#include "generators/common/state.h"
#include "generators/pipeline/numbers.h"
#include "schedules/passes/device_loads.h"

namespace halation::generators::pipeline {

using namespace Halide;
using namespace contract::pipeline;

namespace {

constexpr struct {
  int joiners = 16;        // threads that join a block's states, before one joins theirs
  int shared_bins = 1024;  // more are counted in global memory alone
} tuning;

constexpr compiler::Range any_index{0, HALATION_PIPELINE_MAX_EXTENT};

// Where a thread's elements are. Its turns go along x and then y.
struct Thread {
  Expr thread, block, plane;
};

class CudaKernel {
 public:
  explicit CudaKernel(const Kernel& kernel) : kernel_(kernel) {
    const compiler::Tiling& tiling = kernel.step.tiling;
    const bool is_line = kernel.step.domain.y == compiler::none;
    threads_ =
        is_line ? compiler::TileSize{block_threads, 1} : compiler::TileSize{threads_x, threads_y};
    items_ = is_aligned_ ? tiling.aligned : tiling.unaligned;
    if (!kernel.is_interior())
      items_ = {tiling.shared.columns / threads_.columns, tiling.shared.rows / threads_.rows};
    Frame frame;
    frame.tile = {block_, plane_};
    if (kernel.is_interior()) {
      frame.tile.insert(frame.tile.begin(), thread_);
    } else {
      const auto [x, y] = local(own_, frame.x, frame.y);
      frame.sharing = {thread_, x, y};
    }
    const Corner corner = corner_of(own_);
    frame.left = corner.left;
    frame.top = corner.top;
    frame.z = kernel.launch.z + plane_;
    tile_ = define_tile(kernel, frame);
  }

  Func store() {
    Func output = declare_output(kernel_);
    const int step = is_aligned_ ? kernel_.pixel_stride(kernel_.step.writes[0]) : 1;
    // Aligned rows go four elements to a store, whichever pixels those belong to.
    const int planes = kernel_.channels() / step;
    const Var element("element"), channel("channel"), row("row");
    Func stored("stored");
    stored(element, channel, row, thread_, block_, plane_) =
        elements(kernel_, results_at(own_, element / step, row), channel + element % step);

    RDom at = over_threads({{0, items_.columns * step}, {0, planes}, {0, items_.rows}});
    const Thread who{at[3], at[4], at[5]};
    at.where(is_present(who, at[0] / step, at[2]));
    const Corner corner = corner_of(who);
    const auto [x, y] = local(who, step > 1 ? Expr(0) : at[0], at[2]);
    output(output_coordinates(kernel_, corner.left + x, corner.top + y,
                              kernel_.launch.z + who.plane, step > 1 ? Expr(at[0]) : at[1])) =
        state_of(stored(at[0], at[1], at[2], who.thread, who.block, who.plane));
    Stage stage = launch(output.update().allow_race_conditions(), at).unroll(at[1]);
    if (!kernel_.is_interior()) {
      schedule_buffers({output, at[0]}, {output, at[4]});
      return output;
    }
    if (is_aligned_) {
      stage.vectorize(at[0], aligned_elements);
      stored.compute_at(output, at[3]).unroll(element).unroll(channel).unroll(row);
    }
    stage.unroll(at[0]).unroll(at[2]);
    schedule_buffers({output, at[3]}, {output, at[4]});
    return output;
  }

  // A thread folds its own elements, and the states meet in shared memory.
  Func fold() {
    const Accumulators accumulators(kernel_);
    const int64_t terms = int64_t{items_.columns} * items_.rows * block_threads;
    const std::vector<Expr> own{thread_, block_, plane_};
    const RDom item(0, items_.columns, 0, items_.rows, "turn");
    Func mine("mine"), shared("shared"), joined("joined");
    mine(own) = accumulators.start(terms);
    mine(own) =
        accumulators.joined(state_of(mine(own)), results_at(own_, item.x, item.y),
                            kernel_.is_interior() ? always() : is_present(own_, item.x, item.y));
    shared(own) =
        accumulators.joined(accumulators.start(terms), state_of(mine(own)), is_present(own_, 0, 0));
    const auto all_of = [&](const Func& states, const Thread& who, int count, int gap) {
      Tuple all = state_of(states(who.thread, who.block, who.plane));
      for (int other = 1; other < count; ++other) {
        all = accumulators.joined(all,
                                  state_of(states(who.thread + other * gap, who.block, who.plane)));
      }
      return all;
    };
    joined(own) = all_of(shared, own_, block_threads / tuning.joiners, tuning.joiners);

    Func partials = declare_partials(kernel_);
    const RDom at(0, kernel_.channels(), 0, kernel_.launch.blocks, 0, kernel_.launch.depth, "at");
    const Expr total =
        accumulators.partial(all_of(joined, {0, at.y, at.z}, tuning.joiners, 1), at.x);
    const Expr z = kernel_.launch.z + at.z;
    if (accumulators.fold == HALATION_PROGRAM_SUM && total.type().is_int()) {
      partials(at.x, 0, kept_part(kernel_, z)) += total;
      partials.update().atomic();
    } else {
      partials(at.x, kernel_.launch.slot + at.y, z) = total;
      partials.update().allow_race_conditions();
    }
    partials.update().gpu_threads(at.x).gpu_blocks(at.y, at.z).never_partition_all();
    const LoopLevel block(partials, at.y);
    for (Func states : {shared, joined}) {
      states.compute_at(block)
          .store_in(MemoryType::GPUShared)
          .gpu_threads(thread_)
          .never_partition_all();
    }
    mine.compute_at(shared, thread_).update().never_partition_all();
    if (kernel_.is_interior()) mine.update().unroll(item.x).unroll(item.y);
    schedule_buffers(kernel_.is_interior() ? LoopLevel(shared, thread_) : LoopLevel(mine, item.x),
                     block);
    return partials;
  }

  // Integer atomics give the same bins in any order.
  Func count() {
    const int bins = bins_of(kernel_);
    const compiler::Range terms = kernel_.fused().results[0]->range;
    const int64_t elements = int64_t{items_.columns} * items_.rows * block_threads;
    const bool shares =
        bins <= tuning.shared_bins &&
        compiler::range_of(HALATION_I32).contains(terms * compiler::Range{0, elements});
    Func partials = declare_partials(kernel_);
    RDom at = shares ? RDom({{0, items_.columns}, {0, items_.rows}, {0, block_threads}}, "at")
                     : over_threads({{0, items_.columns}, {0, items_.rows}});
    const Thread who = shares ? Thread{at[2], block_, plane_} : Thread{at[2], at[3], at[4]};

    // An inlined bin would be two expressions, and its atomic add a compare-and-swap loop.
    const Var column("column"), row("row"), bin("bin");
    Func staged("staged");
    const Binned own = binned(kernel_, results_at(own_, column, row));
    staged(column, row, thread_, block_, plane_) =
        Tuple(select(is_present(own_, column, row), own.term, cast(own.term.type(), 0)), own.bin);
    const Tuple element = staged(at[0], at[1], who.thread, who.block, who.plane);
    const Expr place = promised(element[1], {0, bins - 1});
    Func counts = shares ? Func("counts") : partials;
    at.where(element[0] != 0);
    LoopLevel block(partials, shares ? VarOrRVar(bin) : at[3]);
    if (shares) {
      counts(bin, block_, plane_) = 0;
      counts(place, block_, plane_) += cast<int32_t>(element[0]);
      RDom cell(0, bins, 0, kernel_.launch.blocks, 0, kernel_.launch.depth, "cell");
      cell.where(counts(cell.x, cell.y, cell.z) != 0);
      partials(cell.x, 0, kept_part(kernel_, kernel_.launch.z + cell.z)) +=
          cast<int64_t>(counts(cell.x, cell.y, cell.z));
      share_out(partials.update().atomic(), cell.x).gpu_blocks(cell.y, cell.z);
      block = {partials, cell.y};
      share_out(counts.compute_at(block).store_in(MemoryType::GPUShared).bound(bin, 0, bins), bin);
      counts.update().atomic().gpu_threads(at[2]).never_partition_all();
    } else {
      partials(place, 0, kept_part(kernel_, kernel_.launch.z + who.plane)) +=
          cast<int64_t>(element[0]);
      launch(partials.update().atomic(), at);
    }
    const LoopLevel level(counts, kernel_.is_interior() ? at[2] : at[0]);
    staged.compute_at(level).never_partition_all();
    if (kernel_.is_interior()) {
      staged.unroll(column).unroll(row);
      counts.update().unroll(at[0]).unroll(at[1]);
    }
    schedule_buffers(level, block);
    return partials;
  }

 private:
  struct Corner {
    Expr left, top;      // of a tile that is safe to compute
    Expr width, height;  // that are left of the box from there, or 0 where the tile was moved
  };

  [[nodiscard]] Corner corner_of(const Thread& who) const {
    const auto& boxes = kernel_.launch.boxes;
    const auto member = [&](Expr Box<Expr>::* which) {
      Expr value = boxes[0].*which;
      for (size_t next = 1; next < boxes.size() && !kernel_.is_interior(); ++next) {
        value = select(who.block >= boxes[next].first_block, boxes[next].*which, value);
      }
      return value;
    };
    const Expr x = member(&Box<Expr>::x), y = member(&Box<Expr>::y);
    const Expr width = member(&Box<Expr>::width), height = member(&Box<Expr>::height);
    // Unsigned division is the quicker.
    const Expr number = cast<uint32_t>(who.block - member(&Box<Expr>::first_block));
    const Expr across = cast<uint32_t>(max(member(&Box<Expr>::blocks_across), 1));
    const Expr block_x = cast<int32_t>(number % across) * threads_.columns;
    const Expr block_y = cast<int32_t>(number / across) * threads_.rows;
    if (!kernel_.is_interior()) {
      const Expr left = block_x * items_.columns, top = block_y * items_.rows;
      return {promised(x + left, any_index), promised(y + top, any_index), width - left,
              height - top};
    }
    const Expr column = block_x + who.thread % threads_.columns;
    const Expr row = block_y + who.thread / threads_.columns;
    const Expr first = x / items_.columns, end = (x + width) / items_.columns,
               rows = height / items_.rows;
    const Expr is_inside = column >= first && column < end && row < rows;
    // Halide takes its bounds on the reads for facts, so these must be true ones.
    return {clamp(promised(column, any_index), first, end - 1) * items_.columns,
            y + clamp(promised(row, any_index), 0, rows - 1) * items_.rows,
            select(is_inside, items_.columns, 0), items_.rows};
  }

  // From the tile's corner. In a shared tile, neighbouring threads take neighbouring elements.
  [[nodiscard]] std::pair<Expr, Expr> local(const Thread& who, const Expr& column,
                                            const Expr& row) const {
    if (kernel_.is_interior()) return {column, row};
    return {column * threads_.columns + who.thread % threads_.columns,
            row * threads_.rows + who.thread / threads_.columns};
  }

  [[nodiscard]] Expr is_present(const Thread& who, const Expr& column, const Expr& row) const {
    const Corner corner = corner_of(who);
    const auto [x, y] = local(who, column, row);
    // Halide would otherwise fit each Func's size to this test, and so lose track of it.
    return promised(
               kernel_.is_interior() ? corner.width > 0 : x < corner.width && y < corner.height,
               {0, 1}) != 0;
  }

  Tuple results_at(const Thread& who, const Expr& column, const Expr& row) {
    return state_of(tile_.buffers[0](column, row, who.thread, who.block, who.plane));
  }

  [[nodiscard]] RDom over_threads(Region region) const {
    region.insert(region.end(),
                  {{0, block_threads}, {0, kernel_.launch.blocks}, {0, kernel_.launch.depth}});
    return {region, "at"};
  }

  static Stage launch(Stage stage, const RDom& at) {
    const int last = at.dimensions() - 1;
    return stage.gpu_threads(at[last - 2]).gpu_blocks(at[last - 1], at[last]).never_partition_all();
  }

  static Stage share_out(Stage stage, const VarOrRVar& elements) {
    const VarOrRVar rest("rest", elements.is_rvar), thread("sharer", elements.is_rvar);
    return stage.split(elements, rest, thread, block_threads, TailStrategy::GuardWithIf)
        .reorder(rest, thread)
        .gpu_threads(thread)
        .never_partition_all();
  }

  void schedule_buffers(const LoopLevel& thread, const LoopLevel& block) {
    const Var& x = tile_.frame.x;
    const Var& y = tile_.frame.y;
    for (Func rows : tile_.rows) {
      rows.compute_at(thread)
          .align_bounds(x, aligned_elements)
          .vectorize(x, aligned_elements)
          .unroll(x)
          .unroll(y);
    }
    for (size_t buffer = 0; buffer < tile_.buffers.size(); ++buffer) {
      Func& func = tile_.buffers[buffer];
      func.compute_at(thread).never_partition_all();
      if (kernel_.is_interior()) func.unroll(x).unroll(y);
      if (kernel_.is_interior() || buffer == 0) continue;
      const compiler::Halo& halo = kernel_.fused().buffers[buffer];
      const Var element("element");
      func.compute_at(block)
          .store_in(MemoryType::GPUShared)
          .bound(x, static_cast<int>(halo.x.low),
                 (threads_.columns * items_.columns) + static_cast<int>(halo.x.size()) - 1)
          .bound(y, static_cast<int>(halo.y.low),
                 (threads_.rows * items_.rows) + static_cast<int>(halo.y.size()) - 1)
          .fuse(x, y, element);
      share_out(func, element);
    }
  }

  const Kernel& kernel_;
  bool is_aligned_ = kernel_.variant == Variant::aligned_interior;
  Var thread_{"thread"}, block_{"block"}, plane_{"plane"};
  Thread own_{thread_, block_, plane_};
  compiler::TileSize threads_, items_;
  Tile tile_;
};

}  // namespace

Pipeline schedule_cuda(const Kernel& kernel) {
  CudaKernel scheduled(kernel);
  Pipeline pipeline = kernel.result().role != compiler::Array::Role::fold ? scheduled.store()
                      : kernel.result().key != nullptr                    ? scheduled.count()
                                                                          : scheduled.fold();
  keep_loads_on_device(pipeline);
  return pipeline;
}

}  // namespace halation::generators::pipeline
