// Copies the selected events' fields, or their indices, to outputs of one axis, in input order.
#pragma once

#include <span>

#include "runtime/count/pass.h"

namespace halation::detail::count {

// Where a chunk's selected events are in it.
class Positions {
 public:
  explicit Positions(const Pass& pass);

  // The result is i32. On the CPU its extent is their number. On CUDA it is the chunk's size, and
  // span() says how many are meant.
  [[nodiscard]] Buffer find(const Chunk& chunk, const Buffer& mask) const;

  // On CUDA, two i64: the events selected before the last chunk, and up to its end.
  [[nodiscard]] const View& span() const { return span_; }

 private:
  View counts_, positions_, span_;
};

class Compaction {
 public:
  explicit Compaction(const Pass& pass) : pass_(&pass), positions_(pass) {}

  // `from` is one of the source's views. What `to` has no room for is dropped.
  void add_field(const View& from, const View& to);
  void add_indices(const View& to);

  void add(const Chunk& chunk, const Buffer& mask);

  // One i64 on the kernels' device: the events selected so far.
  [[nodiscard]] View total() const;
  // The next chunk goes to the start of the outputs. Only for a pass with one worker.
  void restart();

 private:
  // Fields that are neighbours on both sides move together, as a record of `bytes`.
  struct Transfer {
    std::optional<Column> column;  // absent for indices
    View from{}, to{};
    int64_t bytes = 0;

    // The type in which it moves.
    [[nodiscard]] int unit() const;
  };

  [[nodiscard]] std::optional<int64_t> claim_places(const Chunk& chunk, int64_t count);
  // Those of several are alike in their records' size and units.
  void take(std::span<const Transfer> transfers, const Chunk& chunk, const Buffer& positions,
            int64_t start) const;

  const Pass* pass_;
  Positions positions_;
  std::vector<Transfer> transfers_;
  // On the CPU, chunks claim their places in turn.
  std::atomic<int64_t> next_chunk_ = 0;
  int64_t claimed_ = 0;
};

}  // namespace halation::detail::count
