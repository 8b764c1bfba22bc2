// Copies the selected events' fields, or their indices, to outputs of one axis, in input order.
#pragma once

#include "runtime/count/pass.h"

namespace halation::detail {

// Where a piece's selected events are in it.
class Positions {
 public:
  explicit Positions(const Sweep& sweep);

  // The result is i32. On the CPU its extent is their number. On CUDA it is the piece's size, and
  // span() says how many are meant.
  [[nodiscard]] Buffer find(const Piece& piece, const Buffer& mask) const;

  // On CUDA, two i64: the events selected before the last piece, and up to its end.
  [[nodiscard]] const View& span() const { return span_; }

 private:
  View counts_, positions_, span_;
};

class Compaction {
 public:
  explicit Compaction(const Sweep& sweep) : sweep_(&sweep), positions_(sweep) {}

  // `from` is one of the source's views. What `to` has no room for is dropped.
  void add_field(const View& from, const View& to);
  void add_indices(const View& to);

  void add(const Piece& piece, const Buffer& mask);

  // One i64 on the kernels' device: the events selected so far.
  [[nodiscard]] View total() const;
  // The next piece goes to the start of the outputs. Only for a sweep with one worker.
  void restart();

 private:
  // Fields that are neighbours on both sides move together, as a record of `bytes`.
  struct Transfer {
    std::optional<Column> column;  // absent for indices
    View from{}, to{};
    int64_t bytes = 0;
  };

  [[nodiscard]] std::optional<int64_t> claim_places(const Piece& piece, int64_t count);
  void take(const Transfer& transfer, const Piece& piece, const Buffer& positions,
            int64_t start) const;

  const Sweep* sweep_;
  Positions positions_;
  std::vector<Transfer> transfers_;
  // On the CPU, pieces claim their places in turn.
  std::atomic<int64_t> next_piece_ = 0;
  int64_t claimed_ = 0;
};

}  // namespace halation::detail
