// Dilates an image, and checks every pixel against a plain loop.
#include <algorithm>
#include <halation/stencil.hpp>
#include <iostream>
#include <vector>

int main() try {
  constexpr int height = 300;
  constexpr int width = 401;
  std::vector<uint8_t> image(size_t{height} * width);
  std::vector<uint8_t> result(image.size());
  for (size_t index = 0; index < image.size(); ++index) {
    image[index] = static_cast<uint8_t>(index * index % 251);
  }

  halation::stencil({image.data(), {height, width}}, halation::dilate(3),
                    {result.data(), {height, width}});

  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      uint8_t largest = 0;
      for (int row = std::max(y - 1, 0); row < std::min(y + 2, height); ++row) {
        for (int column = std::max(x - 1, 0); column < std::min(x + 2, width); ++column) {
          largest = std::max(largest, image[(row * width) + column]);
        }
      }
      if (result[(y * width) + x] == largest) continue;
      std::cerr << "The pixel at " << y << ", " << x << " is wrong.\n";
      return 1;
    }
  }
  std::cout << "Halation " << halation_version() << " dilated every pixel rightly.\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
