// A call of each kind, for the tests that hold all of them to one rule.
#pragma once

#include <functional>
#include <string>

#include "tests/support/array.h"

namespace halation::test {

struct Operation {
  using Views = std::vector<View>;

  std::string name;
  std::vector<Array> arrays;  // the output is last
  std::function<void(const Views&, const Execution&)> call;

  [[nodiscard]] Views views() const { return {arrays.begin(), arrays.end()}; }
  void run(const Execution& settings) const { call(views(), settings); }
  // Whether Halation gets this array. A list ends on the host, and the test stores its digest.
  [[nodiscard]] bool passes(size_t array) const { return name != "list" || array != 2; }
  // Waits for the GPU's default stream, and leaves zeros, so that a call must write it anew.
  [[nodiscard]] Numbers take_result() const;
};

// On the backend's device. Each image has `side` rows and columns.
std::vector<Operation> operations(int64_t side, int seed);

}  // namespace halation::test
