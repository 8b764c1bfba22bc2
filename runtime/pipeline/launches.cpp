#include "runtime/pipeline/launches.h"

#include <algorithm>

#include "runtime/core/arguments.h"
#include "runtime/core/error.h"
#include "runtime/pipeline/cpu_tiles.h"
#include "schedules/tuning/pipeline.h"

namespace halation::detail::pipeline {

namespace {

// Kernels have 64-bit offsets, but for the interior's on CUDA or with an interleaved result.
Buffer reversed_buffer(const View& view) {
  Buffer buffer(view.data, view.type, {});
  buffer.rank = view.rank;
  for (int position = 0; position < view.rank; ++position) {
    const int64_t extent = view.shape[position];
    buffer.dimensions[view.rank - 1 - position] = {
        narrowed(extent), extent > 1 ? narrowed(view.strides[position]) : 0};
  }
  return buffer;
}

}  // namespace

int32_t narrowed(int64_t value) {
  if (std::abs(value) > INT32_MAX) {
    fail(HALATION_UNSUPPORTED,
         "a stride, or the number of planes or tiles, is 2^31 or more, which is past the limit");
  }
  return static_cast<int32_t>(value);
}

bool has_short_offsets(const View& view) {
  const AddressRange range = address_range(view);
  return (range.end - range.begin) / halation_type_size(view.type) <= INT32_MAX;
}

bool is_compiled(const halation_program_kernel& kernel) {
  return std::ranges::any_of(kernel.entry_points, [](auto* entry) { return entry != nullptr; });
}

contract::pipeline::Box<int32_t> box_of(const Rectangle& part, int64_t first_block, int64_t across,
                                        int lane_bits) {
  return {narrowed(part.x.begin),
          narrowed(part.y.begin),
          narrowed(part.x.size()),
          narrowed(part.y.size()),
          narrowed(first_block),
          narrowed(std::max<int64_t>(across, 1)),
          lane_bits};
}

Launches::Launches(Call& in, const Bindings& bound, const Step& of)
    : call(in), bindings(bound), step(of) {
  for (int position = 0; const int axis : each(step.outer)) {
    depth = narrowed(depth * bindings.extents[axis]);
    if (position++ < step.kept) kept = depth;
  }
  running = {0, depth};
  extents_.reserve(step.extents.count);
  for (const int axis : each(step.extents)) extents_.push_back(narrowed(bindings.extents[axis]));
  buffers_.reserve(step.reads.count + step.writes.count);
  for (const int id : each(step.reads)) buffers_.push_back(reversed_buffer(bindings.views[id]));
  for (const int id : each(step.writes)) buffers_.push_back(reversed_buffer(bindings.views[id]));
  // The compiler counts on this, to keep sums inside their types.
  if (element_count(result) > 0 &&
      whole.x.end * whole.y.end >
          contract::pipeline::max_elements / std::max<int64_t>(depth / kept, 1)) {
    fail(HALATION_UNSUPPORTED, array.name, " has more than 2^40 terms, which is the limit");
  }
}

int Launches::threads() const {
  return call.launcher()
      .for_work(running.size() * whole.x.end * whole.y.end *
                tuning::pipeline::cpu::operations_per_element)
      .threads;
}

int64_t Launches::slots_per_plane() const {
  return call.launcher().on_cuda() ? max_cuda_blocks(*this) : cpu_tile_count(*this);
}

View Launches::make_partials(int64_t planes, int64_t slots, bool is_result) {
  const int64_t width = element_count(result) / kept;
  const View partials = is_result ? dense_view(result.data, result.type, {planes, slots, width})
                                  : call.scratch(result.type, {planes, slots, width});
  buffers_.back() = reversed_buffer(partials);
  return partials;
}

void Launches::run(Slots slots, int count) const {
  call.launcher().on_cuda() ? run_cuda_blocks(*this, slots) : run_cpu_tiles(*this, slots, count);
}

bool Launches::all_streamed(bool (*test)(const Array&, const View&)) const {
  return std::ranges::all_of(each(step.streamed), [&](int id) {
    return test(bindings.plan.arrays.items[id], bindings.views[id]);
  });
}

bool Launches::all_short() const {
  const auto is_short = [&](int id) { return has_short_offsets(bindings.views[id]); };
  return std::ranges::all_of(each(step.reads), is_short) &&
         std::ranges::all_of(each(step.writes), is_short);
}

void Launches::launch(const halation_program_kernel& compiled, Launch where) const {
  using Bound = std::pair<const Launches*, Launch*>;
  const auto bind = [](const void* bound, ArgumentList& list) {
    const auto [self, place] = *static_cast<const Bound*>(bound);
    place->each([&](int32_t member) { list.add_scalar(member); });
    for (const int32_t extent : self->extents_) list.add_scalar(extent);
    for (const int param : each(self->step.params)) list.add_pointer(self->bindings.params[param]);
    for (const Buffer& buffer : self->buffers_) list.add_buffer(buffer);
  };
  std::array<Row, isa_names.size()> rows{};
  size_t count = 0;
  for (size_t isa = 0; isa < rows.size(); ++isa) {
    if (auto* entry = compiled.entry_points[isa])
      rows[count++] = {static_cast<Isa>(isa), entry, bind, 0, compiled.max_registers};
  }
  const Kernel kernel{array.name, std::span(rows).first(count)};
  const Bound bound(this, &where);
  call.launcher().run_untyped(&kernel, &bound);
}

}  // namespace halation::detail::pipeline
