// Keeps a detector's events that are above their pixel's threshold, and counts them by attribute.
#include <halation/count.hpp>
#include <iostream>
#include <vector>

struct Event {
  size_t x, y, attribute;
  double value;
};

int main() try {
  const std::vector<Event> events{
      {0, 0, 7, 3.5}, {1, 0, 7, 1.5}, {1, 1, 9'000'000'000, 8}, {0, 1, 7, 4}, {5, 5, 3, 99}};
  const std::vector<double> thresholds{1, 2, 3, 4};
  const halation::View area(thresholds.data(), {2, 2});

  // A third argument, halation::on_cuda(), runs it on the GPU.
  for (const auto& [attribute, count] : halation::count(events, area)) {
    std::cout << attribute << ": " << count << '\n';
  }
} catch (const halation::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
