#include "compiler/check/checker.h"

#include "compiler/check/file_checker.h"

namespace halation::compiler {
namespace {

Graph checked(const std::vector<File>& files, Precision& precision) {
  Whole whole{files, precision};
  for (const int output : FileChecker(whole, own_file, "").check())
    whole.graph.arrays[output].output = true;
  whole.graph.wraps = true;
  return std::move(whole.graph);
}

}  // namespace

Graph check(const std::vector<File>& files) {
  Precision precision;
  Graph graph = checked(files, precision);
  return precision.spread() ? checked(files, precision) : std::move(graph);
}

}  // namespace halation::compiler
