// Checks the numbers that a call gives a pipeline.
#pragma once

#include "runtime/pipeline/shapes.h"

namespace halation::detail::pipeline {

// As in the built-in filters, a constant border of integers needs a value of their type.
void require_valid(const Plan& plan, const halation_program_param& param, const void* value);

// A valid param, as the formula of an extent takes it.
int64_t term_of(const halation_program_param& param, const void* value);

}  // namespace halation::detail::pipeline
