// Blurs a region of a cv::Mat in place, and prints its middle row.
#include <halation/opencv.hpp>
#include <halation/stencil.hpp>
#include <iostream>
#include <opencv2/core.hpp>

int main() try {
  cv::Mat image = cv::Mat::zeros(480, 640, CV_8UC3);
  image.at<cv::Vec3b>(101, 201) = {0, 80, 160};

  const cv::Mat region = image(cv::Rect(200, 100, 3, 3));
  halation::stencil(halation::view_of(region), halation::binomial(3), halation::view_of(region));
  std::cout << cv::format(region.row(1), cv::Formatter::FMT_CSV) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
