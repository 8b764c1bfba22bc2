// Holds a compiled pipeline to the interpreter.
#pragma once

#include "compiler/driver/code.h"
#include "compiler/planner/layout.h"
#include "tests/reference/interpreter.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace halation::test {

// A file of examples/pipelines/.
std::filesystem::path example_path(const std::string& name);
compiler::Program example(const std::string& name);

// For the backend, through the cache.
const halation_pipeline* compiled(const compiler::Program& program, const compiler::Layout& layout);

// The first and how many, which are those of HALATION_TEST_SEEDS if it is set. Each backend has
// seeds of its own.
std::pair<int, int> chosen_seeds(int on_cuda, int on_cpu);

using LayoutChoice = std::function<Layout(const Shape&)>;

// The outputs' values. It runs with the params' defaults, an exact workspace, and every array
// between guard pages.
std::vector<Numbers> outputs_of(const halation_pipeline* pipeline, const compiler::Graph& graph,
                                const std::vector<Tensor>& inputs, const LayoutChoice& layout = {});

std::vector<reference::Bounded> interpreted(const compiler::Program& program,
                                            const std::vector<Tensor>& inputs);

// Of an output: its elements, and how many of those the interpreter pins down closely.
struct Coverage {
  int64_t elements = 0, decided = 0;
};

Coverage coverage_of(const reference::Bounded& output);

void require_within(const reference::Bounded& expected, const Numbers& actual, halation_type type);

// Runs it as outputs_of() does.
std::vector<Coverage> require_agreement(const halation_pipeline* pipeline,
                                        const compiler::Program& program,
                                        const std::vector<Tensor>& inputs,
                                        const LayoutChoice& layout = {});

// Rows start at multiples of `alignment`, and channels are planes or not.
Layout padded(const Shape& shape, bool has_channels, bool planar, int64_t alignment);

// Random inputs, whose axes have these extents by name.
std::vector<Tensor> inputs_for(const compiler::Graph& graph,
                               const std::map<std::string, int64_t>& extents, Random& random);

compiler::Layout dense_layout_for(const compiler::Graph& graph,
                                  const std::map<std::string, int64_t>& extents);

}  // namespace halation::test
