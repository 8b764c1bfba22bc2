#include "runtime/count/event_test.h"

#include <algorithm>

#include "contract/count.h"
#include "kernels/count_table.h"
#include "runtime/core/copy.h"
#include "runtime/platform/cuda_device.h"

namespace halation::detail::count {
namespace {

using namespace contract::count;

// A threshold bitmap costs a launch, and a read of the area.
constexpr int64_t min_bitmap_events = 1 << 18;
constexpr int64_t bitmap_events_per_cell = 4;
// One that covers less than this share of the area is not worth the cache that it displaces.
constexpr int64_t min_covered_share = 4;
// More than any GPU's shared memory holds, for a dry run, which has no GPU to ask.
constexpr int64_t max_bitmap_words = 1 << 16;
// A block's bins share that memory. Halide rounds their room up by as many as the block has
// threads, which CUDA limits to 1,024.
constexpr int64_t words_beside_bitmap = block_bins + 1024;

int real_type(const View& view) {
  return fits_in(view.type, HALATION_F32) ? HALATION_F32 : HALATION_F64;
}

// Both coordinates have one width. The kernels read them as unsigned.
Column coordinates(const Pass& pass, const View& own, const View& other) {
  const size_t bytes = halation_type_size(own.type);
  const size_t wanted = std::max({bytes, halation_type_size(other.type), sizeof(int32_t)});
  const int widened = wanted == sizeof(int32_t) ? HALATION_I32 : HALATION_I64;
  return {pass, own, bytes == wanted ? own.type : widened, Column::Strides::any};
}

View in_rows(Call& call, const View& area) {
  if (area.type == real_type(area) && area.strides[1] == 1 && area.strides[0] >= 0) return area;
  const View rows = call.scratch(real_type(area), {area.shape[0], area.shape[1]});
  copy(call.launcher(), area, rows);
  return rows;
}

int32_t choice_of(int type) {
  return halation_type_size(type) == sizeof(uint64_t) ? 1 : 0;
}

}  // namespace

EventTest::EventTest(const Pass& pass, const View& x, const View& y, const View& area)
    : x_(coordinates(pass, x, y)),
      y_(coordinates(pass, y, x)),
      value_(pass, pass.source().value, real_type(pass.source().value), Column::Strides::any),
      area_(in_rows(pass.call(), area)),
      cells_(area_.data, area_.type,
             {{((area_.shape[0] - 1) * area_.strides[0]) + area_.shape[1]}}),
      row_stride_(area_.strides[0]),
      accepted_(pass.source().accepted),
      is_narrow_(area_.type == HALATION_F32 &&
                 std::ranges::all_of(std::array{&x_, &y_, &value_}, [](const Column* column) {
                   return choice_of(column->type()) == 0 && column->stride() == 1;
                 })) {
  const int both_sides = accept_less | accept_greater;
  const int64_t enough_events =
      std::max(min_bitmap_events, cells_.dimensions[0].extent * bitmap_events_per_cell);
  if (pass.on_cuda() && is_narrow_ && (accepted_ & both_sides) != both_sides &&
      pass.source().events() >= enough_events) {
    make_bitmap(pass);
  }
}

void EventTest::make_bitmap(const Pass& pass) {
  const Launcher& launcher = pass.call().launcher();
  const int64_t all_words = ceil_div(cells_.dimensions[0].extent, bitmap_word_cells);
  int64_t words = std::min(all_words, max_bitmap_words);
  const View memory = pass.call().scratch(HALATION_U32, {words + 1});
  if (launcher.dry_run) return;

  const cuda::Device& device = cuda::current_device();
  multiprocessors_ = device.multiprocessors;
  words = std::min(words, (device.max_shared_bytes / 4) - words_beside_bitmap);
  if (words * min_covered_share < all_words) words = 1;
  bitmap_ = Buffer(memory.data, HALATION_U32, {{words + 1}});
  launcher.run(kernels::count_sketch, {cells_, accepted_, bitmap_});
}

bool EventTest::uses_bitmap(const Chunk& chunk) const {
  return bitmap_.data != nullptr && chunk.size >= bitmap_tile;
}

void EventTest::run_with_bitmap(const Kernel& kernel, const Chunk& chunk,
                                std::initializer_list<Argument> rest) const {
  const Buffer x = retyped(x_.read(chunk), HALATION_U32);
  const Buffer y = retyped(y_.read(chunk), HALATION_U32);
  const Buffer value = value_.read(chunk);
  const int64_t group_size = round_up(ceil_div(chunk.size, multiprocessors_), bitmap_tile);
  std::vector<Argument> arguments{
      x,           y,         value,   cells_,    area_.shape[1], area_.shape[0],
      row_stride_, accepted_, bitmap_, group_size};
  arguments.insert(arguments.end(), rest);
  chunk.launcher.run(kernel, arguments);
}

void EventTest::mark(const Chunk& chunk, const Buffer& mask) const {
  if (uses_bitmap(chunk)) {
    run_with_bitmap(kernels::count_mark_sketched_events, chunk, {mask});
    return;
  }
  const Buffer x = retyped(x_.read(chunk), HALATION_U32);
  const Buffer y = retyped(y_.read(chunk), HALATION_U32);
  const Buffer value = retyped(value_.read(chunk), HALATION_F32);
  if (is_narrow_ && !chunk.launcher.on_cuda()) {
    chunk.launcher.run(
        kernels::count_mark_narrow_events,
        {x, y, value, cells_, area_.shape[1], area_.shape[0], row_stride_, accepted_, mask});
    return;
  }
  chunk.launcher.run(
      kernels::count_mark_events,
      {choice_of(x_.type()), x, retyped(x, HALATION_U64), y, retyped(y, HALATION_U64),
       choice_of(value_.type()), value, retyped(value, HALATION_F64), choice_of(area_.type),
       retyped(cells_, HALATION_F32), retyped(cells_, HALATION_F64), area_.shape[1], area_.shape[0],
       row_stride_, accepted_, mask});
}

}  // namespace halation::detail::count
