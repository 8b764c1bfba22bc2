// The files and numbers that the flags give a pipeline's inputs and params.
#pragma once

#include "apps/pipe/request.h"

namespace halation::apps {

// A file, a folder's files, or those of a pattern. There is at least one.
std::vector<std::string> files_matching(const std::string& pattern);

// The position of an array among these. `flag` names the culprit.
size_t position_of(const std::vector<Signature::Array>& arrays, const std::string& name,
                   const std::string& flag);

// Whether what --in gives is a number, and no file has that name.
bool is_constant_field(const std::string& text);

// For each input, its one file, all that its pattern matches, or none for a constant field.
// Patterns pair up by name.
std::vector<std::vector<std::string>> input_files(const Signature& signature,
                                                  const PipeRequest& request);

// In the declared type and rank, where that loses nothing.
Array as_declared(const Signature& signature, size_t input, const std::string& path,
                  const Array& array);

// By position. A constant field takes its extents from the others.
std::vector<Array> with_constant_fields(const Signature& signature, const PipeRequest& request,
                                        const std::map<size_t, Array>& from_files);

// Each in the low bytes of a word. Without `needs_all`, one that has no value is 0.
std::vector<uint64_t> param_values(const Checked& checked, bool needs_all = true);

}  // namespace halation::apps
