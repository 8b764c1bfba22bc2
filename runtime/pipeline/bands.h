// On the CPU, two maps of which the second reads the first only in its own rows. A thread takes
// both through a band of rows at a time, so what lies between them stays in its cache.
#pragma once

#include "runtime/pipeline/launches.h"

namespace halation::detail::pipeline {

void run_in_bands(Call& call, const Bindings& bindings, const Step& first, const Step& second);

}  // namespace halation::detail::pipeline
