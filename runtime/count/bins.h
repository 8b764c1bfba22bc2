// Counts selected events into a range of bins.
#pragma once

#include "kernels/count_table.h"
#include "runtime/count/marker.h"

namespace halation::detail::count {

// There are `count` bins. `length` attributes from the bits `lowest`, wrapping in their type, have
// those from `skipped`.
struct BinRange {
  uint64_t lowest = 0;
  int32_t length = 0, skipped = 0, count = 0;

  template <class Arguments>
  void fill(Arguments& arguments) const {
    arguments.lowest = lowest;
    arguments.length = length;
    arguments.skipped = skipped;
    arguments.count = count;
  }
};

// Bins for the numbers from `first`, some of which the source's attributes may be unable to hold.
BinRange stated_range(const Source& source, int64_t first, int64_t count);

// For a pass that counts into so many bins, and compacts nothing.
PassLimits bin_limits(const Source& source, int64_t bins);

// The arguments that every way of binning a marked chunk has.
kernels::BinMarked marked_attributes(const Chunk& chunk, Buffer mask, const Column& attributes,
                                     const Buffer& totals);

class BinCounter {
 public:
  // Without `attribute`, each event's is 0.
  BinCounter(Pass& pass, const std::optional<View>& attribute, const BinRange& range);

  // i64: the bins, and then the events that have none. They start as zeros, which the caller may
  // replace, and hold the result after finish().
  [[nodiscard]] View totals() const;

  void add(const Chunk& chunk, const Buffer& mask) const;
  // The whole pass, for a caller that has no other use for masks.
  void add_all() const;
  void finish() const;

 private:
  [[nodiscard]] void* slot_of_zero(int worker) const;
  [[nodiscard]] bool reads_plain_bytes() const;
  void add_plain_bytes() const;

  Pass* pass_;
  BinRange range_;
  std::optional<Column> attributes_;
  int64_t copies_, copy_length_;
  View slots_;
};

// The totals of a whole pass.
View count_in_bins(Call& call, const Source& source, const BinRange& range);

}  // namespace halation::detail::count
