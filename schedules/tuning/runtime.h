// Tuning: every number that sets speed, for both devices, is in this folder, a file to a family.
//
// A number here is read by whatever needs it: the schedule that tiles by it, the Generator that
// splits a sum by it, and the runtime that cuts the work to match. So one edit is enough. To give
// CUDA's reductions smaller blocks:
//
//   - inline constexpr int threads = 256;      in reduce.h
//   + inline constexpr int threads = 128;
//
// and `./dev tune reduce --device cuda` rebuilds that family, checks it, and times it beside the
// last commit. No edit changes an integer result. One that changes how a sum is split may change a
// float's last digits. These files include nothing, so sizes that need 64 bits are `long`.
//
// This file has what all families share: threads, conversions and scratch.
#pragma once

namespace halation::tuning::runtime {

namespace cpu {

// Waking a thread costs about as much as this many element operations.
inline constexpr long operations_per_thread = 1 << 17;
// A call is often several loops in a row, and sleeping between them would cost more than this.
inline constexpr int spin_microseconds = 50;
// Few enough that a thread works through neighbouring memory, and enough to even out their ends.
inline constexpr long shares_per_thread = 16;
// Of a copy or a conversion: enough to repay a kernel's call.
inline constexpr long converted_per_task = 1 << 16;

}  // namespace cpu

namespace cuda {

// Of the converting kernel: a block, and the loads that each thread has in flight.
inline constexpr int threads = 256, items = 8;
// A block finds the positions of so many parts of as many runs, with a thread for each run.
inline constexpr int position_parts = 16;
// 64-bit words of a small table that one launch stores. Each is an argument of the kernel.
inline constexpr int constant_words = 64;
// What the pool of scratch keeps between calls, since mapping memory again costs more than most
// calls: at most this share of the GPU's memory, and these bytes.
inline constexpr unsigned long kept_share = 16, max_kept_bytes = 1 << 30;

}  // namespace cuda

}  // namespace halation::tuning::runtime
