// Encodes an image's bands of rows on several threads, and writes them in order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <future>

namespace halation::io {

// Bands do not depend on the threads, so neither do a file's bytes.
inline constexpr int64_t band_bytes = 1 << 19;

// `encode(top, rows)` runs on any thread, and `emit` takes its results on this one.
template <class Encode, class Emit>
void encode_in_bands(int64_t height, int64_t band_rows, int threads, const Encode& encode,
                     const Emit& emit) {
  // More would cost memory, and the disk could not keep up.
  constexpr int max_threads = 16;
  // One more band than threads keeps them busy during a write.
  const int under_way = threads > 1 ? std::min(threads, max_threads) + 1 : 1;
  const std::launch policy = threads > 1 ? std::launch::async : std::launch::deferred;
  std::deque<std::future<decltype(encode(height, height))>> bands;
  for (int64_t top = 0; top < height || !bands.empty(); bands.pop_front()) {
    for (; top < height && std::ssize(bands) < under_way; top += band_rows) {
      bands.push_back(std::async(policy, encode, top, std::min(band_rows, height - top)));
    }
    emit(bands.front().get());
  }
}

}  // namespace halation::io
