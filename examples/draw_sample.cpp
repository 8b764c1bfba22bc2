// draw-sample FILE.png [small]: the demo's picture, of lamps above a tiled floor. The small one is
// the manual's, and has specks for the filters to work on.
#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>

#include "apps/io/destination.h"

namespace {

constexpr int width = 960;
constexpr int height = 640;
constexpr int horizon = 380;

using Colour = std::array<double, 3>;

struct Lamp {
  double x, y, radius;
  Colour colour;
};

constexpr std::array lamps{Lamp{220, 220, 70, {255, 225, 150}}, Lamp{520, 140, 44, {170, 225, 255}},
                           Lamp{760, 260, 56, {255, 150, 130}}};

Colour background(int x, int y) {
  if (y <= horizon) return {10 + (y * 0.12), 14 + (y * 0.06), 40 + (y * 0.1)};
  const double depth = 1200.0 / (y - horizon + 30);
  const auto tile = std::lround(depth) + std::lround((x - (width / 2.0)) * depth / 400);
  return tile % 2 == 0 ? Colour{150, 140, 135} : Colour{35, 35, 50};
}

Colour pixel(int x, int y) {
  Colour colour = background(x, y);
  for (const Lamp& lamp : lamps) {
    const double distance = std::hypot(x - lamp.x, y - lamp.y) / lamp.radius;
    const double glow = distance < 1 ? 1 : 0.4 / (distance * distance);
    for (size_t channel = 0; channel < colour.size(); ++channel) {
      colour[channel] = std::lerp(colour[channel], lamp.colour[channel], glow);
    }
  }
  return colour;
}

void draw(const char* path, bool small) {
  const int step = small ? 5 : 1;
  const halation::io::Array picture(HALATION_F64, {height / step, width / step, 3});
  auto next = picture.elements<double>().begin();
  for (int y = 0; y < height; y += step) {
    for (int x = 0; x < width; x += step) {
      const bool speck = small && ((x * x) + (7 * y * y) + (x * y)) % 199 == 1;
      next = std::ranges::copy(speck ? Colour{255, 255, 255} : pixel(x, y), next).out;
    }
  }
  halation::io::Destination(path).write_unpublished(picture.as(HALATION_U8), {})();
}

}  // namespace

int main(int argc, char** argv) {
  try {
    draw(argc > 1 ? argv[1] : "sample.png", argc > 2);
  } catch (const std::exception& error) {
    std::cerr << "draw-sample: " << error.what() << '\n';
    return 1;
  }
}
