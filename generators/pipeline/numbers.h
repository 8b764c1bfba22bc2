// The language's arithmetic, as Halide expressions.
#pragma once

#include <Halide.h>

#include "compiler/planner/plan.h"

namespace halation::pipeline {

// Of an array's elements. f16 and bf16 are their bits.
Halide::Type memory_type(halation_type type);
Halide::Expr from_memory(halation_type type, const Halide::Expr& element);
Halide::Expr to_memory(halation_type type, const Halide::Expr& value);

// The narrowest of at least so many bits. Of two as narrow, 32 and 64 bits are signed.
Halide::Type lanes_for(const language::Range& range, int least_bits);
Halide::Type lanes_for(language::Value value, int least_bits);

Halide::Expr integer(Halide::Type type, language::Wide value);

// A constant, or an operation on the values of its operands. An integer may come in any type that
// holds its range, and a test as a bool.
Halide::Expr computed(language::Value node, const std::vector<Halide::Expr>& operands,
                      bool on_cuda);

// The index that an Op::border reads, and the test of an Op::inside.
Halide::Expr bordered(language::Value node, const Halide::Expr& index, const Halide::Expr& extent);

}  // namespace halation::pipeline
