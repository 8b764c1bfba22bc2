// The optional headers that make views of other libraries' arrays.
#include <HalideBuffer.h>

#include "halation/dlpack.hpp"
#include "halation/halide.hpp"
#include "halation/opencv.hpp"
#include "tests/support/checks.h"

namespace halation::test {
namespace {

void require_view(const View& view, const void* data, halation_type type, const Shape& extents,
                  const Shape& strides, halation_device device = HALATION_CPU) {
  REQUIRE(view.data == data);
  REQUIRE(view.type == type);
  REQUIRE(view.extents() == extents);
  REQUIRE(Shape(view.strides, view.strides + view.rank) == strides);
  REQUIRE(view.device == device);
}

TEST_CASE("a cv::Mat is a view", "[adapters]") {
  const cv::Mat colour(6, 10, CV_16UC3);
  const cv::Mat region = colour(cv::Rect(2, 1, 5, 4));
  require_view(view_of(region), colour.ptr(1, 2), HALATION_U16, {4, 5, 3}, {30, 3, 1});
  const cv::Mat volume(std::vector{2, 3, 4}, CV_32F);
  require_view(view_of(volume), volume.data, HALATION_F32, {2, 3, 4}, {12, 4, 1});
  REQUIRE(view_of(cv::Mat()).extents() == Shape{0, 0});
  require_view(view_of(cv::cuda::GpuMat(2, 3, CV_16FC2, colour.data, 32)), colour.data,
               HALATION_F16, {2, 3, 2}, {16, 2, 1}, HALATION_CUDA);
  for (const int depth : {CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_16F, CV_32F, CV_64F}) {
    cv::Mat typed;
    const cv::Mat numbers = (cv::Mat_<double>(1, 2) << -3, 40000);
    numbers.convertTo(typed, depth);
    cv::Mat by_opencv;
    typed.convertTo(by_opencv, CV_64F);
    const cv::Mat by_halation(1, 2, CV_64F);
    copy(view_of(typed), view_of(by_halation));
    REQUIRE(std::vector<double>(by_halation) == std::vector<double>(by_opencv));
  }
}

TEST_CASE("a DLTensor is a view", "[adapters]") {
  std::array<float, 8> values{};
  Shape extents{2, 3};
  Shape strides{1, 2};
  DLTensor tensor{values.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, extents.data(), nullptr, 4};
  require_view(view_of(tensor), &values[1], HALATION_F32, extents, {3, 1});
  tensor.strides = strides.data();
  tensor.device.device_type = kDLCUDA;
  tensor.dtype = {kDLBfloat, 16, 1};
  require_view(view_of(tensor), &values[1], HALATION_BF16, extents, strides, HALATION_CUDA);
  tensor.dtype = {kDLComplex, 128, 1};
  REQUIRE(view_of(tensor).type == HALATION_C128);
  tensor.dtype = {kDLInt, 8, 4};
  require_refusal(HALATION_UNSUPPORTED, "i8x4", [&] { view_of(tensor); });
  tensor.device.device_type = kDLOpenCL;
  require_refusal(HALATION_UNSUPPORTED, "device_type is 4", [&] { view_of(tensor); });
}

TEST_CASE("a halide_buffer_t is a view", "[adapters]") {
  auto image = Halide::Runtime::Buffer<int16_t>::make_interleaved(10, 6, 3);
  image.crop(0, 2, 5);
  require_view(view_of(*image.raw_buffer()), &image(2, 0, 0), HALATION_I16, {3, 6, 5}, {1, 30, 3});
  const Halide::Runtime::Buffer<bool> mask(4);
  REQUIRE(view_of(*mask.raw_buffer()).type == HALATION_U8);

  halide_buffer_t on_both = *image.raw_buffer();
  on_both.set_host_dirty(false);
  on_both.device = reinterpret_cast<uintptr_t>(mask.data());
  on_both.set_device_dirty();
  require_view(view_of(on_both, HALATION_CUDA), mask.data(), HALATION_I16, {3, 6, 5}, {1, 30, 3},
               HALATION_CUDA);
  require_refusal(HALATION_INVALID_ARGUMENT, "copy_to_host", [&] { view_of(on_both); });
}

}  // namespace
}  // namespace halation::test
