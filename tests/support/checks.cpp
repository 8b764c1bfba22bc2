#include "tests/support/checks.h"

#include <cmath>
#include <iomanip>

namespace halation::test {

void require_close(const Array& actual, const reference::Exact& exact, Number error) {
  const Numbers found = actual.read();
  REQUIRE(found.size() == exact.value.values.size());
  for (size_t position = 0; position < found.size(); ++position) {
    const Number wanted = exact.value.values[position];
    const Number slack = std::isfinite(wanted) ? error * exact.magnitude.values[position] : 0;
    const Number lowest = reference::stored(wanted - slack, actual.type);
    const Number highest = reference::stored(wanted + slack, actual.type);
    const Number value = found[position];
    if (std::isnan(lowest) ? !std::isnan(value) : !(lowest <= value && value <= highest)) {
      FAIL(std::setprecision(20) << "element " << position << " is " << value << ", not " << wanted
                                 << " give or take " << slack);
    }
  }
}

void require_values(const Array& actual, const Numbers& expected) {
  const Tensor tensor{actual.extents(), expected};
  for (const Number value : expected) {
    if (!std::isnan(value) && reference::stored(value, actual.type) != value) {
      FAIL("the array's type cannot hold the expected " << value);
    }
  }
  require_close(actual, {tensor, Tensor::filled(tensor.shape, 0)}, 0);
}

void require_refusal(halation_status status, const std::string& words,
                     const std::function<void()>& call) {
  CAPTURE(words);
  try {
    call();
  } catch (const Error& error) {
    const std::string message = error.what();
    CAPTURE(message);
    REQUIRE(error.status() == status);
    REQUIRE(message.find(words) != std::string::npos);
    return;
  }
  FAIL("the call was not refused");
}

}  // namespace halation::test
