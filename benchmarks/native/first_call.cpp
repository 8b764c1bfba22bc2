// halation-first-call
//
// Times what a GPU call costs besides its kernels: the first of each kind, once CUDA has started,
// and a call and a wait with and without a workspace.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>

#include "edges.h"
#include "halation/halation.hpp"
#include "runtime/platform/cuda_device.h"

namespace halation {
namespace {

using detail::cuda::driver;

constexpr int64_t side = 1024;
constexpr size_t bytes = size_t{256} << 20;

double milliseconds(const std::function<void()>& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  driver().wait_for_stream(nullptr);
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double median_time(const std::function<void()>& call) {
  std::vector<double> times(201);
  for (double& time : times) time = milliseconds(call);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void measure() {
  std::optional<detail::cuda::ContextScope> context;
  std::printf("starting CUDA: %.0f ms\n", milliseconds([&] { context.emplace(); }));
  void* input = nullptr;
  void* output = nullptr;
  Execution with_workspace = on_cuda();
  with_workspace.workspace_bytes = bytes;
  for (void** memory : {&input, &output, &with_workspace.workspace}) {
    driver().allocate(memory, bytes);
    driver().set_bytes(*memory, 0, bytes, nullptr);
  }
  driver().wait_for_stream(nullptr);
  const auto view = [](void* data, halation_type type, const std::vector<int64_t>& shape) {
    return View(data, type, shape, HALATION_CUDA);
  };
  const View photo = view(input, HALATION_U8, {side, side, 3});
  const View field = view(input, HALATION_F32, {side, side});
  const View result = view(output, HALATION_F32, {side, side});
  using On = const Execution&;
  const std::vector<std::pair<const char*, std::function<void(On)>>> calls{
      {"median:3, u8",
       [&](On on) {
         stencil(photo, median(3), view(output, HALATION_U8, {side, side, 3}), {}, on);
       }},
      {"gaussian:4, f32", [&](On on) { stencil(field, gaussian(4), result, {}, on); }},
      {"copy, u16 to f32",
       [&](On on) { copy(view(input, HALATION_U16, {side, side}), result, on); }},
      {"sum, f32", [&](On on) { reduce(field, view(output, HALATION_F32, {1, 1}), {}, on); }},
      {"gemm, f32", [&](On on) { gemm(field, field, {}, result, {}, on); }},
      {"count, f32",
       [&](On on) { count(Pixels(field), 0.5, Bins(view(output, HALATION_I64, {1})), on); }},
      {"edges.pipe", [&](On on) {
         pipelines::edges(photo, view(output, HALATION_U8, {side, side}), {}, edges_defaults(), on);
       }}};
  std::printf("%-18s %10s %12s %12s\n", "ms", "first", "workspace", "none");
  for (const auto& entry : calls) {
    const auto& call = entry.second;
    const double first = milliseconds([&] { call(with_workspace); });
    const double given = median_time([&] { call(with_workspace); });
    std::printf("%-18s %10.1f %12.3f %12.3f\n", entry.first, first, given,
                median_time([&] { call(on_cuda()); }));
  }
}

}  // namespace
}  // namespace halation

int main() try {
  halation::measure();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
