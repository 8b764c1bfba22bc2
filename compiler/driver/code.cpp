#include "compiler/driver/code.h"

#include <mutex>

#include "compiler/driver/cache.h"
#include "compiler/driver/installation.h"
#include "compiler/driver/link.h"
#include "compiler/driver/loader.h"
#include "compiler/driver/objects.h"
#include "compiler/driver/request.h"

namespace halation::compiler {
namespace {

std::map<std::string, std::string> runtime_names() {
  std::map<std::string, std::string> renames;
  std::istringstream lines(read_file(support_file("renames.txt")));
  for (std::string name; lines >> name;) lines >> renames[name];
  return renames;
}

Image compile(const Program& program, const std::vector<Layout>& layouts, Isa isa,
              const Limits& limits) {
  const TemporaryDirectory work;
  const Plans plans = plans_within_budget(program, layouts, {isa});
  Compiled compiled = compile_objects(program, "loaded", plans, {isa}, work, false, limits);
  for (std::string& object : compiled.objects) object = read_file(object);
  return link(std::move(compiled.plans), compiled.objects, runtime_names());
}

}  // namespace

Code load(const Program& program, const std::vector<Layout>& layouts, const LoadOptions& options) {
  if (options.isa < HALATION_ISA_BASELINE || options.isa > HALATION_ISA_AVX512) {
    throw std::invalid_argument("options.isa must name a level, as halation_best_isa() does");
  }
  const Isa isa = options.device == HALATION_CUDA
                      ? Isa::cuda
                      : static_cast<Isa>(options.isa - HALATION_ISA_BASELINE);
  const auto variation = [&](const Layout& layout) { return variation_text(program.pass, layout); };
  const std::string key =
      text_of(build_digest(), halide_target(isa), ' ', joined(layouts, ", ", variation), '\n',
              schedule_text(program.schedule), '\n', program.texts());
  const Image image = deserialized(
      cached(options.cache ? *options.cache : default_cache(), key, options.limits,
             [&] { return serialized(compile(program, layouts, isa, options.limits)); }));
  if (isa != Isa::cuda) return load_image(image, options.runtime);

  // A stream or a graph may launch a kernel at any later time, so one copy stays for good.
  static std::mutex mutex;
  static auto& for_cuda = *new std::map<std::pair<RuntimeLookup, std::string>, Code>;
  const std::scoped_lock lock(mutex);
  Code& code = for_cuda[{options.runtime, key}];
  if (!code) code = load_image(image, options.runtime);
  return code;
}

Code load_outline(const Graph& graph) {
  return load_image(plan_image(graph, {Plan{PlannedGraph{graph}, {}, {}, {}}}, {}), nullptr);
}

}  // namespace halation::compiler
