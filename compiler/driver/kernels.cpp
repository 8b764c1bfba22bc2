#include "compiler/driver/kernels.h"

namespace halation::compiler {

std::vector<KernelJob> kernel_jobs(const std::string& name,
                                   const std::vector<language::Plan>& plans,
                                   const std::vector<Isa>& isas) {
  using enum language::Variant;
  std::vector<KernelJob> jobs;
  for (const language::Plan& plan : plans) {
    for (const language::Step& step : plan.steps) {
      for (const Isa isa : isas) {
        const auto add = [&](language::Variant variant, const char* part, bool is_wanted) {
          if (!is_wanted) return;
          jobs.push_back(
              {&plan, &step, variant, isa,
               language::text_of("halation_pipeline_", name, "_plan", &plan - plans.data() + 1,
                                 "_kernel", &step - plan.steps.data() + 1, '_', part, '_',
                                 detail::isa_names[static_cast<int>(isa)])});
        };
        const bool on_cuda = isa == Isa::cuda;
        add(cpu_core, "core", !on_cuda && step.domain.x != language::none);
        add(cpu_anywhere, "rim", !on_cuda && isa == isas.front());
        add(aligned_core, "aligned", on_cuda && step.tiling.aligned.columns > 0);
        add(unaligned_core, "unaligned", on_cuda && step.tiling.unaligned.columns > 0);
        add(cuda_anywhere, "rim", on_cuda);
      }
    }
  }
  return jobs;
}

}  // namespace halation::compiler
