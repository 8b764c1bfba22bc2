#include "runtime/core/copy.h"

#include <array>
#include <bit>
#include <vector>

#include "kernels/transfer_table.h"
#include "runtime/core/blocks.h"
#include "schedules/tuning/runtime.h"

namespace halation::detail {
namespace {

void copy_block(const Launcher& launcher, const View& from, const View& to) {
  launcher.run(kernels::Convert::find({.type = to.type}), {.source_index = from.type - HALATION_U8,
                                                           .source = buffer_of(from),
                                                           .output = buffer_of(to)});
}

void copy_to_complex(const Launcher& launcher, const View& from, const View& to) {
  if (is_complex(from.type)) {
    for (const int part : {0, 1}) copy(launcher, complex_part(from, part), complex_part(to, part));
    return;
  }
  copy(launcher, from, complex_part(to, 0));
  // A zero has to be read from somewhere, and this is the only memory at hand.
  const View imaginary = complex_part(to, 1);
  if (element_count(to) == 0) return;
  launcher.zero(imaginary.data, halation_type_size(imaginary.type));
  copy(launcher, broadcast_like(imaginary, imaginary), imaginary);
}

}  // namespace

void copy(const Launcher& launcher, const View& from, const View& to) {
  if (launcher.dry_run) return;
  if (is_complex(to.type)) {
    copy_to_complex(launcher, from, to);
    return;
  }
  const std::vector<Axis> axes = merged(axes_of(std::array{to, from}));
  const auto run = [&](const Block& block, int /*worker*/) {
    copy_block(launcher, view_of(block, 1, from), view_of(block, 0, to));
  };
  const int threads = launcher.for_work(element_count(to)).threads;
  for_each_block_in_parallel(
      axes, threads == 1 ? block_limit : tuning::runtime::cpu::converted_per_task, threads, run);
}

}  // namespace halation::detail
