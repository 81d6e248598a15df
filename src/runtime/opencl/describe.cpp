#include <array>

#include "runtime/opencl/device.hpp"

namespace tilefft::runtime::opencl {
namespace {

/// The items whose bits are set.
template <class Item>
std::vector<Item> items_of(flags bits, std::initializer_list<std::pair<flags, Item>> meanings) {
  std::vector<Item> items;
  for (const auto& [bit, item] : meanings) {
    if ((bits & bit) != 0) items.push_back(item);
  }
  return items;
}

std::vector<std::int64_t> signed_copy(const std::vector<size_t>& numbers) {
  return {numbers.begin(), numbers.end()};
}

void describe_identity(const opencl_device& device, description& result) {
  using enum info::device_type;
  const auto types = items_of<info::device_type>(device.ask<flags>(cl_device_type).value_or(0),
                                                 {{cl_device_type_cpu, cpu},
                                                  {cl_device_type_gpu, gpu},
                                                  {cl_device_type_accelerator, accelerator}});
  result.set(info::type, types.empty() ? custom : types.front());
  result.set(info::vendor, device.text(cl_device_vendor));
  result.set_positive(info::vendor_id, device.ask<unsigned>(cl_device_vendor_id));
  result.set(info::platform, device.platform_text(cl_platform_name));
  result.set(info::driver_version, device.text(cl_driver_version));
  const std::string version = device.text(cl_device_version);  // "OpenCL 1.2 ", then anything.
  result.set(info::api_version, version.substr(0, version.find(' ', sizeof("OpenCL"))));
  result.set(info::extensions, split_words(device.text(cl_device_extensions)));
  result.set(info::built_in_kernels, split_words(device.text(cl_device_built_in_kernels), ';'));
  result.set(info::is_little_endian, device.ask<unsigned>(cl_device_endian_little) == cl_true);
  result.set_positive(info::timer_resolution_nanoseconds,
                      device.ask<size_t>(cl_device_profiling_timer_resolution));
  if (const auto pci = device.ask_if<std::array<unsigned, 4>>("cl_khr_pci_bus_info",
                                                              cl_device_pci_bus_info_khr)) {
    result.set_pci_address((*pci)[0], (*pci)[1], (*pci)[2], (*pci)[3]);
  }
  if (const auto uuid =
          device.ask_if<std::array<unsigned char, 16>>("cl_khr_device_uuid", cl_device_uuid_khr)) {
    result.set_uuid(*uuid);
  }
}

void describe_threads(const opencl_device& device, description& result) {
  const std::int64_t megahertz = device.ask<unsigned>(cl_device_max_clock_frequency).value_or(0);
  result.set_positive(info::clock_hertz, megahertz * 1'000'000);
  result.set_positive(info::max_work_group_size, device.ask<size_t>(cl_device_max_work_group_size));
  if (const auto sizes = device.ask<std::vector<size_t>>(cl_device_max_work_item_sizes)) {
    result.set(info::max_work_item_sizes, signed_copy(*sizes));
  }
  if (const auto sizes = device.ask_if<std::vector<size_t>>("cl_intel_required_subgroup_size",
                                                            cl_device_sub_group_sizes_intel)) {
    result.set(info::sub_group_sizes, signed_copy(*sizes));
  } else if (device.is_nvidia() || device.is_amd()) {
    result.set(info::sub_group_sizes, std::vector<std::int64_t>{device.limits.warp_size});
  }

  std::vector<info::partition_kind> kinds;
  const auto properties = device.ask<std::vector<std::intptr_t>>(cl_device_partition_properties);
  for (const std::intptr_t property : properties.value_or(std::vector<std::intptr_t>{})) {
    using enum info::partition_kind;
    if (property == cl_device_partition_equally) kinds.push_back(equally);
    if (property == cl_device_partition_by_counts) kinds.push_back(by_counts);
    if (property == cl_device_partition_by_affinity_domain) kinds.push_back(by_affinity_domain);
  }
  if (kinds.empty()) return;
  result.set(info::partition_kinds, kinds);
  result.set_positive(info::max_sub_devices,
                      device.ask<unsigned>(cl_device_partition_max_sub_devices));
}

void describe_arithmetic(const opencl_device& device, description& result) {
  constexpr std::array<std::pair<unsigned, unsigned>, 7> widths{
      {{cl_device_native_vector_width_char, cl_device_preferred_vector_width_char},
       {cl_device_native_vector_width_short, cl_device_preferred_vector_width_short},
       {cl_device_native_vector_width_int, cl_device_preferred_vector_width_int},
       {cl_device_native_vector_width_long, cl_device_preferred_vector_width_long},
       {cl_device_native_vector_width_float, cl_device_preferred_vector_width_float},
       {cl_device_native_vector_width_double, cl_device_preferred_vector_width_double},
       {cl_device_native_vector_width_half, cl_device_preferred_vector_width_half}}};
  for (std::size_t i = 0; i < widths.size(); ++i) {
    result.set_positive(native_vector_widths[i], device.ask<unsigned>(widths[i].first));
    result.set_positive(preferred_vector_widths[i], device.ask<unsigned>(widths[i].second));
  }

  const auto set_features = [&](const auto& query, std::optional<flags> bits) {
    using enum info::float_feature;
    if (bits.value_or(0) == 0) return;
    result.set(query,
               items_of<info::float_feature>(*bits, {{cl_fp_denorm, denormals},
                                                     {cl_fp_inf_nan, infinity_and_nan},
                                                     {cl_fp_round_to_nearest, round_to_nearest},
                                                     {cl_fp_round_to_zero, round_to_zero},
                                                     {cl_fp_round_to_inf, round_to_infinity},
                                                     {cl_fp_fma, fused_multiply_add}}));
  };
  result.set(info::supports_half, device.has_extension("cl_khr_fp16"));
  set_features(info::half_features, device.ask_if<flags>("cl_khr_fp16", cl_device_half_fp_config));
  set_features(info::float_features, device.ask<flags>(cl_device_single_fp_config));
  set_features(info::double_features, device.ask<flags>(cl_device_double_fp_config));

  if (const auto bits = device.ask<flags>(cl_device_atomic_memory_capabilities)) {  // OpenCL 3.0.
    using order = info::memory_order;
    using scope = info::memory_scope;
    result.set(
        info::atomic_orders,
        items_of<order>(*bits, {{cl_device_atomic_order_relaxed, order::relaxed},
                                {cl_device_atomic_order_acq_rel, order::acquire_release},
                                {cl_device_atomic_order_seq_cst, order::sequentially_consistent}}));
    result.set(info::atomic_scopes,
               items_of<scope>(*bits, {{cl_device_atomic_scope_work_item, scope::work_item},
                                       {cl_device_atomic_scope_work_group, scope::work_group},
                                       {cl_device_atomic_scope_device, scope::device},
                                       {cl_device_atomic_scope_all_devices, scope::system}}));
  }
}

void describe_memory(const opencl_device& device, description& result) {
  const auto large = [&](unsigned query) { return device.ask<std::int64_t>(query); };
  result.set_positive(info::global_memory_bytes, large(cl_device_global_mem_size));
  result.set_positive(info::local_memory_bytes, large(cl_device_local_mem_size));
  result.set_positive(info::constant_memory_bytes, large(cl_device_max_constant_buffer_size));
  result.set_positive(info::cache_bytes, large(cl_device_global_mem_cache_size));
  result.set_positive(info::max_allocation_bytes, large(cl_device_max_mem_alloc_size));
  result.set_positive(info::cache_line_bytes,
                      device.ask<unsigned>(cl_device_global_mem_cacheline_size));
  result.set_positive(info::alignment_bytes,
                      device.ask<unsigned>(cl_device_mem_base_addr_align).value_or(0) / 8);
  result.set(info::has_error_correction,
             device.ask<unsigned>(cl_device_error_correction_support) == cl_true);

  if (const auto bits = device.ask<flags>(cl_device_svm_capabilities)) {  // OpenCL 2.0.
    result.set(info::device_allocations, (*bits & cl_device_svm_coarse_grain_buffer) != 0);
    result.set(info::host_allocations, (*bits & cl_device_svm_fine_grain_buffer) != 0);
    result.set(info::shared_allocations, (*bits & cl_device_svm_fine_grain_buffer) != 0);
    result.set(info::system_allocations, (*bits & cl_device_svm_fine_grain_system) != 0);
  }
  if (device.ask<unsigned>(cl_device_image_support) == cl_true) {
    const auto sizes = [&](auto... query) {
      return signed_copy({device.ask<size_t>(query).value_or(0)...});
    };
    result.set(info::max_image_2d_sizes,
               sizes(cl_device_image2d_max_width, cl_device_image2d_max_height));
    result.set(info::max_image_3d_sizes,
               sizes(cl_device_image3d_max_width, cl_device_image3d_max_height,
                     cl_device_image3d_max_depth));
  }
}

}  // namespace

void opencl_device::describe(description& result) const {
  describe_identity(*this, result);
  describe_threads(*this, result);
  describe_arithmetic(*this, result);
  describe_memory(*this, result);
}

}  // namespace tilefft::runtime::opencl
