// Multiplies a matrix stored by rows with one stored by columns, and prints the product's rows.
#include <halation/gemm.hpp>
#include <iostream>
#include <vector>

int main() {
  const std::vector<float> by_rows{1, 2, 3, 4, 5, 6};
  const std::vector<float> by_columns{1, 0, 1, 0, 1, 1};
  std::vector<float> product(4);
  try {
    const halation::View a(by_rows.data(), {2, 3});
    const halation::View b(by_columns.data(), {3, 2}, {1, 3});
    halation::gemm(a, b, std::nullopt, {product.data(), {2, 2}});
  } catch (const halation::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  std::cout << product[0] << ' ' << product[1] << ' ' << product[2] << ' ' << product[3] << '\n';
}
