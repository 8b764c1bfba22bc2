// Asks for the caller's rows before a kernel reads them.
#pragma once

#include <Halide.h>

#include <set>

namespace halation::generators {

// A kernel that reads a row and then works on its tile buffers reads in bursts, which the
// hardware's prefetcher follows badly. Each loop that loads vectors from one of these buffers also
// asks for the lines so far ahead. Halide's own prefetch() fails with 64-bit offsets.
void read_ahead(Halide::Pipeline pipeline, const std::set<std::string>& buffers, int bytes);

}  // namespace halation::generators
