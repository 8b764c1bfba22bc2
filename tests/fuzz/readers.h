// The property that both the seeded test and libFuzzer hold the readers to.
#pragma once

#include <string_view>

namespace halation::test {

// Reads these bytes as an array and as events. Each must give a result or a message of one plain
// line, and a table must come back the same from CSV and from .npy. Throws std::logic_error
// otherwise, and returns whether either reader took them.
bool check_readers(std::string_view bytes);

}  // namespace halation::test
