#include "runtime/count/event_test.h"

#include <algorithm>

#include "contract/count.h"
#include "kernels/count_table.h"
#include "runtime/core/copy.h"
#include "runtime/platform/cuda_device.h"
#include "schedules/tuning/count.h"

namespace halation::detail::count {
namespace {

namespace tuned = tuning::count::cuda;

using namespace contract::count;

// A kernel that reads a threshold bitmap takes whole tiles of so many events.
constexpr int bitmap_tile = tuned::bitmap_threads * tuned::bitmap_items;

// More than any GPU's shared memory holds, for a dry run, which has no GPU to ask.
constexpr int64_t max_bitmap_words = 1 << 16;
// A block's bins share that memory. Halide rounds their room up by as many as the block has
// threads, which CUDA limits to 1,024.
constexpr int64_t words_beside_bitmap = tuned::block_bins + 1024;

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
  const int64_t enough_events = std::max(
      tuned::min_bitmap_events, cells_.dimensions[0].extent * tuned::bitmap_events_per_cell);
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
  if (words * tuned::min_covered_share < all_words) words = 1;
  bitmap_ = Buffer(memory.data, HALATION_U32, {{words + 1}});
  launcher.run(kernels::Bitmap::find({}),
               {.area = cells_, .accepted = accepted_, .output = bitmap_});
}

bool EventTest::uses_bitmap(const Chunk& chunk) const {
  return bitmap_.data != nullptr && chunk.size >= bitmap_tile;
}

int64_t EventTest::block_events(const Chunk& chunk) const {
  return round_up(ceil_div(chunk.size, multiprocessors_), bitmap_tile);
}

void EventTest::mark(const Chunk& chunk, const Buffer& mask) const {
  if (uses_bitmap(chunk)) {
    auto arguments = with_bitmap<kernels::MarkWithBitmap>(chunk);
    arguments.mask = mask;
    chunk.launcher.run(kernels::MarkWithBitmap::find({}), arguments);
    return;
  }
  auto arguments = events<kernels::MarkEvents>(chunk);
  arguments.x_choice = choice_of(x_.type());
  arguments.value_choice = choice_of(value_.type());
  arguments.area_choice = choice_of(area_.type);
  arguments.mask = mask;
  using enum kernels::MarkEvents::Operation;
  const bool narrow = is_narrow_ && !chunk.launcher.on_cuda();
  chunk.launcher.run(kernels::MarkEvents::find({narrow ? mark_narrow_events : mark_events}),
                     arguments);
}

}  // namespace halation::detail::count
