// Optional: views of OpenCV's matrices. It needs OpenCV's core module.
#pragma once

#include <opencv2/core/cuda.hpp>
#include <opencv2/core/mat.hpp>

#include "halation/core.hpp"

namespace halation {
namespace opencv_detail {

inline halation_type type_of_depth(int depth) {
  switch (depth) {
    case CV_8U: return HALATION_U8;
    case CV_8S: return HALATION_I8;
    case CV_16U: return HALATION_U16;
    case CV_16S: return HALATION_I16;
    case CV_32S: return HALATION_I32;
    case CV_16F: return HALATION_F16;
    case CV_32F: return HALATION_F32;
    case CV_64F: return HALATION_F64;
#ifdef CV_64S  // OpenCV 5
    case CV_16BF: return HALATION_BF16;
    case CV_32U: return HALATION_U32;
    case CV_64U: return HALATION_U64;
    case CV_64S: return HALATION_I64;
#endif
    default:
      throw Error(HALATION_UNSUPPORTED,
                  "OpenCV's depth " + std::to_string(depth) + " is no halation_type");
  }
}

}  // namespace opencv_detail

// [rows, columns], or every axis of a larger matrix, and then the channels if there are several.
// An output must be allocated already, as by create().
inline View view_of(const cv::Mat& mat) {
  Shape extents;
  for (int axis = 0; axis < mat.dims; ++axis) extents.push_back(mat.size[axis]);
  if (mat.dims == 0 && mat.empty()) extents = {0, 0};
  if (mat.channels() > 1) extents.push_back(mat.channels());
  View view(mat.data, opencv_detail::type_of_depth(mat.depth()), extents);
  for (int axis = 0; axis < mat.dims; ++axis) {
    view.strides[axis] = static_cast<int64_t>(mat.step1(axis));
  }
  return view;
}

inline View view_of(const cv::cuda::GpuMat& mat) {
  View view = view_of(cv::Mat(mat.rows, mat.cols, mat.type(), mat.data, mat.step));
  view.device = HALATION_CUDA;
  return view;
}

}  // namespace halation
