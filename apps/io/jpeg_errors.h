// Turns libjpeg's errors into exceptions, which may pass where its longjmp would.
#pragma once

#include <array>
#include <cstdio>

// clang-format off: these need <cstdio>, and then each other.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "apps/io/error.h"

namespace halation::io {

struct JpegErrors : jpeg_error_mgr {
  JpegErrors() : jpeg_error_mgr{} {
    jpeg_std_error(this);
    error_exit = refuse;
    emit_message = [](j_common_ptr codec, int level) {
      if (level < 0 && !spares_pixels(codec->err->msg_code)) refuse(codec);
    };
  }

  [[noreturn]] static void refuse(j_common_ptr codec) {
    std::array<char, JMSG_LENGTH_MAX> message{};
    codec->err->format_message(codec, message.data());
    fail("bad JPEG: ", message.data());
  }

  // Cameras and phones write files that draw these warnings.
  static bool spares_pixels(int warning) {
    return warning == JWRN_EXTRANEOUS_DATA || warning == JWRN_JFIF_MAJOR ||
           warning == JWRN_NOT_SEQUENTIAL || warning == JWRN_ADOBE_XFORM ||
           warning == JWRN_BOGUS_ICC;
  }
};

}  // namespace halation::io
