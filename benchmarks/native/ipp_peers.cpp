// IPP's functions as peers. They use one thread, so each thread takes a band of rows, and reads its
// neighbours' rows in place of a border. The harness checks each result, which catches a failed
// call.
#include <ipp.h>

#include <cstdint>

namespace {

struct Job {
  int64_t height, width, channels, threads;
};

// Each band's state is a flag, IPP's specification and its buffer. The first call, which is not
// timed, fills the specification.
constexpr int64_t band_bytes = 32 << 20, spec_offset = 64, buffer_offset = 1 << 20;

template <class Pixel>
struct Band {
  const Pixel* in;
  int64_t top;
  IppiSize size;
  int row_bytes;
  IppiBorderType border;
  Ipp8u* state;

  bool is_new() const { return *state == 0; }
  template <class Spec>
  Spec* spec() const {
    return reinterpret_cast<Spec*>(state + spec_offset);
  }
  Ipp8u* buffer() const { return state + buffer_offset; }
  Pixel* part_of(Pixel* image) const { return image + (top * row_bytes / sizeof(Pixel)); }
};

template <class Pixel, class Body>
void in_bands(const Job* job, Ipp8u* state, const Pixel* image, Body body) {
  const auto run = [&](int64_t index) {
    const int64_t top = job->height * index / job->threads;
    const int64_t bottom = job->height * (index + 1) / job->threads;
    const int64_t row = job->width * job->channels;
    const int border = ippBorderRepl | (top > 0 ? ippBorderInMemTop : 0) |
                       (bottom < job->height ? ippBorderInMemBottom : 0);
    const Band<Pixel> band{image + (top * row),
                           top,
                           {static_cast<int>(job->width), static_cast<int>(bottom - top)},
                           static_cast<int>(row * sizeof(Pixel)),
                           static_cast<IppiBorderType>(border),
                           state + (index * band_bytes)};
    body(band);
    *band.state = 1;
  };
  if (job->threads == 1) return run(0);
#pragma omp parallel for num_threads(job->threads)
  for (int64_t index = 0; index < job->threads; ++index) run(index);
}

IppiSize size_of(const Job& job) {
  return {static_cast<int>(job.width), static_cast<int>(job.height)};
}

IppiSize square(int64_t side) {
  return {static_cast<int>(side), static_cast<int>(side)};
}

}  // namespace

extern "C" {

void ipp_weights(const Job* job, Ipp8u* state, const float* image, float* out, const float* weights,
                 int64_t side) {
  in_bands(job, state, image, [&](const Band<float>& band) {
    auto* spec = band.spec<IppiFilterBorderSpec>();
    if (band.is_new()) ippiFilterBorderInit_32f(weights, square(side), ipp32f, 1, ippRndNear, spec);
    ippiFilterBorder_32f_C1R(band.in, band.row_bytes, band.part_of(out), band.row_bytes, band.size,
                             band.border, nullptr, spec, band.buffer());
  });
}

void ipp_separable_floats(const Job* job, Ipp8u* state, const float* image, float* out,
                          const float* line, int64_t side) {
  in_bands(job, state, image, [&](const Band<float>& band) {
    auto* spec = band.spec<IppiFilterSeparableSpec>();
    if (band.is_new()) ippiFilterSeparableInit_32f(line, line, square(side), ipp32f, 1, spec);
    ippiFilterSeparable_32f_C1R(band.in, band.row_bytes, band.part_of(out), band.row_bytes,
                                band.size, band.border, 0, spec, band.buffer());
  });
}

// IPP divides after each of the two passes.
void ipp_separable_bytes(const Job* job, Ipp8u* state, const Ipp8u* image, Ipp8u* out,
                         const Ipp16s* line, int64_t side, int64_t shift) {
  in_bands(job, state, image, [&](const Band<Ipp8u>& band) {
    auto* spec = band.spec<IppiFilterSeparableSpec>();
    const int channels = static_cast<int>(job->channels);
    if (band.is_new())
      ippiFilterSeparableInit_16s(line, line, square(side), 1 << shift, 0, ipp8u, channels, spec);
    if (channels == 1) {
      ippiFilterSeparable_8u_C1R(band.in, band.row_bytes, band.part_of(out), band.row_bytes,
                                 band.size, band.border, 0, spec, band.buffer());
    } else {
      Ipp8u unused[3]{};
      ippiFilterSeparable_8u_C3R(band.in, band.row_bytes, band.part_of(out), band.row_bytes,
                                 band.size, band.border, unused, spec, band.buffer());
    }
  });
}

void ipp_gaussian(const Job* job, Ipp8u* state, const float* image, float* out, int64_t side,
                  int64_t sigma) {
  in_bands(job, state, image, [&](const Band<float>& band) {
    auto* spec = band.spec<IppFilterGaussianSpec>();
    if (band.is_new()) {
      ippiFilterGaussianInit(band.size, static_cast<Ipp32u>(side), static_cast<float>(sigma),
                             band.border, ipp32f, 1, spec, band.buffer());
    }
    ippiFilterGaussianBorder_32f_C1R(band.in, band.row_bytes, band.part_of(out), band.row_bytes,
                                     band.size, 0, spec, band.buffer());
  });
}

void ipp_median(const Job* job, Ipp8u* state, const Ipp8u* image, Ipp8u* out, int64_t side) {
  in_bands(job, state, image, [&](const Band<Ipp8u>& band) {
    ippiFilterMedianBorder_8u_C1R(band.in, band.row_bytes, band.part_of(out), band.row_bytes,
                                  band.size, square(side), band.border, 0, band.buffer());
  });
}

void ipp_maximum(const Job* job, Ipp8u* state, const Ipp8u* image, Ipp8u* out, int64_t side) {
  in_bands(job, state, image, [&](const Band<Ipp8u>& band) {
    ippiFilterMaxBorder_8u_C1R(band.in, band.row_bytes, band.part_of(out), band.row_bytes,
                               band.size, square(side), band.border, 0, band.buffer());
  });
}

void ipp_channel_sum(const Job* job, Ipp8u* state, const float* image, float* out) {
  in_bands(job, state, image, [&](const Band<float>& band) {
    const float ones[3]{1, 1, 1};
    ippiColorToGray_32f_C3C1R(band.in, band.row_bytes, out + (band.top * job->width),
                              band.row_bytes / 3, band.size, ones);
  });
}

void ipp_grey(const Job* job, Ipp8u* state, const Ipp8u* image, Ipp8u* out) {
  in_bands(job, state, image, [&](const Band<Ipp8u>& band) {
    ippiRGBToGray_8u_C3C1R(band.in, band.row_bytes, out + (band.top * job->width),
                           band.row_bytes / 3, band.size);
  });
}

void ipp_count_above(const Job* job, Ipp8u* state, const Ipp8u* image, int64_t* total,
                     int64_t level) {
  *total = 0;
  in_bands(job, state, image, [&](const Band<Ipp8u>& band) {
    int count = 0;
    ippiCountInRange_8u_C1R(band.in, band.row_bytes, band.size, &count,
                            static_cast<Ipp8u>(level + 1), 255);
#pragma omp atomic
    *total += count;
  });
}

// These take bands of the result's rows, from all of the image.
void resize(const Job* job, Ipp8u* state, const Ipp8u* image, Ipp8u* out, int64_t rows,
            int64_t columns, int64_t is_linear) {
  const Job result{rows, columns, 3, job->threads};
  in_bands(&result, state, image, [&](const Band<Ipp8u>& band) {
    auto* const spec = band.spec<IppiResizeSpec_32f>();
    const IppiPoint corner{0, static_cast<int>(band.top)};
    if (band.is_new()) {
      is_linear != 0
          ? ippiResizeLinearInit_8u(size_of(*job), size_of(result), spec)
          : ippiResizeLanczosInit_8u(size_of(*job), size_of(result), 3, spec, band.buffer());
    }
    IppiPoint source{};
    ippiResizeGetSrcOffset_8u(spec, corner, &source);
    const auto row_bytes = static_cast<int>(3 * job->width);
    (is_linear != 0 ? ippiResizeLinear_8u_C3R : ippiResizeLanczos_8u_C3R)(
        image + (int64_t{source.y} * row_bytes), row_bytes, band.part_of(out), band.row_bytes,
        corner, band.size, ippBorderRepl, nullptr, spec, band.buffer());
  });
}

void warp(const Job* job, Ipp8u* state, const Ipp8u* image, Ipp8u* out, const double (*matrix)[3]) {
  in_bands(job, state, image, [&](const Band<Ipp8u>& band) {
    auto* const spec = band.spec<IppiWarpSpec>();
    const double black[4]{};
    if (band.is_new()) {
      ippiWarpAffineLinearInit(size_of(*job), size_of(*job), ipp8u, matrix, ippWarpBackward, 3,
                               ippBorderConst, black, 0, spec);
    }
    ippiWarpAffineLinear_8u_C3R(image, band.row_bytes, band.part_of(out), band.row_bytes,
                                {0, static_cast<int>(band.top)}, band.size, spec, band.buffer());
  });
}

void from_nv12(const Job* job, Ipp8u* state, const Ipp8u* luma, Ipp8u* out, const Ipp8u* chroma) {
  const Job pairs{job->height / 2, job->width, 2, job->threads};
  const auto width = static_cast<int>(job->width);
  in_bands(&pairs, state, luma, [&](const Band<Ipp8u>& band) {
    ippiYCbCr420ToRGB_8u_P2C3R(band.in, width, chroma + (band.top * width), width,
                               out + (6 * band.top * width), 3 * width,
                               {width, 2 * band.size.height});
  });
}

// An edge may lead anywhere, so this has one thread.
void canny(const Job* job, Ipp8u* state, const Ipp8u* image, Ipp8u* out, int64_t low,
           int64_t high) {
  const auto width = static_cast<int>(job->width);
  ippiCannyBorder_8u_C1R(image, width, out, width, size_of(*job), ippFilterSobel, ippMskSize3x3,
                         ippBorderRepl, 0, static_cast<float>(low), static_cast<float>(high),
                         ippNormL1, state);
}

}  // extern "C"
