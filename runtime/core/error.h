// Failures travel as exceptions inside the runtime, and become statuses at the C boundary.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

#include "halation/core.h"

namespace halation::detail {

class Failure : public std::runtime_error {
 public:
  Failure(halation_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] halation_status status() const { return status_; }

 private:
  halation_status status_;
};

template <class... Parts>
[[noreturn]] void fail(halation_status status, const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Failure(status, message.str());
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(HALATION_INVALID_ARGUMENT, parts...);
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(name, " is NULL; a pointer is needed");
  return *pointer;
}

// Records the exception being handled as this thread's last error.
halation_status record_current_exception() noexcept;

template <class Body>
halation_status guarded(const Body& body) noexcept {
  try {
    body();
    return HALATION_OK;
  } catch (...) {
    return record_current_exception();
  }
}

}  // namespace halation::detail
