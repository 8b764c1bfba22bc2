// The form in which an object holds its PTX.
#include "contract/packed_text.h"

#include "tests/support/catch.h"
#include "tests/support/random.h"

namespace halation::test {
namespace {

TEST_CASE("packed text unpacks as it was, and so does plain text", "[runtime]") {
  const int seed = GENERATE(range(0, 20));
  Random random(seed);
  std::string text;
  // Copies of every length, from near and from further than a copy reaches.
  while (std::ssize(text) < int64_t{5000} * seed) {
    text += static_cast<char>(random.between(' ', '~'));
    text += random.pick({"\t%r", " %r", "\t%rd", "%p", "%tid"});
    text += std::to_string(random.between(0, random.pick({70, 100000})));
    text += text.substr(random.between(0, std::ssize(text) - 1), random.between(0, 600));
  }
  const std::string packed = contract::packed_text(text);
  REQUIRE(contract::unpacked_text(packed.data()) == text);
  REQUIRE(contract::unpacked_text(text.c_str()) == text);
  REQUIRE(packed.size() <= (text.size() / 2) + 1);
}

}  // namespace
}  // namespace halation::test
