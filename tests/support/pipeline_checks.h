// Holds a compiled pipeline to the interpreter.
#pragma once

#include "generators/compiler/cache.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace halation::test {

// A file of examples/pipelines/.
std::filesystem::path example_path(const std::string& name);
compiler::Program example(const std::string& name);

// For the backend, through the cache.
const halation_pipeline* compiled(const compiler::Program& program, const language::Layout& layout);

// How many elements were compared, and how many of those the interpreter could decide.
struct Coverage {
  int64_t elements = 0, decided = 0;
};

using LayoutChoice = std::function<Layout(const Shape&)>;

// With the params' defaults, an exact workspace, and every array between guard pages.
Coverage require_agreement(const halation_pipeline* pipeline, const language::Graph& graph,
                           const std::vector<Tensor>& inputs, const LayoutChoice& layout);

// Rows start at multiples of `alignment`, and channels are planes or not.
Layout padded(const Shape& shape, bool has_channels, bool planar, int64_t alignment);

// Random inputs, whose axes have these extents by name.
std::vector<Tensor> inputs_for(const language::Graph& graph,
                               const std::map<std::string, int64_t>& extents, Random& random);

language::Layout dense_layout_for(const language::Graph& graph,
                                  const std::map<std::string, int64_t>& extents);

}  // namespace halation::test
