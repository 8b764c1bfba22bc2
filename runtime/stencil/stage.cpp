#include "runtime/stencil/stage.h"

#include <cstring>
#include <utility>

#include "kernels/stencil_table.h"
#include "runtime/core/copy.h"

namespace halation::detail::stencil {
namespace {

Halo turned(Halo halo, int axis) {
  std::swap(halo.before[y_axis], halo.before[axis]);
  std::swap(halo.after[y_axis], halo.after[axis]);
  return halo;
}

View with_depth_as_rows(View image) {
  std::swap(image.shape[y_axis], image.shape[z_axis]);
  std::swap(image.strides[y_axis], image.strides[z_axis]);
  return image;
}

// An image in scratch whose rows are another's columns, with that one's planes side by side.
class Transposed {
 public:
  Transposed(Scratch& scratch, const View& image)
      : shape_(box_of(image).end),
        rows_(scratch.take(image.type, {1, shape_[x_axis] * shape_[channel_axis],
                                        shape_[z_axis] * shape_[y_axis], 1})) {}

  // With a plane for each of the other's.
  [[nodiscard]] Buffer buffer() const {
    return {rows_.data,
            rows_.type,
            {{shape_[y_axis]},
             {rows_.shape[y_axis], rows_.strides[y_axis]},
             {shape_[z_axis], shape_[y_axis]}}};
  }

  // With a plane for each channel.
  [[nodiscard]] View image() const {
    View planes = rows_;
    planes.shape[z_axis] = shape_[channel_axis];
    planes.strides[z_axis] = rows_.strides[y_axis];
    planes.shape[y_axis] = shape_[x_axis];
    planes.strides[y_axis] *= shape_[channel_axis];
    return planes;
  }

 private:
  Point shape_;
  View rows_;
};

}  // namespace

Table Planner::add(std::span<const double> values, int type) {
  const size_t size = halation_type_size(type);
  const Table table{std::ssize(tables), std::ssize(values), type};
  tables.resize(tables.size() + ceil_div(static_cast<int64_t>(values.size() * size), 8));
  auto* next = reinterpret_cast<std::byte*>(tables.data() + table.first_word);
  for (const double value : values) {
    const uint64_t word = word_of(value, type);
    std::memcpy(next, &word, size);
    next += size;
  }
  return table;
}

Table Planner::add(std::span<const int64_t> offsets) {
  return add(std::vector<double>(offsets.begin(), offsets.end()), HALATION_I32);
}

Table Planner::add(const View& image, int type) {
  const Table table{std::ssize(tables), element_count(image), type};
  tables.resize(tables.size() +
                ceil_div(table.count * static_cast<int64_t>(halation_type_size(type)), 8));
  const auto [depth, height, width, channels] = box_of(image).end;
  copy(host_launcher(), image,
       dense_view(&tables[table.first_word], type, {depth, height, width, channels}));
  return table;
}

Buffer Launch::table_like(const Table& which, const Buffer& model) const {
  Buffer dense = model;
  dense.data = element_at(tables, which.first_word);
  for (int64_t stride = 1; Buffer::Dimension& axis : dense.dimensions) {
    axis.stride = std::exchange(stride, stride * axis.extent);
  }
  return dense;
}

Buffer Launch::table(const Table& which) const {
  return {element_at(tables, which.first_word), which.type, {{which.count}}};
}

Buffer Launch::table(const Table& which, int64_t width) const {
  return {
      element_at(tables, which.first_word), which.type, {{width}, {which.count / width, width}}};
}

void Stage::run_on(const Launch& outer, const View& input, const View& output) const {
  Launch inner{outer.launcher, outer.tables, outer.border, outer.scratch.rest(),
               input,          output,       halo.before};
  run(inner);
}

Stage in_turn(const Plan& plan, Types types) {
  if (plan.size() == 1 && plan[0].types == types) return plan[0];
  Stage whole{.types = types, .halo = {}, .cost = 0, .holds_tile = true};
  for (const Stage& stage : plan) {
    whole.halo += stage.halo;
    whole.cost += stage.cost;
    whole.min_rows = std::max(whole.min_rows, stage.min_rows);
    whole.min_planes = std::max(whole.min_planes, stage.min_planes);
    whole.min_columns = std::max(whole.min_columns, stage.min_columns);
  }
  whole.run = [plan](Launch& launch) {
    View result = launch.input;
    if (const int type = plan.front().types.input; result.type != type) {
      result = launch.scratch.next(type, box_of(result).end);
      copy(launch.launcher, launch.input, result);
    }
    for (const Stage& stage : plan) {
      const int type = stage.types.output;
      if (&stage == &plan.back() && type == launch.output.type) {
        launch.scratch.keep_last();
        stage.run_on(launch, result, launch.output);
        return;
      }
      const Point shape = box_of(result).shrunk(stage.halo).shape();
      const View input = std::exchange(result, launch.scratch.next(type, shape));
      stage.run_on(launch, input, result);
    }
    copy(launch.launcher, result, launch.output);
  };
  return whole;
}

Stage along_depth(const Stage& columns) {
  return {.types = columns.types,
          .halo = turned(columns.halo, z_axis),
          .cost = columns.cost,
          .min_columns = columns.min_columns,
          .min_planes = columns.min_rows,
          .run =
              [columns](Launch& launch) {
                columns.run_on(launch, with_depth_as_rows(launch.input),
                               with_depth_as_rows(launch.output));
              },
          .holds_tile = columns.holds_tile};
}

Stage along_rows(const Planner& planner, const Stage& columns) {
  constexpr int64_t side = tuning::stencil::smooth_side;
  const auto transpose = kernels::Transpose::find({.type = columns.types.input});
  return {.types = columns.types,
          .halo = turned(columns.halo, x_axis),
          .cost = columns.cost + (2 * planner.costs().pass),
          .min_rows = std::max(side, columns.min_columns),
          .min_columns = side,
          .run =
              [columns, transpose](Launch& launch) {
                const Transposed from(launch.scratch, launch.input);
                const Transposed to(launch.scratch, launch.output);
                launch.launcher.run(transpose,
                                    {.input = rows_of(launch.input), .output = from.buffer()});
                columns.run_on(launch, from.image(), to.image());
                launch.launcher.run(transpose,
                                    {.input = to.buffer(), .output = rows_of(launch.output)});
              },
          .holds_tile = true};
}

}  // namespace halation::detail::stencil
