// The language's arithmetic, as Halide expressions.
#pragma once

#include <Halide.h>

#include "compiler/ir/plan.h"

namespace halation::generators::pipeline {

// Of an array's elements. f16 and bf16 are their bits.
Halide::Type memory_type(halation_type type);
Halide::Expr from_memory(halation_type type, const Halide::Expr& element);
Halide::Expr to_memory(halation_type type, const Halide::Expr& value);

// The narrowest of at least so many bits. Of two as narrow, 32 and 64 bits are signed.
Halide::Type lanes_for(const compiler::Range& range, int min_bits);
Halide::Type lanes_for(compiler::Value value, int min_bits);

// An index, of which Halide then knows the range alone.
Halide::Expr promised(const Halide::Expr& value, const compiler::Range& range,
                      bool is_data = false);

Halide::Expr integer(Halide::Type type, compiler::Wide value);

// A constant, or an operation on the values of its operands. An integer may come in any type that
// holds its range, and a test as a bool.
// `in_words` keeps integers in 32 bits, as a GPU does anyway.
Halide::Expr computed(compiler::Value node, const std::vector<Halide::Expr>& operands, bool on_cuda,
                      bool in_words = false);

// The index that an Op::border reads, and the test of an Op::inside.
Halide::Expr bordered(compiler::Value node, const Halide::Expr& index, const Halide::Expr& extent);

}  // namespace halation::generators::pipeline
