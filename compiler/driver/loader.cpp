#include "compiler/driver/loader.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <cstring>
#include <system_error>

namespace halation::compiler {

Code load_image(const Image& image, RuntimeLookup runtime) {
  const size_t size = image.bytes.size();
  void* const memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  Code code(static_cast<const halation_pipeline*>(memory),
            [=](const halation_pipeline* /*code*/) { munmap(memory, size); });

  char* const first = static_cast<char*>(memory);
  image.bytes.copy(first, size);
  const auto store = [&](uint64_t word, const void* address) {
    std::memcpy(first + word, static_cast<const void*>(&address), sizeof address);
  };
  for (const auto& [word, target] : image.pointers) store(word, first + target);
  for (const auto& [word, symbol] : image.imports) {
    const void* address = runtime(symbol.c_str());
    if (address == nullptr) address = dlsym(RTLD_DEFAULT, symbol.c_str());
    if (address == nullptr)
      throw std::runtime_error("a kernel calls " + symbol + ", which this process lacks");
    store(word, address);
  }
  if (image.code_start < size &&
      mprotect(first + image.code_start, size - image.code_start, PROT_READ | PROT_EXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a pipeline executable");
  }
  return code;
}

}  // namespace halation::compiler
