// Finds and parses the files that a pipeline uses.
#pragma once

#include "compiler/syntax/syntax.h"

namespace halation::compiler {

Sources sources_of(const Source& source, const Context& context);

// `sources` starts with the pipeline's own text and what is given. With `reads_files` it gains a
// text for each `use`, in the order that they are met, and otherwise it has those already.
std::vector<File> parse_files(Sources& sources, bool reads_files);

}  // namespace halation::compiler
