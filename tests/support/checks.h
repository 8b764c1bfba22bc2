// What the kernel tests assert.
#pragma once

#include <functional>
#include <limits>
#include <string>

#include "tests/support/array.h"
#include "tests/support/catch.h"

namespace halation::test {

inline constexpr Number nan = std::numeric_limits<Number>::quiet_NaN();
inline constexpr Number infinity = std::numeric_limits<Number>::infinity();

// The relative error of one rounding.
inline constexpr Number f32_unit = 0x1p-24;
inline constexpr Number f64_unit = 0x1p-53;

// Each element is what storing some value within `error * magnitude` of the exact one would give.
// With an error of 0, that is the exact value correctly rounded.
void require_close(const Array& actual, const reference::Exact& exact, Number error);

// As ==, but NaN equals NaN.
void require_values(const Array& actual, const Numbers& expected);

// The call throws this status, with these words in its message.
void require_refusal(halation_status status, const std::string& words,
                     const std::function<void()>& call);

// An execution whose workspace has exactly this size, and ends at a guard page.
class WithWorkspace : public Execution {
 public:
  explicit WithWorkspace(size_t bytes)
      : Execution(execution()), memory_(bytes, backend.device, Edge::end) {
    memory_.write(std::vector(bytes, std::byte{0xff}));
    workspace = memory_.data();
    workspace_bytes = bytes;
  }

 private:
  GuardedMemory memory_;
};

}  // namespace halation::test
