// The files and numbers that the flags give a pipeline's inputs and params.
#pragma once

#include "apps/pipe/request.h"

namespace halation::apps {

// The position of an array among these. `flag` names the culprit.
size_t position_of(const std::vector<Signature::Array>& arrays, const std::string& name,
                   const std::string& flag);

// For each input, its one file or all that its pattern matches. Patterns pair up by name.
std::vector<std::vector<std::string>> input_files(const Signature& signature,
                                                  const PipeRequest& request);

// In the declared type and rank, where that loses nothing.
Array as_declared(const Signature& signature, size_t input, const std::string& path,
                  const Array& array);

// Each in the low bytes of a word.
std::vector<uint64_t> param_values(const Signature& signature, const PipeRequest& request);

}  // namespace halation::apps
