// What the runtime must know of addmv's schedules. Both include this file.
#pragma once

namespace halation::contract::addmv {

// The CPU's kernel for rows takes none that is shorter than its widest vector.
inline constexpr int cpu_shortest_row_bytes = 64;

// In CUDA's, a thread group of threads shares a row, and takes so many rows in turns.
inline constexpr int threads = 256;
inline constexpr int items = 4;
inline constexpr int min_group = items;

}  // namespace halation::contract::addmv
