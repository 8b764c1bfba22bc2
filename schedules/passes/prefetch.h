// Prefetches for CPU schedules. Lines past a buffer's end may be asked for, which is harmless.
#pragma once

#include <Halide.h>

#include <set>
#include <string>

namespace halation::generators {

// One prefetch, of a u64 address. Its value, of this type, means nothing.
Halide::Expr ask_for_line(Halide::Type type, const Halide::Expr& address);

// Halide's prefetches are non-temporal, which on Intel's servers is slower than none, and those of
// a range skip lines unless the elements are bytes. This keeps the places of a schedule's
// prefetch(), mends both, and moves each so many bytes further on.
void prefetch_into_cache(Halide::Pipeline pipeline, int bytes_ahead);

// Which of a loop's loads from a buffer.
enum class Asking { first_load, every_load };

// The same with no prefetch(), which fails with 64-bit offsets: each loop that loads vectors from
// one of these buffers asks for the lines so far ahead, and for none where that is 0 at run time.
void prefetch_loads(Halide::Pipeline pipeline, const std::set<std::string>& buffers,
                    const Halide::Expr& bytes_ahead, Asking asking = Asking::first_load);

}  // namespace halation::generators
