// Takes three interleaved channels of bytes apart, and puts them together, in fewer steps.
#pragma once

#include <Halide.h>

namespace halation::generators {

// Before AVX-512 VBMI, x86 moves bytes only within 16, and words anywhere. So this moves the three
// words of every four pixels, and then the bytes within those.
void shuffle_channels_as_words(Halide::Pipeline pipeline);

}  // namespace halation::generators
