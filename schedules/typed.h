// Specialises a stage for the inputs whose type is chosen at run time.
#pragma once

#include "generators/count/typed.h"

namespace halation::generators::count {

// Every combination of these inputs' types, as specialisations that keep the stage's schedule.
inline void specialize_types(Halide::Stage stage, std::vector<Typed> inputs) {
  std::erase_if(inputs, [](const Typed& input) { return input.candidates.size() == 1; });
  if (inputs.empty()) return;
  const Typed input = inputs.back();
  inputs.pop_back();
  for (int type = 0; type < std::ssize(input.candidates); ++type) {
    specialize_types(stage.specialize(input.choice == type), inputs);
  }
  stage.specialize_fail("no such type");
}

}  // namespace halation::generators::count
