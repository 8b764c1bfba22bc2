// The runtime: what applications link. core/ is the part that every family shares.
//
// Data goes one way. For halation_reduce(&in, HALATION_SUM, axes, &out, ...):
//
//   error.h      guarded() turns whatever is thrown below into a status and a message
//   view.h       checks the caller's views, and options.h its options
//   call.h       run_call() chooses the device, and stages or copies the views that need it
//   the family   normalises the views, cuts the work, and finds kernels in its table (kernel.h)
//   launcher.h   runs a kernel with its struct of arguments: on this thread, or in a CUDA stream
//
// What no kernel of a family takes, by type or by stride, is converted a tile at a time by copy.h.
//
// An operation's body runs twice. The first run is dry: it launches nothing, adds up the scratch
// that it takes, and meets every refusal before an output is touched. That alone is the workspace
// query, so the query and the call cannot disagree.
#pragma once

#include <functional>
#include <vector>

#include "runtime/core/launcher.h"
#include "runtime/core/progress.h"
#include "runtime/platform/cuda_graph.h"

namespace halation::detail {

class Call {
 public:
  // With `staged`, the caller's views are on the host and the kernels run on CUDA.
  // With `allocates`, the caller gave no workspace.
  Call(const Launcher& launcher, bool staged, bool allocates, void* workspace,
       const Progress& progress = {});

  [[nodiscard]] const Launcher& launcher() const { return launcher_; }
  Progress& progress() { return progress_; }
  [[nodiscard]] size_t workspace_used() const { return max_used_; }

  // The caller's view, where kernels can read it.
  View input(const View& view);
  // The same, for an input of the output's shape that is only read at the index being written.
  View elementwise_input(const View& view, const View& output);
  // Where kernels write this output. Name the inputs first: if it overlaps one, this is scratch.
  View output(const View& view);
  // The same, where the caller has looked for overlaps itself.
  View output(const View& view, bool overlaps_input);
  // The same for an output that is read too, and so starts with the caller's values.
  View updated_output(const View& view);
  // Moves results that went to scratch into the caller's outputs.
  void finish();

  // Memory on the kernels' device until the call ends.
  void* scratch(size_t bytes);
  View scratch(int type, std::initializer_list<int64_t> shape);
  View scratch_like(const View& model, int type);
  // Scratch that `body` takes is free again after it, for the launches that follow.
  void with_reusable_scratch(const std::function<void()>& body);
  // The same, for a body that few calls reach. Its scratch is part of a caller's workspace, and is
  // otherwise allocated only when it is taken.
  void with_rare_scratch(const std::function<void()>& body);
  // The same, for a body whose sizes no dry run can know. It allocates, with a workspace too.
  void with_own_scratch(const std::function<void()>& body);

  // The work that `body` prepares runs inside one task of a parallel loop.
  void with_one_thread(const std::function<void()>& body);

  // What `body` launches on CUDA, which does not run yet. Null where that cannot be recorded, and
  // `body` is then not called.
  cuda::Recording record(const std::function<void()>& body);

  // A small, dense host array where kernels can read it. It must outlive the launches.
  View constants(const View& values);
  // `target` is dense.
  void zero(const View& target) const;
  // Fills a dense view from the host. A graph cannot capture this.
  void send(const void* host, const View& target) const;
  // Copies a dense view to the host, and waits for it.
  void fetch(const View& source, void* host) const;

 private:
  struct Delivery {
    View result, output;
  };

  Launcher launcher_;
  Progress progress_;
  bool staged_, allocates_;
  bool rare_ = false;
  void* workspace_;
  size_t used_ = 0, max_used_ = 0;
  std::vector<View> inputs_;
  std::vector<Delivery> deliveries_;
  std::vector<OwnedMemory> rare_memory_;
};

struct Operand {
  const char* name;
  View view;
};

// Checks that the operands are in one place, and runs `body` there. With `workspace_query`, only
// reports the workspace that it needs.
void run_call(const halation_execution* execution, const std::vector<Operand>& operands,
              size_t* workspace_query, const std::function<void(Call&)>& body);

}  // namespace halation::detail
