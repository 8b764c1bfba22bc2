#include "runtime/platform/cuda_graph.h"

#include "runtime/platform/cuda_driver.h"

namespace halation::detail::cuda {
namespace {

// From cuda.h.
constexpr unsigned non_blocking = 1;
constexpr int relaxed_capture = 2;

}  // namespace

// The caller's stream may be the default one, which cannot be captured.
Recording record(const std::function<void(void* stream)>& launch) {
  const Driver& cuda = driver();
  void *stream = nullptr, *graph = nullptr, *ready = nullptr;
  cuda.create_stream(&stream, non_blocking);
  const Recording own_stream(
      stream, [](void* own) { static_cast<void>(driver().destroy_stream.unchecked(own)); });
  if (cuda.begin_capture.unchecked(stream, relaxed_capture) != 0) return nullptr;
  const auto destroy = [](void* own) {
    if (own != nullptr) static_cast<void>(driver().destroy_graph.unchecked(own));
  };
  try {
    launch(stream);
  } catch (...) {
    static_cast<void>(cuda.end_capture.unchecked(stream, &graph));
    destroy(graph);
    throw;
  }
  cuda.end_capture(stream, &graph);
  const Recording own_graph(graph, destroy);
  cuda.ready_graph(&ready, graph, 0);
  // The driver keeps one that is still running until it ends.
  return {ready, [](void* own) { static_cast<void>(driver().destroy_ready_graph.unchecked(own)); }};
}

void replay(const Recording& recording, void* stream) {
  driver().launch_graph(recording.get(), stream);
}

}  // namespace halation::detail::cuda
