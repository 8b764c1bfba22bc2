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
    if (const std::string kind = rare_kind(*codec->err); !kind.empty())
      fail("it is ", kind, " JPEG, which cannot be read; save it as PNG, TIFF or an ordinary JPEG");
    std::array<char, JMSG_LENGTH_MAX> message{};
    codec->err->format_message(codec, message.data());
    fail("bad JPEG: ", message.data());
  }

  // Such a file is sound.
  static std::string rare_kind(const jpeg_error_mgr& error) {
    constexpr int lossless = 0xC3, lossless_arithmetic = 0xCB, reserved = 0xC8, jpeg_ls = 0xF7,
                  hierarchy = 0xDE;
    const int number = error.msg_parm.i[0];
    if (error.msg_code == JERR_BAD_PRECISION && number >= 2 && number <= 16)
      return "a " + std::to_string(number) + "-bit";
    if (error.msg_code == JERR_SOF_UNSUPPORTED && number != reserved)
      return number == lossless || number == lossless_arithmetic ? "a lossless" : "a hierarchical";
    if (error.msg_code == JERR_UNKNOWN_MARKER && number == jpeg_ls) return "a JPEG-LS, or lossless";
    return error.msg_code == JERR_UNKNOWN_MARKER && number == hierarchy ? "a hierarchical" : "";
  }

  // Cameras and phones write files that draw these warnings.
  static bool spares_pixels(int warning) {
    return warning == JWRN_EXTRANEOUS_DATA || warning == JWRN_JFIF_MAJOR ||
           warning == JWRN_NOT_SEQUENTIAL || warning == JWRN_ADOBE_XFORM ||
           warning == JWRN_BOGUS_ICC;
  }
};

}  // namespace halation::io
