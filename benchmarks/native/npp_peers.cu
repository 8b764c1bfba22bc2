// NPP as a peer, with the edge border. The harness compares each result
// with the reference, which is what catches a failed call.
#include <nppi_color_conversion.h>
#include <nppi_filtering_functions.h>
#include <nppi_geometry_transforms.h>
#include <nppi_statistics_functions.h>

#include <cstdint>

#include "cuda_workspace.h"

namespace {

NppStreamContext make_context() {
  cudaDeviceProp properties{};
  cudaGetDeviceProperties(&properties, 0);
  NppStreamContext context{};
  context.nMultiProcessorCount = properties.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = properties.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = properties.maxThreadsPerBlock;
  context.nSharedMemPerBlock = properties.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = properties.major;
  context.nCudaDevAttrComputeCapabilityMinor = properties.minor;
  return context;
}

const NppStreamContext& context() {
  static const NppStreamContext made = make_context();
  return made;
}

NppiSize square(int side) {
  return {side, side};
}

NppiSize frame(int height, int width) {
  return {width, height};
}

NppiRect all_of(int height, int width) {
  return {0, 0, width, height};
}

NppiPoint centre(int size) {
  return {size / 2, size / 2};
}

// Every filter takes the same arguments before and after its own.
template <class Function, class T, class... Own>
void run(Function function, const T* input, T* output, int side, int channels, Own... own) {
  const int step = side * channels * sizeof(T);
  function(input, step, square(side), {0, 0}, output, step, square(side), own...,
           NPP_BORDER_REPLICATE, context());
}

template <class T>
T* image_between_passes(int64_t side) {
  return static_cast<T*>(workspace(side * side * sizeof(T)));
}

}  // namespace

extern "C" {

void npp_filter_f32(const float* input, float* output, int64_t side, const float* weights,
                    int64_t size) {
  run(nppiFilterBorder_32f_C1R_Ctx, input, output, side, 1, weights, square(size), centre(size));
}

void npp_filter_u8(const uint8_t* input, uint8_t* output, int64_t side, int64_t channels,
                   const int* weights, int64_t size, int64_t divisor) {
  run(channels == 1 ? nppiFilterBorder_8u_C1R_Ctx : nppiFilterBorder_8u_C3R_Ctx, input, output,
      side, channels, weights, square(size), centre(size), divisor);
}

void npp_gauss_u8(const uint8_t* input, uint8_t* output, int64_t side, int64_t channels,
                  const float* line, int64_t size) {
  run(channels == 1 ? nppiFilterGaussAdvancedBorder_8u_C1R_Ctx
                    : nppiFilterGaussAdvancedBorder_8u_C3R_Ctx,
      input, output, side, channels, size, line);
}

void npp_gauss_f32(const float* input, float* output, int64_t side, const float* line,
                   int64_t size) {
  run(nppiFilterGaussAdvancedBorder_32f_C1R_Ctx, input, output, side, 1, size, line);
}

void npp_separable_f32(const float* input, float* output, int64_t side, const float* line,
                       int64_t size) {
  auto* between = image_between_passes<float>(side);
  run(nppiFilterRowBorder_32f_C1R_Ctx, input, between, side, 1, line, size, size / 2);
  run(nppiFilterColumnBorder_32f_C1R_Ctx, between, output, side, 1, line, size, size / 2);
}

void npp_median_u8(const uint8_t* input, uint8_t* output, int64_t side, int64_t size) {
  Npp32u bytes = 0;
  nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx(square(side), square(size), &bytes,
                                                 NPP_BORDER_REPLICATE, context());
  run(nppiFilterMedianBorder_8u_C1R_Ctx, input, output, side, 1, square(size), centre(size),
      static_cast<uint8_t*>(workspace(bytes + 1)));
}

void npp_max_u8(const uint8_t* input, uint8_t* output, int64_t side, int64_t size) {
  run(nppiFilterMaxBorder_8u_C1R_Ctx, input, output, side, 1, square(size), centre(size));
}

void npp_separable_max_u8(const uint8_t* input, uint8_t* output, int64_t side, int64_t size) {
  const int length = size;
  auto* between = image_between_passes<uint8_t>(side);
  run(nppiFilterMaxBorder_8u_C1R_Ctx, input, between, side, 1, NppiSize{length, 1},
      NppiPoint{length / 2, 0});
  run(nppiFilterMaxBorder_8u_C1R_Ctx, between, output, side, 1, NppiSize{1, length},
      NppiPoint{0, length / 2});
}

void npp_channel_mean_u8(const uint8_t* input, uint8_t* output, int64_t side) {
  const float thirds[] = {1.0F / 3, 1.0F / 3, 1.0F / 3};
  nppiColorToGray_8u_C3C1R_Ctx(input, 3 * side, output, side, square(side), thirds, context());
}

void npp_luma_u8(const uint8_t* input, uint8_t* output, int64_t side) {
  nppiRGBToGray_8u_C3C1R_Ctx(input, 3 * side, output, side, square(side), context());
}

// A histogram of one bin. nppiCountInRange_8u_C1R gives wrong counts in CUDA 13.
void npp_count_u8(const uint8_t* input, int64_t side, int64_t level, int* count) {
  size_t bytes = 0;
  nppiHistogramEvenGetBufferSize_8u_C1R_Ctx(square(side), 2, &bytes, context());
  nppiHistogramEven_8u_C1R_Ctx(input, side, square(side), count, 2, level + 1, 256,
                               static_cast<uint8_t*>(workspace(bytes)), context());
}

void npp_integral(const Npp8u* input, Npp32s* output, int64_t height, int64_t width) {
  nppiIntegral_8u32s_C1R_Ctx(input, width, output, (width + 1) * sizeof(Npp32s),
                             frame(height, width), 0, context());
}

void npp_flip(const Npp8u* input, Npp8u* output, int64_t height, int64_t width) {
  nppiMirror_8u_C3R_Ctx(input, 3 * width, output, 3 * width, frame(height, width),
                        NPP_VERTICAL_AXIS, context());
}

void npp_bilateral(const Npp8u* input, Npp8u* output, int64_t height, int64_t width, int64_t radius,
                   int64_t range, int64_t space) {
  nppiFilterBilateralGaussBorder_8u_C1R_Ctx(input, width, frame(height, width), {0, 0}, output,
                                            width, frame(height, width), radius, 1, range * range,
                                            space * space, NPP_BORDER_REPLICATE, context());
}

void npp_match(const Npp8u* input, Npp32f* output, int64_t height, int64_t width,
               const Npp8u* pattern, int64_t side) {
  nppiSqrDistanceValid_Norm_8u32f_C1R_Ctx(input, width, frame(height, width), pattern, side,
                                          square(side), output, (width - side + 1) * sizeof(Npp32f),
                                          context());
}

void npp_resize(const Npp8u* input, Npp8u* output, int64_t height, int64_t width, int64_t rows,
                int64_t columns, int64_t is_linear) {
  nppiResize_8u_C3R_Ctx(input, 3 * width, frame(height, width), all_of(height, width), output,
                        3 * columns, frame(rows, columns), all_of(rows, columns),
                        is_linear ? NPPI_INTER_LINEAR : NPPI_INTER_LANCZOS, context());
}

// It leaves the pixels that come from outside as they were.
void npp_warp(const Npp8u* input, Npp8u* output, int64_t height, int64_t width,
              const double matrix[2][3]) {
  nppiWarpAffineBack_8u_C3R_Ctx(input, frame(height, width), 3 * width, all_of(height, width),
                                output, 3 * width, all_of(height, width), matrix, NPPI_INTER_LINEAR,
                                context());
}

void npp_from_nv12(const Npp8u* luma, const Npp8u* chroma, Npp8u* output, int64_t height,
                   int64_t width) {
  const Npp8u* planes[] = {luma, chroma};
  nppiNV12ToRGB_8u_P2C3R_Ctx(planes, width, output, 3 * width, frame(height, width), context());
}

void npp_canny(const Npp8u* input, Npp8u* output, int64_t height, int64_t width, int64_t low,
               int64_t high) {
  int bytes = 0;
  nppiFilterCannyBorderGetBufferSize(frame(height, width), &bytes);
  nppiFilterCannyBorder_8u_C1R_Ctx(input, width, frame(height, width), {0, 0}, output, width,
                                   frame(height, width), NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, low,
                                   high, nppiNormL1, NPP_BORDER_REPLICATE,
                                   static_cast<Npp8u*>(workspace(bytes)), context());
}

}  // extern "C"
