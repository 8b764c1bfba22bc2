#include "runtime/core/error.h"

#include <array>
#include <cstdio>
#include <new>

namespace halation::detail {
namespace {

// A plain array: recording an error must not allocate, and a destructor would block dlclose.
thread_local std::array<char, 512> last_error;

halation_status record(halation_status status, const char* message) {
  // A program may link both the shared library and a pipeline's static runtime. It sees one
  // halation_last_error(), so both write to that one's buffer.
  const char* (*const volatile visible)() = halation_last_error;
  std::snprintf(const_cast<char*>(visible()), last_error.size(), "%s", message);
  return status;
}

}  // namespace

halation_status record_current_exception() noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return record(failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return record(HALATION_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& exception) {
    return record(HALATION_INTERNAL_ERROR, exception.what());
  }
}

}  // namespace halation::detail

const char* halation_last_error(void) {
  return halation::detail::last_error.data();
}
