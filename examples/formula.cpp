// Compiles a formula while the program runs. The second run takes it from the cache.
#include <cstdint>
#include <halation/compiler.hpp>
#include <halation/core.hpp>
#include <iostream>
#include <vector>

int main() try {
  const halation::compiler::Pipeline twice(
      {"twice.pipe", "input a[x]: u8\noutput b[x]: u8 = 2 * a[x]"});
  const std::vector<uint8_t> a{1, 2, 200};
  std::vector<uint8_t> b(a.size());
  const halation::View from(a), to(b);
  const halation_view *input = &from, *output = &to;
  halation::check(
      halation_pipeline_run(twice.load({from}).get(), &input, &output, nullptr, nullptr));
  std::cout << +b[0] << ' ' << +b[1] << ' ' << +b[2] << '\n';  // prints 2 4 255
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
