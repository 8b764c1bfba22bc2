// What only pipelines need beyond Halide's public API. schedules/passes/pipeline/ defines it, so
// that editing it rebuilds no built-in kernel.
#pragma once

#include <Halide.h>

#include "contract/types.h"

namespace halation::generators::pipeline {

// The float function that C's library has by this name, over its whole range. Of f32 on the CPU, it
// takes whole vectors.
Halide::Expr function_of(std::string_view name, const std::vector<Halide::Expr>& arguments);
// The i32 that a border which mirrors or wraps reads for an i64, or for an i32 within 2^30 of 0.
Halide::Expr border_index(const Halide::Expr& index, const Halide::Expr& extent,
                          halation_border mode);
// For CUDA, these give the bits of IEEE 754 with no branch, as their arguments are never extreme:
// a whole f32 over a constant, and the root of an f32 that is 0 or from 2^-100 to 2^100.
Halide::Expr quotient_of_whole(const Halide::Expr& whole, const Halide::Expr& divisor);
Halide::Expr root_of_ordinary(const Halide::Expr& value);
// The nearest i32, up to `most`, with ties to even: to an f32 that is 0 or more, and to a quotient
// that compiler/planner/expansions.h leaves whole.
Halide::Expr nearest_whole(const Halide::Expr& value, int most);
Halide::Expr nearest_quotient(const Halide::Expr& dividend, int divisor, int most);
// In one rounding, which CUDA's assembler neither takes apart nor joins to another.
Halide::Expr multiply_add(const Halide::Expr& a, const Halide::Expr& b, const Halide::Expr& c);
// The i32 `sum`, plus four bytes times the four in `weights`, which become a constant.
Halide::Expr add_byte_products(const Halide::Expr& sum, const std::vector<Halide::Expr>& bytes,
                               const Halide::Expr& weights, bool has_signed_weights);
// The same value, of which LLVM knows nothing on CUDA. It would otherwise join the loads of a
// branch's two sides, for one, and keep every address in a register.
Halide::Expr kept_apart(const Halide::Expr& value);
// All those need this, which writes them out once nothing will take them apart.
void expand_functions(Halide::Pipeline pipeline, const Halide::Target& target);

// The same test, for a select. Halide would try to skip a Func that only one side reads, and fails
// where two selects share a test that it cannot move.
Halide::Expr skipping_nothing(const Halide::Expr& test);

// An input's element, as the bounds of an RDom may have it.
Halide::Expr element_for_bounds(const Halide::ImageParam& input,
                                const std::vector<Halide::Expr>& at);

// As opaque_between(), for an index that is looked up. Halide's time would double with each look-up
// inside another.
Halide::Expr looked_up_between(const Halide::Expr& value, int low, int high);

// For branch(): whether the index lies on an axis of that extent in every lane of its vector, along
// which it rises or falls. The pipeline then needs schedules/passes/pipeline/whole_vectors.h.
Halide::Expr all_lanes_inside(const Halide::Expr& index, const Halide::Expr& extent);

// The element so much further along the row than the one that `load` gives, where that is inside
// it. The second takes a border: the load is of `column`, and the element is that of `source`. A
// vector at an end of the row is then a shuffle. The pipeline needs
// schedules/passes/pipeline/row_ends.h.
Halide::Expr shifted(const Halide::Expr& load, int offset);
Halide::Expr shifted_at_end(const Halide::Expr& load, int offset, halation_border mode,
                            const Halide::Expr& column, const Halide::Expr& extent,
                            const Halide::Expr& source);

// The value is `plain` where the test holds in every lane of its vector, and else `otherwise`.
// schedules/passes/pipeline/runs.h compiles the statement that has it once for each case. The tests
// of turn 1 are tried where those of turn 0 fail.
Halide::Expr when_all_lanes(const Halide::Expr& test, const Halide::Expr& plain,
                            const Halide::Expr& otherwise, int turn = 0);
// One of so many neighbours in an input's memory, which each lane loads together. They start at the
// sum of two places, of which `shared` is an i64 that is the same in every lane. The loads take
// loaded_elements() from there. It needs that pass too.
Halide::Expr element_of_run(const Halide::ImageParam& input, const Halide::Expr& own,
                            const Halide::Expr& shared, int element, int count);
int loaded_elements(Halide::Type type, int count);

// Of four i16, the first two's product plus the others', as an i32. The pipeline needs
// schedules/passes/pipeline/pairs.h.
Halide::Expr sum_of_two_products(const std::vector<Halide::Expr>& factors);

// A test for when_inside(): whether the innermost loop is between these steps, which it does not
// change.
Halide::Expr is_between_steps(const Halide::Expr& first, const Halide::Expr& end);

// The value is `bordered`, which equals `plain` where the test holds. The Func that has it is then
// compiled once for each case, by schedules/passes/pipeline/inside_tiles.h. All have the same test.
Halide::Expr when_inside(const Halide::Expr& test, const Halide::Expr& plain,
                         const Halide::Expr& bordered);

}  // namespace halation::generators::pipeline
