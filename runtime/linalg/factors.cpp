#include "runtime/linalg/factors.h"

#include "runtime/core/copy.h"
#include "runtime/core/error.h"

namespace halation::detail::linalg {

Factor read_factor(const char* name, std::complex<double> value, const halation_view* view,
                   const Operand& first) {
  Factor factor{value, std::nullopt};
  bool has_imaginary_part = value.imag() != 0;
  if (view != nullptr) {
    View element = checked_input(view, name, Numbers::complex);
    if (element_count(element) != 1) {
      refuse(name, "_view has shape ", shape_text(element), "; it must be one value");
    }
    element.rank = 0;
    has_imaginary_part = is_complex(element.type);
    if (element.device == HALATION_CUDA) {
      factor.on_device = element;
    } else if (element.data == nullptr) {
      refuse(name, "_view.data is NULL; on the host, even a workspace query reads it");
    } else {
      copy(host_launcher(), element, dense_view(&factor.value, HALATION_C128, {}));
    }
  }
  if (has_imaginary_part && !is_complex(first.view.type)) {
    refuse(name, " is complex and ", first.name, " is ", halation_type_name(first.view.type),
           "; give a real number");
  }
  return factor;
}

void store_factors(const Launcher& launcher, const Factors& factors, const View& stored) {
  for (int64_t index = 0; const Factor& factor : {factors.alpha, factors.beta}) {
    const View target = dense_view(element_at(stored, index++), stored.type, {});
    if (factor.on_device) copy(launcher, *factor.on_device, target);
  }
}

}  // namespace halation::detail::linalg
