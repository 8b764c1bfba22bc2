// What algorithms need and Halide's public API lacks. schedules/passes/intrinsics.cpp defines them,
// so that a new Halide's internals touch that folder alone.
#pragma once

#include <Halide.h>

#include <functional>
#include <optional>

namespace halation::generators {

Halide::Expr constant(Halide::Type type, int64_t value);
Halide::Expr constant(Halide::Type type, uint64_t value);
Halide::Expr constant(Halide::Type type, double value);
Halide::Expr always();

// Nothing, unless it is a constant of that kind.
std::optional<int64_t> constant_integer(const Halide::Expr& value);
std::optional<double> constant_float(const Halide::Expr& value);

Halide::Expr simplified(const Halide::Expr& value);

// Some of Halide's functions walk their argument as a tree, which for a formula that uses its parts
// more than once takes forever. `use` is given a name that stands for the value.
Halide::Expr with_name(const Halide::Expr& value,
                       const std::function<Halide::Expr(const Halide::Expr&)>& use);

// is_nan(), without such a walk, for a target with strict floats.
Halide::Expr is_no_number(const Halide::Expr& value);

// A function of Halide's runtime or of C's library, whose result has its first argument's type.
Halide::Expr library_call(const std::string& name, const std::vector<Halide::Expr>& arguments);

// Unlike select(), it computes only the side that it takes.
Halide::Expr branch(const Halide::Expr& test, const Halide::Expr& a, const Halide::Expr& b);

// The same value. On the CPU it first asks the cache for the line that holds an element of a
// buffer, which may lie outside it. In a vector, every lane must name the same element.
Halide::Expr after_prefetch(const Halide::Expr& value, const Halide::OutputImageParam& buffer,
                            const std::vector<Halide::Expr>& at);

// Each u32 holds two f16, of which none is NaN. CUDA compares both at once, from 8.0 on.
Halide::Expr smaller_halves(const Halide::Expr& a, const Halide::Expr& b);
Halide::Expr larger_halves(const Halide::Expr& a, const Halide::Expr& b);

// Of the four i8 in each of two i32, in one instruction of CUDA's.
Halide::Expr signed_dot_product(const Halide::Expr& a, const Halide::Expr& b);

// An integer as an i32, of which Halide knows only that it is from `low` to `high`. Halide's own
// bounds for an index can take it hours to work with, and leave it unsure of a tile's size. The
// pipeline then needs the pass of schedules/passes/promises.h.
Halide::Expr opaque_between(const Halide::Expr& value, int low, int high);

// The same i32, once all these 32-bit values are loaded. `zero` is 0, but no constant.
Halide::Expr after_loads(const Halide::Expr& value, const std::vector<Halide::Expr>& loads,
                         const Halide::Expr& zero);

}  // namespace halation::generators
