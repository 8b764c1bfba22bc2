// Compiled pipelines on disk: a file for each, which is also the lock of whoever compiles it.
#pragma once

#include "halation/compiler.hpp"

namespace halation::compiler {

// What was kept under this key, or else what `make` returns, which is then kept. Of all the threads
// and processes that ask at once, one makes it and the others wait.
std::string cached(const Cache& cache, const std::string& key, const Limits& limits,
                   const std::function<std::string()>& make);

}  // namespace halation::compiler
