#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <tilefft/info.hpp>

namespace tilefft::runtime {

/// The answers of one device, as its back end gathers them.
class description {
 public:
  /// An empty answer, or an empty text, is left out.
  template <class T>
  void set(const info::query<T>& query, std::optional<std::type_identity_t<T>> answer) {
    if (answer) put(query.name, std::move(*answer));
  }
  /// For numbers where the driver's 0 means that it does not know.
  void set_positive(const info::query<std::int64_t>& query, std::optional<std::int64_t> answer);
  void set_pci_address(unsigned domain, unsigned bus, unsigned slot, unsigned function);
  void set_uuid(const std::array<unsigned char, 16>& bytes);

  info::table answers;

 private:
  void put(std::string_view name, info::value answer);
};

/// In the order int8, int16, int32, int64, float, double, half.
using vector_width_queries = std::array<info::query<std::int64_t>, 7>;
inline constexpr vector_width_queries native_vector_widths{
    info::native_vector_width_int8,  info::native_vector_width_int16,
    info::native_vector_width_int32, info::native_vector_width_int64,
    info::native_vector_width_float, info::native_vector_width_double,
    info::native_vector_width_half};
inline constexpr vector_width_queries preferred_vector_widths{
    info::preferred_vector_width_int8,  info::preferred_vector_width_int16,
    info::preferred_vector_width_int32, info::preferred_vector_width_int64,
    info::preferred_vector_width_float, info::preferred_vector_width_double,
    info::preferred_vector_width_half};

/// All that IEEE 754 asks for, with or without the fused multiply-add.
std::vector<info::float_feature> ieee_features(bool fused);
std::vector<info::memory_order> all_memory_orders();

/// The parts of a list, without the empty ones.
std::vector<std::string> split_words(const std::string& list, char separator = ' ');

}  // namespace tilefft::runtime
