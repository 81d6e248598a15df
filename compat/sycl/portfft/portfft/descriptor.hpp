#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

#include <portfft/committed_descriptor.hpp>
#include <portfft/enums.hpp>

namespace portfft {

template <class DescScalar, domain DescDomain>
struct descriptor {
  using Scalar = DescScalar;
  static constexpr domain Domain = DescDomain;

  std::vector<std::size_t> lengths;
  Scalar forward_scale = 1, backward_scale = 1;
  std::size_t number_of_transforms = 1;
  portfft::complex_storage complex_storage = portfft::complex_storage::INTERLEAVED_COMPLEX;
  portfft::placement placement = portfft::placement::OUT_OF_PLACE;
  std::vector<std::size_t> forward_strides, backward_strides;
  std::size_t forward_distance = 1, backward_distance = 1;
  std::size_t forward_offset = 0, backward_offset = 0;

  explicit descriptor(const std::vector<std::size_t>& lengths)
      : lengths(lengths), forward_strides(lengths.size()), backward_strides(lengths.size()) {
    for (std::size_t d = lengths.size(); d-- > 0;) {
      const bool is_halved = Domain == domain::REAL && d + 1 == lengths.size();
      forward_strides[d] = forward_distance;
      backward_strides[d] = backward_distance;
      forward_distance *= lengths[d];
      backward_distance *= is_halved ? lengths[d] / 2 + 1 : lengths[d];
    }
  }

  committed_descriptor<Scalar, Domain> commit(sycl::queue& queue) const {
    // tilefft would take these as a copy, an empty batch, a default or a repeated element.
    if (lengths.empty()) throw invalid_configuration("lengths is empty");
    if (number_of_transforms == 0) throw invalid_configuration("number_of_transforms is 0");
    for (const auto* strides : {&forward_strides, &backward_strides}) {
      if (strides->size() != lengths.size() || std::ranges::count(*strides, 0U) > 0) {
        throw invalid_configuration(
            "forward_strides and backward_strides need one value above 0 for each length");
      }
    }
    return {translated(), queue};
  }

  std::size_t get_flattened_length() const noexcept {
    return std::accumulate(lengths.begin(), lengths.end(), std::size_t{1}, std::multiplies<>());
  }
  std::size_t get_input_count(direction direction) const {
    return translated().input_count(direction == direction::FORWARD ? tilefft::direction::forward
                                                                    : tilefft::direction::backward);
  }
  std::size_t get_output_count(direction direction) const {
    return get_input_count(inv(direction));
  }

  auto& get_strides(direction direction) {
    return pick(direction, forward_strides, backward_strides);
  }
  auto& get_strides(direction direction) const {
    return pick(direction, forward_strides, backward_strides);
  }
  auto& get_distance(direction direction) {
    return pick(direction, forward_distance, backward_distance);
  }
  auto get_distance(direction direction) const {
    return pick(direction, forward_distance, backward_distance);
  }
  auto& get_offset(direction direction) { return pick(direction, forward_offset, backward_offset); }
  auto get_offset(direction direction) const {
    return pick(direction, forward_offset, backward_offset);
  }
  auto& get_scale(direction direction) { return pick(direction, forward_scale, backward_scale); }
  auto get_scale(direction direction) const {
    return pick(direction, forward_scale, backward_scale);
  }

 private:
  template <class T>
  static T& pick(direction direction, T& forward, T& backward) {
    return direction == direction::FORWARD ? forward : backward;
  }

  tilefft::any_descriptor translated() const {
    constexpr auto kind = Domain == domain::REAL ? tilefft::domain::real : tilefft::domain::complex;
    tilefft::descriptor<Scalar, kind> fields(lengths);
    fields.number_of_transforms = number_of_transforms;
    fields.forward_strides.assign(forward_strides.begin(), forward_strides.end());
    fields.backward_strides.assign(backward_strides.begin(), backward_strides.end());
    fields.forward_distance = static_cast<std::int64_t>(forward_distance);
    fields.backward_distance = static_cast<std::int64_t>(backward_distance);
    fields.forward_offset = static_cast<std::int64_t>(forward_offset);
    fields.backward_offset = static_cast<std::int64_t>(backward_offset);
    fields.forward_scale = forward_scale;
    fields.backward_scale = backward_scale;
    if (placement == portfft::placement::IN_PLACE) fields.placement = tilefft::placement::in_place;
    if (complex_storage == portfft::complex_storage::SPLIT_COMPLEX) {
      fields.complex_storage = tilefft::complex_storage::split;
    }
    return fields;
  }
};

}  // namespace portfft
