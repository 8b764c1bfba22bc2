// GEMM of arrays of pointers. Kernels reach memory by 32-bit offsets, so neighbours that are evenly
// spaced become a strided batch, and each such run is multiplied by itself.
#include <algorithm>
#include <array>

#include "halation/gemm.h"
#include "runtime/core/error.h"
#include "runtime/core/options.h"
#include "runtime/linalg/gemm/request.h"

namespace halation::detail::linalg {
namespace {

using Pointers = std::vector<void*>;

Pointers read_pointers(const void* array, const char* name, const halation_pointer_batch& batch,
                       const halation_execution* execution) {
  Pointers pointers(batch.count);
  View view = dense_view(array, HALATION_U64, {batch.count});
  view.device = batch.device;
  view = checked_input(&view, name);
  auto settings = read_options(execution, halation_execution_defaults(), "execution");
  settings.device = view.device;
  run_call(&settings, {{name, view}}, nullptr,
           [&](const Call& call) { call.fetch(view, static_cast<void*>(pointers.data())); });
  return pointers;
}

size_t view_count(const Product& product) {
  return product.addend ? 4 : 3;
}

// In the order of the arrays.
View& view_of(Product& product, size_t operand) {
  if (operand == 3 && product.addend) return *product.addend;
  return *std::array{&product.left, &product.right, &product.output}.at(operand);
}

std::vector<Product> read_products(const GemmRequest& request, const halation_pointer_batch& batch,
                                   const halation_execution* execution) {
  const std::array<std::pair<const void*, const char*>, 4> arrays{
      {{static_cast<const void*>(batch.a), "batch.a"},
       {static_cast<const void*>(batch.b), "batch.b"},
       {static_cast<const void*>(batch.output), "batch.output"},
       {static_cast<const void*>(batch.c), "batch.c"}}};
  std::vector<Product> products(batch.count, request.product);
  for (size_t operand = 0; operand < view_count(request.product); ++operand) {
    const auto [array, name] = arrays[operand];
    const Pointers pointers = read_pointers(array, name, batch, execution);
    for (size_t index = 0; index < products.size(); ++index) {
      View& view = view_of(products[index], operand);
      view.data = pointers[index];
      if (view.data == nullptr && element_count(view) > 0) refuse(name, "[", index, "] is NULL");
      checked_input(&view, name, Numbers::complex);
    }
  }
  return products;
}

// Whether an output may meet an input, other than as its own addend.
bool outputs_meet_inputs(const std::vector<Product>& products) {
  std::vector<AddressRange> outputs;
  outputs.reserve(products.size());
  for (const Product& product : products) outputs.push_back(address_range(product.output));
  std::ranges::sort(outputs, {}, &AddressRange::begin);
  if (std::ranges::adjacent_find(outputs, {}, &AddressRange::begin) != outputs.end()) {
    refuse("batch.output has one pointer twice; outputs must be distinct");
  }
  // They are equally long, so their ends are in order too.
  const auto meets = [&](const View& input) {
    const AddressRange range = address_range(input);
    const auto next = std::ranges::upper_bound(outputs, range.begin, {}, &AddressRange::end);
    return next != outputs.end() && next->begin < range.end;
  };
  return std::ranges::any_of(products, [&](const Product& product) {
    return meets(product.left) || meets(product.right) ||
           (product.addend && !same_elements(*product.addend, product.output) &&
            meets(*product.addend));
  });
}

// Adds a product to a run, if each of its matrices is where the run's next would be.
bool extend(Product& run, Product next) {
  Product longer = run;
  for (size_t operand = 0; operand < view_count(run); ++operand) {
    View& own = view_of(longer, operand);
    const void* data = view_of(next, operand).data;
    const auto bytes = static_cast<int64_t>(reinterpret_cast<uintptr_t>(data) -
                                            reinterpret_cast<uintptr_t>(own.data));
    if (own.shape[0] == 1)
      own.strides[0] = bytes / static_cast<int64_t>(halation_type_size(own.type));
    if (element_at(own, own.shape[0]++ * own.strides[0]) != data) return false;
  }
  run = longer;
  return true;
}

void gemm_batch(const GemmRequest& request, const halation_pointer_batch* given,
                const halation_execution* execution, size_t* workspace_query) {
  const auto batch =
      read_options(&required(given, "batch"), halation_pointer_batch_defaults(), "batch");
  if (batch.count < 0) refuse("batch.count is ", batch.count, "; it may not be negative");
  for (const Operand& matrix : std::span(request.operands).first(3)) {
    require_rank(matrix.view, 2, matrix.name);
  }
  const bool is_empty = batch.count == 0 || element_count(request.product.output) == 0;
  const std::vector<Product> products =
      is_empty ? std::vector<Product>{} : read_products(request, batch, execution);
  const bool through_scratch = outputs_meet_inputs(products);
  std::vector<Product> runs;
  for (const Product& product : products) {
    if (runs.empty() || !extend(runs.back(), product)) runs.push_back(product);
  }

  std::vector<Operand> operands;
  for (Product& run : runs) {
    for (size_t operand = 0; operand < view_count(run); ++operand) {
      operands.push_back({request.operands[operand].name, view_of(run, operand)});
    }
  }
  for (const Factor& factor : {request.factors.alpha, request.factors.beta}) {
    if (factor.on_device) operands.push_back({"a factor", *factor.on_device});
  }
  if (is_empty) operands = {{"output", slice(request.product.output, 0, 0, 0)}};

  run_products(request, runs, operands, through_scratch, execution, workspace_query);
}

}  // namespace
}  // namespace halation::detail::linalg

using namespace halation::detail;
using namespace halation::detail::linalg;

halation_status halation_gemm_batch(const halation_view* a, const halation_view* b,
                                    const halation_view* c, const halation_view* output,
                                    const halation_pointer_batch* batch,
                                    const halation_gemm_options* options,
                                    const halation_execution* execution) {
  return guarded(
      [&] { gemm_batch(checked_request(a, b, c, output, options), batch, execution, nullptr); });
}

halation_status halation_gemm_batch_workspace(const halation_view* a, const halation_view* b,
                                              const halation_view* c, const halation_view* output,
                                              const halation_pointer_batch* batch,
                                              const halation_gemm_options* options,
                                              const halation_execution* execution, size_t* bytes) {
  return guarded([&] {
    gemm_batch(checked_request(a, b, c, output, options), batch, execution,
               &required(bytes, "bytes"));
  });
}
