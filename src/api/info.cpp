#include <tilefft/info.hpp>

#include <initializer_list>

namespace tilefft::info {
namespace {

std::string name_of(auto item, std::initializer_list<const char*> names) {
  const auto index = static_cast<std::size_t>(item);
  return index < names.size() ? names.begin()[index] : "unknown";
}

struct formatter {
  std::string operator()(bool truth) const { return truth ? "true" : "false"; }
  std::string operator()(std::int64_t number) const { return std::to_string(number); }
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(const auto& enumerator) const { return to_string(enumerator); }

  template <class T>
  std::string operator()(const std::vector<T>& items) const {
    std::string text;
    for (const T& item : items) text.append(text.empty() ? "" : " ").append((*this)(item));
    return text;
  }
};

}  // namespace

std::string to_string(const value& answer) { return std::visit(formatter{}, answer); }

std::string to_string(device_type item) {
  return name_of(item, {"cpu", "gpu", "accelerator", "custom"});
}

std::string to_string(float_feature item) {
  return name_of(item, {"denormals", "infinity_and_nan", "round_to_nearest", "round_to_zero",
                        "round_to_infinity", "fused_multiply_add"});
}

std::string to_string(memory_order item) {
  return name_of(item, {"relaxed", "acquire_release", "sequentially_consistent"});
}

std::string to_string(memory_scope item) {
  return name_of(item, {"work_item", "work_group", "device", "system"});
}

std::string to_string(partition_kind item) {
  return name_of(item, {"equally", "by_counts", "by_affinity_domain"});
}

}  // namespace tilefft::info
