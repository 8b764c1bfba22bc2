#include "compiler/driver/kernels.h"

namespace halation::compiler {

std::vector<KernelJob> kernel_jobs(const std::string& name, const std::vector<Plan>& plans,
                                   const std::vector<Isa>& isas) {
  using enum Variant;
  std::vector<KernelJob> jobs;
  std::array<int, 2> numbers{};
  for (const Plan& plan : plans) {
    const int number = ++numbers[plan.layout.on_cuda ? 1 : 0];
    for (const Step& step : plan.steps) {
      for (const Isa isa : isas) {
        const auto add = [&](Variant variant, const char* part, bool is_wanted) {
          if (!is_wanted) return;
          jobs.push_back({&plan, &step, variant, isa,
                          text_of("halation_pipeline_", name, "_plan", number, "_kernel",
                                  &step - plan.steps.data() + 1, '_', part, '_',
                                  contract::isa_names[static_cast<int>(isa)])});
        };
        const bool on_cuda = isa == Isa::cuda;
        if (on_cuda != plan.layout.on_cuda) continue;
        add(aligned_interior, "aligned", step.pass.blockings.contains(aligned_interior));
        add(unaligned_interior, "unaligned", step.pass.blockings.contains(unaligned_interior));
        add(cuda_general, "small", step.pass.blockings.contains(cuda_general));
        if (!plan.graph.arrays[step.writes[0]].has_kernel()) continue;
        add(cpu_interior, "interior", !on_cuda && step.interior);
        add(cpu_general, "border", !on_cuda && isa == isas.front());
        add(aligned_interior, "aligned", on_cuda && step.tiling.aligned.columns > 0);
        add(unaligned_interior, "unaligned", on_cuda && step.tiling.unaligned.columns > 0);
        add(cuda_general, "border", on_cuda);
      }
    }
  }
  return jobs;
}

}  // namespace halation::compiler
