// Blurs a 3x3 image from C++17, and prints its middle row.
#include <halation/stencil.hpp>
#include <iostream>
#include <vector>

int main() {
  const std::vector<float> image{0, 0, 0, 0, 80, 0, 0, 0, 0};
  std::vector<float> blurred(image.size());
  try {
    halation::stencil({image.data(), {3, 3}}, halation::binomial(3), {blurred.data(), {3, 3}});
  } catch (const halation::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  std::cout << blurred[3] << ' ' << blurred[4] << ' ' << blurred[5] << '\n';
}
