// A mask's kernel is a map's. The runtime then lists its ones, or joins them into regions.
#include "compiler/planner/steps.h"

namespace halation::compiler {

StepTraits traits_of(const Array& array, const Mask& /*mask*/) {
  return {.kind = HALATION_PROGRAM_MASK, .kept = array.axes, .is_dense = true};
}

StepTraits traits_of(const Array& array, const List& /*list*/) {
  return {.kind = HALATION_PROGRAM_LIST, .kept = array.axes, .is_dense = true};
}

StepTraits traits_of(const Array& array, const Components& /*components*/) {
  return {.kind = HALATION_PROGRAM_COMPONENTS, .kept = array.axes, .is_dense = true};
}

}  // namespace halation::compiler
