// The apps' failures. Each message is complete, and names its file or flag.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace halation::io {

// The command line is at fault, whatever the files hold.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr const char* out_of_memory = "there is not enough memory";

template <class Exception = std::runtime_error, class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Exception(message.str());
}

// Runs `body`, and puts the name of a file or flag before the message of its failure.
template <class Body>
auto about(std::string_view name, const Body& body) {
  try {
    return body();
  } catch (const UsageError& error) {
    fail<UsageError>(name, ": ", error.what());
  } catch (const std::runtime_error& error) {
    fail(name, ": ", error.what());
  }
}

// A file's text, made safe for a terminal.
inline std::string printable(std::string_view text) {
  std::string shown(text);
  for (char& byte : shown) {
    if (byte < ' ' || byte > '~') byte = '?';
  }
  return shown;
}

// The same, made short and put in quotes.
inline std::string excerpt(std::string_view text) {
  constexpr size_t longest = 40;
  return "'" + printable(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

}  // namespace halation::io
