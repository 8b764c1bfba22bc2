// The benchmark's pipelines, each with one output, behind the two functions that a row needs.
#include <string_view>

#include "cross.h"
#include "edges.h"
#include "harris.h"
#include "spots.h"
#include "unsharp.h"

namespace {

// With `bytes`, the call only asks for its workspace.
halation_status call(std::string_view name, const halation_view* first, const halation_view* second,
                     const halation_view* output, const halation_execution* execution,
                     size_t* bytes) {
  const auto through = [&](auto run, auto workspace, auto... views) {
    return bytes != nullptr ? workspace(views..., execution, bytes)
                            : run(views..., nullptr, execution);
  };
  if (name == "edges") return through(edges_run, edges_workspace, first, nullptr, output);
  if (name == "spots") return through(spots_run, spots_workspace, first, second, output);
  if (name == "unsharp") return through(unsharp_run, unsharp_workspace, first, output);
  if (name == "harris") return through(harris_run, harris_workspace, first, output);
  return through(cross_run, cross_workspace, first, output);
}

}  // namespace

extern "C" {

HALATION_API halation_status halation_pipe(const char* name, const halation_view* first,
                                           const halation_view* second, const halation_view* output,
                                           const halation_execution* execution) {
  return call(name, first, second, output, execution, nullptr);
}

HALATION_API halation_status halation_pipe_workspace(const char* name, const halation_view* first,
                                                     const halation_view* second,
                                                     const halation_view* output,
                                                     const halation_execution* execution,
                                                     size_t* bytes) {
  return call(name, first, second, output, execution, bytes);
}

}  // extern "C"
